"""Measure fills, groups, faults, upsets and speed beside simple peers, on public data found under a folder.

It looks for the Beijing Multi-Site Air-Quality files (PRSA_Data_*.csv), AQI-36 (pm25_ground.txt and
pm25_missing.txt) and SKAB (valve1/0.csv and the like). The wide networks are simulated.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

from datasets import dated_station, pump_loop

POLLUTANTS = ["PM2.5", "PM10", "SO2", "NO2", "CO", "O3"]
FAULTS = ["stuck", "offset", "gain", "drift", "noise", "spike"]


class Sensemble:
    """The command line, with its files in a scratch folder."""

    def __init__(self, binary: Path, scratch: Path) -> None:
        self.binary, self.input, self.out = binary, scratch / "input.csv", scratch / "out"

    def timed(self, *arguments: object) -> tuple[float, float]:
        """The seconds and peak megabytes of one `run`."""
        start = time.perf_counter()
        command = [str(part) for part in (self.binary, "run", *arguments, "--out", self.out)]
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            raise SystemExit(f"{' '.join(command)} failed")
        return time.perf_counter() - start, usage.ru_maxrss / 1024

    def result(self, table: pd.DataFrame, name: str, *options: str) -> pd.DataFrame:
        table.to_csv(self.input, index_label="time")
        self.timed(self.input, *options)
        return pd.read_csv(self.out / name, index_col="time", parse_dates=True).reindex_like(table)


def pollutants(paths: list[Path], year: str) -> pd.DataFrame:
    stations = (dated_station(path).loc[year, POLLUTANTS].add_prefix(f"s{k}_") for k, path in enumerate(paths))
    return pd.concat(stations, axis=1)


def fills(ours: Sensemble, name: str, given: pd.DataFrame, hidden: pd.DataFrame, scale: pd.Series | float) -> None:
    imputed = IterativeImputer(max_iter=5, skip_complete=True, random_state=0).fit_transform(given)
    answers = {
        "interpolation": given.interpolate(limit_direction="both"),
        "IterativeImputer": pd.DataFrame(imputed, given.index, given.columns),
        "last reading": given.ffill(),
    }
    for key, options in ("hindsight", []), ("--causal", ["--causal"]):
        answers[key] = ours.result(given, "cleaned.csv", *options)
        ends = pd.read_csv(ours.out / "estimates.csv", parse_dates=["time"]).pivot(index="time", columns="channel")
        low, high = (ends[end].reindex_like(given) for end in ("low", "high"))
        inside = ((low <= hidden) & (hidden <= high)).sum().sum() / (low + hidden).count().sum()
        print(f"Fills, {name}, {key}: the 90% intervals hold {inside:.1%}")
    errors = {key: np.nanmean((a.fillna(given.mean()) - hidden).abs() / scale) for key, a in answers.items()}
    print(f"Fills, {name}: " + ", ".join(f"{key} {error:.3g}" for key, error in errors.items()))


def outages(table: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """One reading in twenty alone, and as many again in outages of up to three days."""
    hide = rng.random(table.shape) < 0.05
    for column in range(table.shape[1]):
        for start in rng.integers(len(table), size=len(table) // 750):
            hide[start : start + rng.integers(4, 73), column] = True
    hide[:500] = False
    return hide


def groups(ours: Sensemble, table: pd.DataFrame, rng: np.random.Generator) -> None:
    """The channels get random gains and offsets, and their names tell the command nothing."""
    width = table.shape[1]
    ours.result((table + rng.normal(0, 300, width)) * 10 ** rng.uniform(-2, 2, width), "flags.csv")
    summary = json.loads((ours.out / "summary.json").read_text())
    members = [sorted(member["channel"] for member in group["members"]) for group in summary["groups"]]
    found = {pair for names in members for pair in combinations(names, 2)}
    true = {(a, b) for a, b in combinations(sorted(table.columns), 2) if a.split("_")[1] == b.split("_")[1]}
    print(f"Groups: {len(members)}, with {len(found & true)} of {len(true)} true pairs and {len(found - true)} false")


def faults(ours: Sensemble, table: pd.DataFrame, rng: np.random.Generator) -> None:
    """Half of the channels get one fault of ten days, or ten spikes, in units of their standard deviation."""
    values, kinds, length = table.to_numpy(copy=True), np.full(table.shape, "sound", dtype=object), 240
    for turn, column in enumerate(rng.permutation(table.shape[1])[::2]):
        kind, spread = FAULTS[turn % len(FAULTS)], np.nanstd(values[:, column])
        rows = rng.integers(1000, len(table) - length) + np.arange(length)
        rows = rng.integers(1000, len(table), size=10) if kind == "spike" else rows
        sound = values[rows, column]
        values[rows, column] = {
            "stuck": 0 * sound + np.nanmedian(sound),
            "offset": sound + spread,
            "gain": 2.5 * sound,
            "drift": sound + spread * np.linspace(0, 3, len(rows)),
            "noise": sound + spread * rng.normal(size=len(rows)),
            "spike": sound + 4 * spread,
        }[kind]
        kinds[rows, column] = kind
    present = ~np.isnan(values)
    for options in ([], ["--causal"]):
        flags = ours.result(pd.DataFrame(values, table.index, table.columns), "flags.csv", *options).to_numpy()
        shares = (f"{k} {np.mean(flags[present & (kinds == k)] > 2):.1%}" for k in [*FAULTS, "sound"])
        failed = np.mean(flags[present & (kinds == "sound")] == 4)
        print(f"Flagged{''.join(f', {option}' for option in options)}: {', '.join(shares)} (failed {failed:.2%})")


def upsets(ours: Sensemble, name: str, runs: list[tuple[pd.DataFrame, pd.Series]]) -> None:
    """A row is alarmed from an upset's detection to its end. As in SKAB's own split, the first 400 do not count."""
    rows = []
    for readings, marked in runs:
        readings.to_csv(ours.input, index=False)
        ours.timed(ours.input, "--causal")
        alarmed = pd.Series(False, marked.index)
        for upset in pd.read_csv(ours.out / "upsets.csv").fillna(len(marked)).itertuples():
            alarmed.loc[upset.detected : upset.end] = True
        rows.append(pd.DataFrame({"marked": marked, "alarmed": alarmed})[400:])
    usual, upset = pd.concat(rows).groupby("marked").alarmed.mean()
    noticed = sum((run.marked & run.alarmed).any() for run in rows)
    print(f"Upsets, {name}: {noticed} of {len(runs)} noticed, {1 - upset:.1%} of rows missed, {usual:.1%} false alarms")


def speed(ours: Sensemble, paths: list[Path]) -> None:
    def copy() -> float:
        start = time.perf_counter()
        for path in paths:
            pd.read_csv(path).to_csv(ours.input, index=False)
        return time.perf_counter() - start

    seconds, megabytes = min(ours.timed(*paths) for _ in range(4))
    print(f"Beijing: {seconds:.2f} s, {megabytes:.0f} MB; pandas reads and writes it in {min(copy(), copy()):.2f} s")


def scale(ours: Sensemble, rng: np.random.Generator) -> None:
    """Four noisy sensors for each smooth quantity, over 1,000 hours."""
    for width in (1_000, 10_000):
        quantities = pd.DataFrame(rng.normal(size=(1000, width // 4))).ewm(alpha=0.1).mean().to_numpy()
        with ours.input.open("w") as file:
            file.write(",".join(["time", *(f"c{k}" for k in range(width))]) + "\n")
            for stamp, row in zip(pd.date_range("2024", periods=1000, freq="h"), quantities, strict=True):
                readings = (np.tile(row, 4) + rng.normal(0, 0.05, width)).round(3)
                file.write(",".join(map(str, [stamp, *readings.tolist()])) + "\n")
        seconds, megabytes = min(ours.timed(ours.input) for _ in range(3))
        print(f"{width:,} simulated channels: {seconds:.2f} s, {megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    parser.add_argument("--year", default="2015", help="the year of the Beijing data to spoil")
    options = parser.parse_args()
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        ours = Sensemble(options.build / "sensemble", Path(scratch))
        # First, while this process is small: a child's peak memory starts from its parent's.
        scale(ours, rng)
        if paths := sorted(options.data.rglob("PRSA_Data_*.csv")):
            speed(ours, paths)
            table = pollutants(paths, options.year)
            hide = outages(table, rng)
            fills(ours, "Beijing", table.mask(hide), table.where(hide), table.std())
            groups(ours, table, rng)
            faults(ours, table, rng)
        if runs := pump_loop(options.data):
            upsets(ours, "every second run", runs[::2])
            upsets(ours, "the others", runs[1::2])
        for path in options.data.rglob("pm25_ground.txt"):
            files = (path, path.with_name("pm25_missing.txt"))
            truth, given = (pd.read_csv(file, index_col=0, parse_dates=True).add_prefix("s") for file in files)
            hidden = truth.where(given.isna())
            hidden.loc[hidden.index.month % 3 != 0] = np.nan
            fills(ours, "AQI-36", given, hidden, 1.0)


if __name__ == "__main__":
    main()
