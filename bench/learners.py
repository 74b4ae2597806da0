"""Accuracy and speed of Sensemble's learners beside River, LightGBM and irithyll, on one core.

Each learner predicts a row and then learns its label. The error leaves out the first tenth of the rows; the time
leaves out reading the table.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
from river import forest

import datasets

MANIFEST = Path(__file__).parent / "race/Cargo.toml"
RACE = ["cargo", "run", "--quiet", "--release", "--example", "race", "--manifest-path", str(MANIFEST), "--"]
REPEATS = 3
REFIT_ROWS = 168
TRAINING_ROWS = 10_000

# Takes a table, and gives its predictions and the seconds that they took.
Learner = Callable[[np.ndarray], tuple[np.ndarray, float]]


def in_rust(name: str, table: np.ndarray) -> tuple[np.ndarray, float]:
    with tempfile.TemporaryDirectory() as folder:
        cells, said = Path(folder, "cells"), Path(folder, "said")
        table.astype("<f8").tofile(cells)
        command = [*RACE, name, str(table.shape[1]), str(cells), str(said)]
        seconds = min(float(subprocess.check_output(command)) for _ in range(REPEATS))
        return np.fromfile(said, "<f8"), seconds


def river_forest(table: np.ndarray) -> tuple[np.ndarray, float]:
    rows = [(dict(enumerate(inputs)), label) for *inputs, label in table.tolist()]
    model, said, start = forest.ARFRegressor(seed=1), [], time.perf_counter()
    for inputs, label in rows:
        said.append(model.predict_one(inputs))
        model.learn_one(inputs, label)
    return np.array(said), time.perf_counter() - start


def boosted(history: bool, table: np.ndarray) -> tuple[np.ndarray, float]:
    """LightGBM, refitted at intervals. With history it gets lag features, and learns the label's change."""
    start, frame = time.perf_counter(), pd.DataFrame(table)
    inputs, labels, base = frame.iloc[:, :-1], frame.iloc[:, -1], np.zeros(len(frame))
    if history:
        gaps = [inputs - inputs.ewm(alpha=rate).mean() for rate in (0.3, 0.05)]
        inputs = pd.concat([inputs, inputs.diff(), *gaps, labels.shift(1), labels.shift(2)], axis=1)
        base = labels.shift(1).bfill().to_numpy()
    features, changes, said = inputs.to_numpy(), labels.to_numpy() - base, base.copy()
    known = len(frame) // 10
    while known < len(frame):
        past, future = slice(max(0, known - TRAINING_ROWS), known), slice(known, known + max(REFIT_ROWS, known // 40))
        model = lightgbm.train({"verbose": -1, "num_threads": 1}, lightgbm.Dataset(features[past], changes[past]))
        said[future] += model.predict(features[future], num_threads=1)
        known = future.stop
    return said, time.perf_counter() - start


LEARNERS: dict[str, Learner] = {
    "Sensemble": partial(in_rust, "default"),
    "Contexts alone": partial(in_rust, "contexts"),
    "River ARF": river_forest,
    "irithyll SGBT": partial(in_rust, "irithyll"),
    "LightGBM": partial(boosted, False),
    "LightGBM with lags": partial(boosted, True),
}


def show(title: str, figures: pd.DataFrame, ours: int = 2) -> None:
    """A Markdown table, ending in each learner's geometric mean against the first few, which are ours."""
    print(f"\n| {title} | {' | '.join(figures.columns)} |\n{'|---' * (figures.shape[1] + 1)}|")
    for name, row in figures.iterrows():
        print(f"| {name} | {' | '.join(f'{value:.4g}' for value in row)} |")
    means = np.exp(np.log(figures).mean())
    for own in figures.columns[:ours]:
        print(f"| Against {own} | {' | '.join(f'{mean / means[own]:.2f}x' for mean in means)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="holds any of the public data sets in datasets.py")
    parser.add_argument("--table", type=Path, action="append", default=[], help="a CSV of numbers, label last")
    parser.add_argument("--endurance", type=int, metavar="ROWS", help="stream this many simulated rows instead")
    options = parser.parse_args()
    if options.endurance:
        subprocess.run([*RACE, "endurance", str(options.endurance)], check=True)
        return
    tables = dict(datasets.find(options.folder)) if options.folder else {}
    for path in options.table:
        frame = pd.read_csv(path)
        tables[path.stem] = datasets.labelled(frame, frame.columns[-1])
    if not tables:
        patterns = sorted({pattern for pattern, _ in datasets.DATASETS.values()})
        parser.error(f"no data: name a folder that holds any of {', '.join(patterns)}, or a --table")

    errors, micros = pd.DataFrame(), pd.DataFrame()
    for name, frame in tables.items():
        table = np.ascontiguousarray(frame, dtype=float)
        for learner, run in LEARNERS.items():
            said, seconds = run(table)
            errors.loc[name, learner] = np.sqrt(np.mean((said - table[:, -1])[len(table) // 10 :] ** 2))
            micros.loc[name, learner] = seconds / len(table) * 1e6
    show("RMSE", errors)
    show("µs a row", micros)


if __name__ == "__main__":
    main()
