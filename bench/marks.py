"""Compare flags with SaQC's, on networks whose operators have marked their bad readings, and time both.

A network is a folder, anywhere under the one given, with the raw `readings.parquet` and a `marks.parquet` of the same
shape: 1 where the operators removed a reading, 0 where they kept it, and -1 where that is not known.
"""

import argparse
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from saqc import SaQC

from datasets import marked_networks


def in_range(qc: SaQC, series: pd.Series, widths: float) -> SaQC:
    reach = widths * max(series.quantile(0.9) - series.quantile(0.1), 1e-9)
    return qc.flagRange("x", min=series.median() - reach, max=series.median() + reach)


# SaQC's range, spike and flat-line tests, each with the settings to choose from. The middle one is timed.
TESTS: list[tuple[Callable[[SaQC, pd.Series, float], SaQC], list[float]]] = [
    (in_range, [1.5, 3, 6, 12, 50]),
    (lambda qc, _, factor: qc.flagUniLOF("x", thresh=factor), [1.5, 3, 8]),
    (lambda qc, _, steps: qc.flagConstants("x", window=steps, thresh=0, min_periods=steps), [24, 96, 384]),
]


def weights(chosen: np.ndarray) -> np.ndarray:
    """Each run of chosen readings weighs the root of its length, so that neither spikes nor a dead month decide."""
    run = np.cumsum(np.diff(chosen, prepend=False) & chosen) * chosen
    return chosen / np.sqrt(np.maximum(np.bincount(run), 1))[run]


@dataclass
class Verdicts:
    """The operators' verdicts, channel after channel. Answers are tables of booleans in the readings' shape."""

    known: np.ndarray
    bad: np.ndarray
    sound: np.ndarray
    # Removed, and beyond the range of the kept readings by half of that range.
    gross: np.ndarray

    @classmethod
    def of(cls, readings: pd.DataFrame, marks: pd.DataFrame) -> "Verdicts":
        low, high = (readings.where(marks == 0).quantile(share) for share in (0.0002, 0.9998))
        far = (readings - (low + high) / 2).abs() > high - low
        # An empty row keeps one channel's last run apart from the next one's first.
        known = np.vstack([marks >= 0, np.ones(marks.shape[1], bool)])
        return cls(known, *(flatten(table, known) for table in (marks == 1, marks == 0, far & (marks == 1))))

    def flag_loss(self, flagged: np.ndarray) -> float:
        """One minus F1."""
        said, real = flatten(flagged, self.known), weights(self.bad)
        found = real[said].sum()
        return 1 - 2 * found / (found + real.sum() + weights(said & self.sound).sum())

    def cleaning(self, replaced: np.ndarray) -> tuple[float, float]:
        """The shares of gross errors that are left, and of sound readings that are replaced."""
        said, gross = flatten(replaced, self.known), weights(self.gross)
        return gross[~said].sum() / max(gross.sum(), 1), said[self.sound].mean()

    def cleaning_loss(self, replaced: np.ndarray) -> float:
        left, lost = self.cleaning(replaced)
        return left + 100 * lost


def flatten(table: pd.DataFrame | np.ndarray, known: np.ndarray) -> np.ndarray:
    return np.vstack([table, np.zeros(known.shape[1], bool)]).T[known.T]


def saqc(readings: pd.DataFrame) -> tuple[list[list[np.ndarray]], float]:
    """The flags of each test at each setting, and the CPU seconds of the three tests at one setting each."""
    flags, seconds = [], 0.0
    for test, settings in TESTS:
        flags.append([np.zeros(readings.shape, bool) for _ in settings])
        for (at, setting), (column, name) in product(enumerate(settings), enumerate(readings)):
            series = readings[name].dropna()
            start = time.process_time()
            flagged = test(SaQC(series.to_frame("x")), series, setting).flags["x"] > 0
            seconds += (time.process_time() - start) * (at == len(settings) // 2)
            flags[-1][at][readings[name].notna(), column] = flagged
    return flags, seconds


def tuned(flags: list[list[np.ndarray]], loss: Callable[[np.ndarray], float]) -> np.ndarray:
    """The union of at most one setting of each test that loses least."""
    choices = product(*([np.zeros_like(settings[0]), *settings] for settings in flags))
    return min((first | second | third for first, second, third in choices), key=loss)


def sensemble(binary: Path, readings: pd.DataFrame, repeats: int) -> tuple[np.ndarray, np.ndarray, float]:
    """What is flagged, what is replaced, and the least CPU seconds of a whole `run`, from CSV to CSV and report."""

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with tempfile.TemporaryDirectory() as scratch:
        source, out, seconds = Path(scratch, "input.csv"), Path(scratch, "out"), []
        readings.to_csv(source, index_label="time")
        for _ in range(repeats):
            start = used()
            subprocess.run([binary, "run", source, "--out", out], stdout=subprocess.DEVNULL, check=True)
            seconds.append(used() - start)
        flags, cleaned = (
            pd.read_csv(out / f"{name}.csv", index_col="time", parse_dates=True).reindex_like(readings)
            for name in ("flags", "cleaned")
        )
    return flags.isin([3, 4, 9]).to_numpy(), ~np.isclose(cleaned, readings, rtol=1e-9, atol=0), min(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    parser.add_argument("--repeats", type=int, default=3, help="how often to time Sensemble")
    options = parser.parse_args()
    print("| Network | Checked by | 1 - F1 | Gross errors left | Sound readings replaced | CPU time |")
    print("|---|---|---|---|---|---|")
    for name, readings, marks in marked_networks(options.data):
        verdicts, (tests, seconds) = Verdicts.of(readings, marks), saqc(readings)
        answers = {
            "Sensemble": sensemble(options.build / "sensemble", readings, options.repeats),
            "SaQC, tuned": (tuned(tests, verdicts.flag_loss), tuned(tests, verdicts.cleaning_loss), seconds),
        }
        for checker, (flagged, replaced, seconds) in answers.items():
            loss, (left, lost) = verdicts.flag_loss(flagged), verdicts.cleaning(replaced)
            print(f"| {name} | {checker} | {loss:.3f} | {left:.1%} | {lost:.3%} | {seconds:.2f} s |", flush=True)


if __name__ == "__main__":
    main()
