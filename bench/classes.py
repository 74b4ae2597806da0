"""Accuracy and speed of the default committee for classes beside River and MOA, on one core.

Each learner predicts a row and then learns its label. MOA needs Java; its jar comes from the CapyMOA wheel.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from learners import in_rust, show
from river import forest

import datasets

CAPYMOA = "capymoa==0.15.1"
JAR = Path(sys.prefix, "capymoa/jar/moa.jar")
PATCHES = "(meta.StreamingRandomPatches -s 30)"

# Takes a table, and gives its error rate and the seconds that it took.
Learner = Callable[[np.ndarray], tuple[float, float]]


def ours(table: np.ndarray) -> tuple[float, float]:
    said, seconds = in_rust("classifier", table)
    return float(np.mean(said != table[:, -1])), seconds


def river_forest(table: np.ndarray) -> tuple[float, float]:
    rows = [(dict(enumerate(inputs)), int(label)) for *inputs, label in table.tolist()]
    model, wrong, start = forest.ARFClassifier(seed=1), 0, time.perf_counter()
    for inputs, label in rows:
        wrong += model.predict_one(inputs) != label
        model.learn_one(inputs, label)
    return wrong / len(rows), time.perf_counter() - start


def moa(learner: str, table: np.ndarray) -> tuple[float, float]:
    """The time is MOA's own count for its working thread, without Java's start, compiler and collector."""
    with tempfile.TemporaryDirectory() as folder:
        if not JAR.exists():
            subprocess.run(
                [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", folder, CAPYMOA], check=True
            )
            zipfile.ZipFile(next(Path(folder).glob("*.whl"))).extract("capymoa/jar/moa.jar", sys.prefix)
        inputs = "".join(f"@attribute x{at} numeric\n" for at in range(table.shape[1] - 1))
        classes = ",".join(map(str, range(int(table[:, -1].max()) + 1)))
        header = f"@relation stream\n{inputs}@attribute y {{{classes}}}\n@data"
        np.savetxt(Path(folder, "rows.arff"), table, "%.10g", ",", header=header, comments="")
        task = f"EvaluateInterleavedTestThenTrain -l {learner} -s (ArffFileStream -f rows.arff) -f {len(table)}"
        done = subprocess.run(["java", "-cp", JAR, "moa.DoTask", task], cwd=folder, check=True, capture_output=True)
    last = pd.read_csv(io.BytesIO(done.stdout)).iloc[-1]
    return 1 - last["classifications correct (percent)"] / 100, last["evaluation time (cpu seconds)"]


LEARNERS: dict[str, Learner] = {"Sensemble": ours, "River ARF": river_forest, "MOA SRP": partial(moa, PATCHES)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds any of the public streams of classes in datasets.py")
    tables = dict(datasets.find(parser.parse_args().folder, datasets.CLASSES))
    if not tables:
        parser.error(f"the folder holds none of {', '.join(pattern for pattern, _ in datasets.CLASSES.values())}")
    errors, micros = pd.DataFrame(), pd.DataFrame()
    for name, frame in tables.items():
        table = np.ascontiguousarray(frame, dtype=float)
        for learner, run in LEARNERS.items():
            error, seconds = run(table)
            errors.loc[name, learner], micros.loc[name, learner] = 100 * error, seconds / len(table) * 1e6
    show("% wrong", errors, 1)
    show("µs a row", micros, 1)


if __name__ == "__main__":
    main()
