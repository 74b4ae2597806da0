"""Time our reader and writer beside pandas', on simulated files.

Both are timed as a call in a running process. Our reader also finds the layout, pivots a long table, checks for
sentinels and puts the readings on a grid; pandas is told the time column, and gets its quickest engine for JSON Lines
and xlsx. The whole `sensemble inspect` process is timed too.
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
# The bytes of a step in CSV.
STEP_BYTES = {"wide": 138, "long": 686}

# By extension: how pandas writes it, and how it reads it.
CONTAINERS: dict[str, tuple[Callable[..., object], Callable[..., object]]] = {
    "csv": (partial(pd.DataFrame.to_csv, index=False), partial(pd.read_csv, parse_dates=["time"])),
    "parquet": (partial(pd.DataFrame.to_parquet, index=False), pd.read_parquet),
    "jsonl": (
        partial(pd.DataFrame.to_json, orient="records", lines=True, date_format="iso"),
        partial(pd.read_json, lines=True, engine="pyarrow"),
    ),
    "xlsx": (partial(pd.DataFrame.to_excel, index=False), partial(pd.read_excel, engine="calamine")),
}

# The container, the shape, and the megabytes that the table would take as CSV.
CASES = [
    *(("csv", shape, size) for size in (1, 500) for shape in ("wide", "long")),
    ("parquet", "wide", 50),
    ("parquet", "long", 50),
    ("jsonl", "wide", 15),
    ("xlsx", "wide", 2),
]


def table(shape: str, megabytes: float) -> pd.DataFrame:
    """Random walks with two decimals, a row a minute, with 1% of the readings missing."""
    rng, steps = np.random.default_rng(0), int(megabytes * 1e6 / STEP_BYTES[shape])
    values = (20 + rng.normal(size=(steps, SENSORS)).cumsum(axis=0) / 100).round(2)
    values[rng.random(values.shape) < 0.01] = np.nan
    times = pd.date_range("2020-01-01", periods=steps, freq="min", name="time")
    wide = pd.DataFrame(values, times, pd.Index([f"sensor{n}" for n in range(SENSORS)], name="sensor"))
    return (wide if shape == "wide" else wide.stack().rename("value")).reset_index()


def fastest(job: Callable[[], object], repeats: int) -> float:
    def once() -> float:
        start = time.perf_counter()
        job()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def ours(build: Path, *arguments: object) -> float:
    timer = list(map(str, [build / "examples/time_reading", *arguments]))
    return float(subprocess.run(timer, check=True, capture_output=True).stdout)


def line(name: str, *seconds: float) -> None:
    times = " | ".join(f"{1000 * one:.1f} ms" for one in seconds)
    print(f"| {name} | {times} | {seconds[1] / seconds[0]:.1f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    parser.add_argument("--megabytes", type=float, default=500, help="leave out tables that are larger as CSV")
    parser.add_argument("--folder", type=Path, help="keep the files here, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        print(f"| File | `read` | pandas {pd.__version__} | `inspect` | pandas / `read` |\n|---|---|---|---|---|")
        for container, shape, megabytes in (case for case in CASES if case[2] <= options.megabytes):
            (write, read), path = CONTAINERS[container], folder / f"{shape}-{megabytes}.{container}"
            if not path.exists():
                write(table(shape, megabytes), path)
            repeats = 20 if megabytes == 1 else 3
            inspect = [options.build / "sensemble", "inspect", "--json", path]
            line(
                f"{container}, {shape}, {path.stat().st_size / 1e6:.1f} MB",
                ours(options.build, path, repeats),
                fastest(partial(read, path), repeats),
                fastest(partial(subprocess.run, inspect, check=True, capture_output=True), repeats),
            )

        print("\n| Writing two million readings | Ours | pandas | pandas / ours |\n|---|---|---|---|")
        frame, source = table("wide", 14), Path(scratch, "source.parquet")
        frame.to_parquet(source)
        for container in ("csv", "parquet"):
            theirs = fastest(partial(CONTAINERS[container][0], frame, Path(scratch, "written")), 3)
            line(container, ours(options.build, source, 3, container, Path(scratch, "out")), theirs)


if __name__ == "__main__":
    main()
