"""The Python package: row by row beside River, and in batches beside the Rust library on simulated rows."""

import argparse
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from river.forest import ARFRegressor

import datasets
import sensemble

TIMER = Path(__file__).resolve().parent.parent / "target/release/examples/time_library"


def by_row(folder: Path, count: int) -> None:
    print("| Stream | µs a row | River's `ARFRegressor` | Faster by |\n|---|---|---|---|")
    for name, table in datasets.find(folder):
        rows = list(zip(table.iloc[:count, :-1].to_dict("records"), table.iloc[:count, -1].tolist(), strict=True))
        micros = []
        for model in (sensemble.Regressor(), ARFRegressor(seed=0)):
            start = time.perf_counter()
            for x, y in rows:
                model.predict_one(x)
                model.learn_one(x, y)
            micros.append(1e6 * (time.perf_counter() - start) / len(rows))
        print(f"| {name} | {micros[0]:.1f} | {micros[1]:.0f} | {micros[1] / micros[0]:.0f}x |")


def simulated(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    x = np.sin(np.outer(np.arange(rows), random.uniform(0.01, 0.1, 6))) + 0.1 * random.normal(size=(rows, 6))
    y = x[:, 0] * x[:, 1] + x[:, 2] + 0.1 * random.normal(size=rows)
    times = pd.date_range("2020-01-01", periods=rows, freq="min", name="time")
    return pd.DataFrame(x, times, list("abcdef")).assign(y=y).round(3)


def in_batches(rows: int) -> None:
    frame, repeats = simulated(rows), 30 if rows < 100_000 else 1
    X, y, classes = frame.drop(columns="y"), frame.y, frame.y > 0
    fitted = sensemble.Regressor().fit(X[:1000], y[:1000])
    print("| Call | Rows | Python, ms | Rust, ms | Ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        frame.to_csv(file := Path(scratch, "rows.csv"))
        calls: list[tuple[str, str, Callable[[], object]]] = [
            ("Regressor.fit", "fit", lambda: sensemble.Regressor().fit(X, y)),
            ("Regressor.predict", "predict", lambda: fitted.predict(X)),
            ("Classifier.fit", "classify", lambda: sensemble.Classifier().fit(X, classes)),
            ("run(path)", "run", lambda: sensemble.run(file, target="y").cleaned),
            ("run(frame)", "run", lambda: sensemble.run(frame, target="y").cleaned),
        ]
        for name, job, call in calls:
            rust = float(subprocess.run([TIMER, job, file, str(repeats)], check=True, capture_output=True).stdout)
            python = min(timeit.repeat(call, number=1, repeat=repeats))
            print(f"| `{name}` | {rows:,} | {1e3 * python:.1f} | {1e3 * rust:.1f} | {python / rust:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="holds the public data, for the comparison with River")
    parser.add_argument("--rows", type=int, nargs="*", default=[1000, 1_000_000], help="the sizes of the batches")
    arguments = parser.parse_args()
    if arguments.folder:
        by_row(arguments.folder, 5000)
    for rows in arguments.rows:
        print()
        in_batches(rows)


if __name__ == "__main__":
    main()
