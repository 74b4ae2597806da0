"""Time `run` on simulated inputs from tiny to huge, to show where the cost for a reading jumps."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from network import Sensemble

# Rows, channels, the share of cells that are empty, and what to predict.
SHAPES = [
    (100, 3, 0.0, "number"),
    (1_000, 10, 0.0, "nothing"),
    (1_000, 10, 0.0, "number"),
    (1_000, 10, 0.0, "class"),
    (20_000, 2, 0.0, "number"),
    (20_000, 2, 0.0, "class"),
    (20_000, 50, 0.0, "nothing"),
    (20_000, 50, 0.9, "nothing"),
    (20_000, 50, 0.0, "number"),
    (20_000, 50, 0.0, "class"),
    (20_000, 500, 0.0, "nothing"),
    (20_000, 500, 0.0, "number"),
    (20_000, 500, 0.0, "class"),
    (1_000_000, 3, 0.0, "nothing"),
]


def write(path: Path, rows: int, channels: int, empty: float, target: str) -> None:
    """Four noisy sensors for each wandering quantity, once a minute."""
    rng = np.random.default_rng(rows + channels)
    quantities = pd.DataFrame(rng.normal(size=(rows, channels // 4 + 1))).ewm(alpha=0.05).mean().to_numpy()
    readings = 30 * quantities[:, np.arange(channels) // 4] + rng.normal(0, 0.3, (rows, channels))
    table = pd.DataFrame(readings.round(2)).add_prefix("c").mask(rng.random((rows, channels)) < empty)
    label = readings[:, 0] + np.abs(readings[:, -1])
    if target != "nothing":
        table["y"] = label.round(2) if target == "number" else np.where(label > 4, "high", "low")
    table.set_index(1_700_000_000 + 60 * np.arange(rows)).to_csv(path, index_label="time")


def importing_pandas() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", "import pandas"], check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    parser.add_argument("--huge", action="store_true", help="also run ten million rows")
    options = parser.parse_args()
    print(f"Python imports pandas in {1000 * min(importing_pandas() for _ in range(5)):.0f} ms\n")
    print("| Rows | Channels | Empty | Target | ms | ns a cell | Report, MB |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        ours = Sensemble(options.build / "sensemble", Path(scratch))
        for rows, channels, empty, target in SHAPES + [(10_000_000, 3, 0.0, "nothing")] * options.huge:
            write(ours.input, rows, channels, empty, target)
            arguments = [] if target == "nothing" else ["--target", "y"]
            seconds = min(ours.timed(ours.input, *arguments)[0] for _ in range(10 if rows <= 1000 else 2))
            report = (ours.out / "report.html").stat().st_size / 1e6
            figures = f"{1000 * seconds:,.0f} | {1e9 * seconds / rows / channels:,.0f} | {report:.1f}"
            print(f"| {rows:,} | {channels} | {empty:.0%} | {target} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
