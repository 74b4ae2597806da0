"""Our trees beside River's Hoeffding tree, and our Gaussian process beside scikit-learn's, on one core."""

import argparse
import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from river.tree import HoeffdingTreeClassifier
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from threadpoolctl import threadpool_limits

import datasets

TIMER = Path(__file__).resolve().parent.parent / "target/release/examples/time_trees"
Rows = list[tuple[list[float], int]]


def ours(job: str, rows: Rows | None = None) -> Any:
    done = subprocess.run([TIMER, *job.split()], input=json.dumps(rows), check=True, capture_output=True, text=True)
    return json.loads(done.stdout)


def labelled(inputs: pd.DataFrame, labels: pd.Series) -> Rows:
    return list(zip(inputs.to_numpy(float).tolist(), pd.factorize(labels)[0].tolist(), strict=True))


def streams(folder: Path) -> Iterator[tuple[str, Rows]]:
    for name, table in datasets.find(folder, datasets.CLASSES):
        yield name, labelled(table.drop(columns="label"), table["label"])


class InPython(HoeffdingTreeClassifier):
    """The same tree without the Rust core that River uses by default."""

    def _native_backend_is_compatible(self) -> bool:
        return False


def hoeffding(model: HoeffdingTreeClassifier, rows: Rows) -> dict[str, float]:
    right, named = 0, [(dict(enumerate(inputs)), label) for inputs, label in rows]
    start = time.perf_counter()
    for inputs, label in named:
        right += model.predict_one(inputs) == label
        model.learn_one(inputs, label)
    return {"accuracy": right / len(rows), "seconds": time.perf_counter() - start}


def on_the_plate(_: Path) -> None:
    plates = [ours(f"plate {seed} 200") for seed in range(10, 15)]
    print("| Learner | Accuracy | µs a row |\n|---|---|---|")
    for job in [
        "incremental Default",
        "incremental Paper",
        *(f"rebuilt {rule}" for rule in ["Inn", "PaperInn", "C45", "Id3"]),
    ]:
        mean = pd.DataFrame(ours(job, rows) for rows in plates).mean()
        print(f"| {job} | {mean['accuracy']:.1%} | {1e6 * mean['seconds'] / 200:.1f} |")


def on_streams(folder: Path, jobs: list[str]) -> None:
    print(f"| Stream | Hoeffding tree | In Python | {' | '.join(jobs)} |\n{'|---' * (len(jobs) + 3)}|")
    for name, rows in [*streams(folder), ("Strain plate (simulated)", ours("plate 20 3000"))]:
        results = [hoeffding(peer(), rows) for peer in (HoeffdingTreeClassifier, InPython)]
        results += [ours(job, rows) for job in jobs]
        cells = [f"{one['accuracy']:.1%}, {1e6 * one['seconds'] / len(rows):.2f} µs" for one in results]
        print(f"| {name} | {' | '.join(cells)} |")


def gaussian(folder: Path, size: int) -> None:
    print(
        "| Data | Rows | Seconds | Theirs | Faster by | Log likelihood | Theirs | Accuracy | Theirs |\n"
        + "|---" * 9
        + "|"
    )
    for name, rows in streams(folder):
        chosen = [rows[row] for row in np.random.default_rng(0).permutation(len(rows))[: 2 * size]]
        inputs, labels = np.array([row[0] for row in chosen]), np.array([row[1] for row in chosen])
        if labels.max() > 1:
            continue
        inputs = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
        us = ours("fit", labelled(pd.DataFrame(inputs), pd.Series(labels)))
        start = time.perf_counter()
        peer = GaussianProcessClassifier(ConstantKernel() * RBF()).fit(inputs[:size], labels[:size])
        seconds = time.perf_counter() - start
        print(
            f"| {name} | {size} | {us['seconds']:.3g} | {seconds:.3g} | {seconds / us['seconds']:.1f}x "
            f"| {us['likelihood']:.2f} | {peer.log_marginal_likelihood_value_:.2f} "
            f"| {us['accuracy']:.1%} | {peer.score(inputs[size:], labels[size:]):.1%} |"
        )


def main() -> None:
    parts = {
        "plate": on_the_plate,
        "incremental": lambda folder: on_streams(folder, ["incremental Default"]),
        "refitted": lambda folder: on_streams(folder, [f"refitted {one}" for one in ["Inn", "C45", "Id3", "gaussian"]]),
        "gaussian-200": lambda folder: gaussian(folder, 200),
        "gaussian-2000": lambda folder: gaussian(folder, 2000),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the public data")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for part in arguments.parts:
            parts[part](arguments.folder)
            print()


if __name__ == "__main__":
    main()
