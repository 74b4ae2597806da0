"""Measure `sensemble events`: accuracy beside central models, traffic, and speed beside ObsPy.

The data folder holds `ridgecrest`, `bridge` and `tram-bus`, as docs/events.md describes them.
"""

import argparse
import os
import string
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import obspy
import pandas as pd
from reading import fastest
from scipy import signal
from scipy.io import wavfile
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

SYMBOLS = np.array(list("0" + string.ascii_letters + "!"))
# The options of `learn`, and those of `classify`.
SETTINGS: dict[str, tuple[list[str], list[str]]] = {
    "Election": ([], []),
    "Auction": ([], ["--auction"]),
    "I²NN on the code": (["--features", "code"], []),
    "Gaussian process on bands": (["--features", "bands"], []),
}


@dataclass
class Case:
    name: str
    catalog: pd.DataFrame  # event, path, label and fold
    layout: Path | None
    summary: Callable[[Path], dict[str, float]]  # what a central model makes of an event's raw data
    kilometres: pd.DataFrame | None = None  # each label's place, where an error is a distance

    def loss(self, labels: np.ndarray) -> float:
        if self.kilometres is None:
            return float(np.mean(labels != self.catalog.label))
        apart = self.kilometres.loc[labels].to_numpy() - self.kilometres.loc[self.catalog.label].to_numpy()
        return float(np.linalg.norm(apart, axis=1).mean())


def envelopes(path: Path) -> dict[str, float]:
    """The loudness of every trace above 2 Hz, second by second, down to a twentieth of its peak."""
    summary: dict[str, float] = {}
    for trace in obspy.read(path).detrend().filter("highpass", freq=2):
        peaks = held(np.abs(trace.data), round(trace.stats.sampling_rate))
        summary |= {f"{trace.id} {at}": v for at, v in enumerate(np.log(np.maximum(peaks / peaks.max(), 0.05)))}
    return summary


def peaks_and_duration(path: Path) -> dict[str, float]:
    strain = pd.read_csv(path, index_col=0)
    strain = (strain - strain.head(50).mean()).rolling(10).mean().abs()
    load, peaks = strain.mean(axis=1), strain.max()
    return {**(peaks / np.linalg.norm(peaks)), "duration": np.log((load > load.max() / 2).sum()) / 3}


def spectrum(path: Path) -> dict[str, float]:
    bands = np.log(signal.welch(wavfile.read(path)[1] * 1.0, nperseg=64)[1])
    return {str(band): level for band, level in enumerate(bands - bands.mean())}


def cases(data: Path) -> Iterator[Case]:
    quakes = pd.read_csv(data / "ridgecrest/events.csv", dtype={"id": str}).set_index("id")
    paths = [data / f"ridgecrest/waveforms/{name}.mseed" for name in quakes.index]
    catalog = pd.DataFrame({"event": quakes.index, "path": paths, "label": quakes.index})
    places = 111.2 * quakes[["lat", "lon"]] * [1, np.cos(np.radians(quakes.lat.mean()))]
    yield Case("Ridgecrest", catalog.assign(fold=catalog.index % 7), data / "ridgecrest/layout.csv", envelopes, places)

    runs = pd.read_csv(data / "bridge/runs.csv", dtype=str)
    paths = [data / f"bridge/runs/{run}.csv" for run in runs.run]
    catalog = pd.DataFrame({"event": runs.run, "path": paths, "label": runs.lane + " " + runs.nominal_mph})
    catalog["fold"] = catalog.groupby("label").cumcount() % 3
    yield Case("Bridge", catalog, data / "bridge/layout.csv", peaks_and_duration)

    sounds = [(path.stem, path, path.parent.name) for path in sorted(data.glob("tram-bus/*/*.wav"))]
    catalog = pd.DataFrame(sounds, columns=["event", "path", "label"])
    recordists = pd.factorize(catalog.event.str.partition("__")[2])[0]
    yield Case("Tram or bus", catalog.assign(fold=recordists), None, spectrum)


def ours(case: Case, binary: Path, learning: list[str], deciding: list[str]) -> pd.DataFrame:
    """Each fold's rows of `events.csv`, after learning the other folds. A negative fold is only learned."""
    found = []
    for fold in sorted(set(case.catalog.fold) - {-1}):
        with tempfile.TemporaryDirectory() as scratch:
            call = partial(subprocess.run, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            case.catalog[case.catalog.fold != fold].to_csv(f"{scratch}/known.csv", index=False)
            case.catalog[case.catalog.fold == fold].drop(columns="label").to_csv(f"{scratch}/new.csv", index=False)
            layout = ["--layout", str(case.layout)] if case.layout else []
            call([binary, "events", "learn", "known.csv", "--state", "net", *layout, *learning])
            call([binary, "events", "classify", "new.csv", "--state", "net", "--out", "out", *deciding])
            found.append(pd.read_csv(f"{scratch}/out/events.csv", dtype={"event": str, "label": str}))
    return pd.concat(found).set_index("event").reindex(case.catalog.event[case.catalog.fold >= 0])


def accuracy(data: Path, build: Path) -> None:
    warnings.filterwarnings("ignore", "The number of unique classes")  # each earthquake is a class
    print("| Case | Model | Loss | Voters | kB an event | Seconds |\n|---|---|---|---|---|---|")
    for case in cases(data):
        for name, options in SETTINGS.items():
            start = time.perf_counter()
            found = ours(case, build / "sensemble", *options)
            figures = f"{case.loss(found.label.to_numpy()):.3g} | {found.voters.mean():.0f}"
            print(f"| {case.name} | {name} | {figures} | {found.bytes.mean() / 1e3:.1f} | {since(start)} |")
        rows = pd.DataFrame(map(case.summary, case.catalog.path))
        for model in (KNeighborsClassifier(1), SVC(C=10), RandomForestClassifier(random_state=1)):
            numbers, names = pd.factorize(case.catalog.label, sort=True)
            folds = PredefinedSplit(case.catalog.fold)
            labels = names[cross_val_predict(model, rows.fillna(rows.mean()).to_numpy(), numbers, cv=folds)]
            size = np.mean([path.stat().st_size for path in case.catalog.path]) / 1e3
            print(f"| {case.name} | Central {type(model).__name__} | {case.loss(labels):.3g} | | {size:.0f} | |")


def few(data: Path, build: Path) -> None:
    """The bridge with each label's first, second or third run as its only example, and then with each label unknown."""
    case = list(cases(data))[1]
    catalog, binary = case.catalog, build / "sensemble"
    rows, rank = pd.DataFrame(map(case.summary, catalog.path)), catalog.groupby("label").cumcount()
    rows = rows.fillna(rows.mean())
    wrong, central = [], []
    for known in (rank == nth for nth in range(3)):
        found = ours(replace(case, catalog=catalog.assign(fold=np.where(known, -1, 0))), binary, [], [])
        wrong += list(found.label.to_numpy() != catalog.label[~known])
        nearest = KNeighborsClassifier(1).fit(rows[known], catalog.label[known])
        central += list(nearest.predict(rows[~known]) != catalog.label[~known])
    print(f"One example a label: {np.mean(wrong):.1%} wrong, and the central model {np.mean(central):.1%}")
    caught, alarms = [], []
    for at, label in enumerate(catalog.label.unique()):
        is_new, unseen = catalog.label == label, (catalog.label == label) | (catalog.fold == at % 3)
        novel = ours(replace(case, catalog=catalog.assign(fold=np.where(unseen, 0, -1))), binary, [], []).novel
        caught += list(novel[is_new[unseen].to_numpy()])
        alarms += list(novel[~is_new[unseen].to_numpy()])
    print(f"Called novel: {np.mean(caught):.0%} of an unknown label's runs, and {np.mean(alarms):.0%} of the others")


def since(start: float) -> str:
    return f"{time.perf_counter() - start:.1f}"


def traffic(data: Path, build: Path) -> None:
    """A simulated grid of 180 stations, each of which replays one of Ridgecrest's."""
    case = next(cases(data))
    codes = [f"S{number:03}" for number in range(180)]
    with tempfile.TemporaryDirectory() as scratch:
        case.layout = Path(scratch, "layout.csv")
        pd.DataFrame({"node": codes, "x": np.arange(180) % 15, "y": np.arange(180) // 15}).to_csv(case.layout)
        real = [code.encode().ljust(5) for code in pd.read_csv(data / "ridgecrest/layout.csv").node]
        for event, path in zip(case.catalog.event, case.catalog.path, strict=True):
            records = np.frombuffer(path.read_bytes(), [("head", "V8"), ("station", "S5"), ("rest", "V499")])
            present = [code for code in real if code in records["station"]]
            with Path(scratch, event).open("wb") as file:
                for number, code in enumerate(codes):
                    wanted = real[number % len(real)]
                    copy = records[records["station"] == (wanted if wanted in present else present[0])]
                    copy["station"] = code.ljust(5)
                    file.write(copy.tobytes())
        case.catalog["path"] = [Path(scratch, event) for event in case.catalog.event]
        case.catalog["fold"] = np.where(case.catalog.fold == 0, 0, -1)
        for name in ("Election", "Auction"):
            start = time.perf_counter()
            found = ours(case, build / "sensemble", *SETTINGS[name])
            most = f"up to {found.voters.max()} voters and {found.bytes.max() / 1e3:.0f} kB an event"
            print(f"{name} on 180 stations: {most}; {since(start)} s to learn 48 events and classify 8")


def held(values: np.ndarray, count: int) -> np.ndarray:
    return np.maximum.reduceat(values, np.arange(0, len(values), count))


def papers(stream: obspy.Stream) -> object:
    """The envelope code, without its pauses, and the sixteen bands."""
    features = []
    for trace in stream:
        rest = np.median(trace.data[:: len(trace) // 128 | 1])
        peaks = held(np.abs(trace.data - rest), round(0.16 * trace.stats.sampling_rate))
        active = np.flatnonzero(peaks > 3 * np.quantile(peaks, 0.1))
        heights = held(peaks[active[0] : active[-1] + 1], 4) / peaks.max() if len(active) else np.zeros(1)
        frames = trace.data[: len(trace) // 512 * 512].reshape(-1, 512)
        bands = (np.abs(np.fft.rfft(frames)[:, 1:]) ** 2).reshape(-1, 16, 16).sum(axis=(0, 2))
        features.append(("".join(SYMBOLS[np.ceil(52 * heights).astype(int)]), np.log(bands / np.linalg.norm(bands))))
    return features


def views(stream: obspy.Stream) -> object:
    """Only the filtering and spectra that our views start from, and none of the views themselves."""
    nyquist = stream.detrend("simple")[0].stats.sampling_rate / 2
    bands = [(1 / 64, 1 / 12), (1 / 12, 1 / 3.5), (1 / 3.5, 0.95)]
    filtered = [stream.copy().filter("bandpass", freqmin=a * nyquist, freqmax=b * nyquist, corners=2) for a, b in bands]
    slow = stream.copy().filter("lowpass", freq=nyquist / 6)
    spectra = [signal.spectrogram(t.data, nperseg=size, noverlap=size // 2) for t in stream for size in (64, 256)]
    return filtered, slow, spectra, [signal.welch(np.abs(np.diff(trace.data))) for trace in stream]


def speed(data: Path, build: Path) -> None:
    catalog = next(cases(data)).catalog
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        catalog.to_csv(file.name, index=False)
        timer = partial(subprocess.check_output, [build / "examples/time_events", file.name])
        one, every = (map(float, timer(env=os.environ | {"RAYON_NUM_THREADS": n}).split()) for n in ("1", "0"))
    print(f"| Ridgecrest | One thread | All cores | ObsPy {obspy.__version__} | ObsPy / one thread |")
    print("|---|---|---|---|---|")

    def peer(describe: Callable[[obspy.Stream], object]) -> None:
        for path in catalog.path:
            describe(obspy.read(path, format="MSEED"))

    jobs = {"Decoding": (len, 2), "Decoding and the papers' features": (papers, 2), "Decoding and views": (views, 1)}
    for (name, (describe, repeats)), alone, together in zip(jobs.items(), one, every, strict=True):
        theirs = fastest(partial(peer, describe), repeats)
        print(f"| {name} | {alone:.3f} s | {together:.3f} s | {theirs:.2f} s | {theirs / alone:.1f}x |")


def main() -> None:
    parts = {"accuracy": accuracy, "few": few, "traffic": traffic, "speed": speed}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    options = parser.parse_args()
    for name in [options.only] if options.only else parts:
        parts[name](options.data.resolve(), options.build.resolve())


if __name__ == "__main__":
    main()
