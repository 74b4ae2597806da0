"""Time our reader beside `pandas.read_csv` with dates parsed, on simulated files.

Both are timed as a call in a running process. Ours also finds the layout, pivots a long table, checks for
sentinels and puts the readings on a grid; pandas is told the time column. The whole `sensemble inspect`
process is timed too.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

SENSORS = 20
CHUNK_STEPS = 500


def write(path: Path, shape: str, megabytes: float) -> None:
    """Random walks with two decimals, a row a minute, with 1% of the readings missing."""
    rng, start = np.random.default_rng(0), pd.Timestamp("2020-01-01")
    steps = CHUNK_STEPS if megabytes < 10 else 100 * CHUNK_STEPS
    with path.open("w") as file:
        while file.tell() < megabytes * 1e6:
            times = pd.date_range(start, periods=steps, freq="min", name="time")
            values = (20 + rng.normal(size=(steps, SENSORS)).cumsum(axis=0) / 10).round(2)
            values[rng.random(values.shape) < 0.01] = np.nan
            table = pd.DataFrame(values, times, pd.Index([f"sensor{n}" for n in range(SENSORS)], name="sensor"))
            rows = table if shape == "wide" else table.stack().rename("value")
            rows.to_csv(file, header=file.tell() == 0)
            start += pd.Timedelta(minutes=steps)


def fastest(job: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    parser.add_argument("--megabytes", type=float, nargs="+", default=[1, 500])
    parser.add_argument("--folder", type=Path, help="keep the files here, and use them again")
    options = parser.parse_args()
    print(f"| File | `read` | pandas {pd.__version__} | `inspect` | pandas / `read` |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for megabytes in options.megabytes:
            for shape in ("wide", "long"):
                path = (options.folder or Path(scratch)) / f"{shape}-{megabytes:g}.csv"
                if not path.exists():
                    write(path, shape, megabytes)
                repeats = 20 if megabytes < 10 else 3
                timer = [options.build / "examples/time_reading", path, str(repeats)]
                ours = float(subprocess.run(timer, check=True, capture_output=True).stdout)
                theirs = fastest(partial(pd.read_csv, path, parse_dates=["time"]), repeats)
                inspect = [options.build / "sensemble", "inspect", "--json", path]
                whole = fastest(partial(subprocess.run, inspect, check=True, capture_output=True), repeats)
                times = " | ".join(f"{seconds * 1000:.1f} ms" for seconds in (ours, theirs, whole))
                print(f"| {shape}, {path.stat().st_size / 1e6:.1f} MB | {times} | {theirs / ours:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
