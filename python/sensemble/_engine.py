"""The engine, for data that arrives as the program runs."""

import json
import math
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any, NamedTuple, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native, _state  # noqa: F401 (which makes the native engine picklable)
from ._dataset import Unstacked, is_xarray
from ._frames import STAMP, Style, Units, Values, columns_of, is_missing, is_time, library_of, units_of, utc, zone_named
from ._lists import lists_as_files
from ._options import Duration, Path, Reviewing, Streaming, words

FAULT = ("channel", "kind", "start", "end", "detected", "size", "witnesses", "test")
UPSET = ("start", "end", "detected", "channels")
Moment = datetime | np.datetime64 | str | int


class Step(NamedTuple):
    """What the engine says of one step, by channel and by target."""

    time: Any
    cleaned: dict[str, float | str | None]
    flags: dict[str, int]
    # Each has `prediction`, and either `low` and `high` or `confidence` and `novel`.
    predictions: dict[str, dict[str, Any]]
    # The faults that have just ended.
    episodes: list[dict[str, Any]]
    # The same for upsets.
    upsets: list[dict[str, Any]]


class Steps(NamedTuple):
    """What the engine says of several steps, as frames like those of `Results`."""

    cleaned: Any
    flags: Any
    predictions: Any
    episodes: Any
    upsets: Any


class Engine:
    """Checks, completes and predicts channels step by step, as `run(causal=True)` does. Channels may come and go.

    Args:
        step: The time between steps, on which rows are put as `run` puts them. Without it, steps are numbered rows.
        options: Those of `sensemble run` that say what to learn, such as `target`, and those of `review`.
            Classes need `task`.
    """

    _zone: tzinfo | None = None
    # A state holds neither, as each run chooses them anew.
    _replace: str | None = None
    _fill: str | None = None

    def __init__(self, step: Duration | None = None, **options: Unpack[Streaming]) -> None:
        reviewing: Any = {name: value for name, value in options.items() if name in Reviewing.__annotations__}
        learning = {name: value for name, value in options.items() if name not in reviewing}
        self._core = _native.Engine(words(learning, Streaming) + words({"step": step}))
        self.review(**reviewing)

    def review(self, **options: Unpack[Reviewing]) -> None:
        """Takes a new table of `channels`, more `notes`, `replace` or `fill`, for the steps from now on."""
        chosen = {name: value for name, value in options.items() if value is not None}
        with lists_as_files({"replace": self._replace, "fill": self._fill} | chosen) as given:
            self._core.instruct(words(given, Reviewing))
        self._replace, self._fill = given["replace"], given["fill"]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.review()

    def push(self, readings: Mapping[str, Any], time: Moment | None = None) -> Step:
        """Takes one step's readings and labels. Its `time` may be among them, and by default is the next step's."""
        readings = dict(readings.items())
        time = readings.pop("time", None) if time is None else time
        columns = [(str(name), _cell(value)) for name, value in readings.items()]
        times = self._following(1) if time is None else np.array([self._micros(time)])
        times, cleaned, flags, answers, faults, upsets = self._core.advance(times, columns)
        channels = self._core.channels()
        values = {
            name: _name(classes, value) for (name, classes), value in zip(channels, cleaned[:, 0].tolist(), strict=True)
        }
        predictions = {}
        for target, (value, second, third) in zip(self._core.targets(), answers.reshape(-1, 3).tolist(), strict=True):
            name, classes = channels[target]
            rest = {"low": second, "high": third} if classes is None else {"confidence": second, "novel": third > 0}
            predictions[name] = {"prediction": _name(classes, value), **rest}
        codes = dict(zip(values, flags[:, 0].tolist(), strict=True))
        ended = list(map(self._episode, faults)), list(map(self._upset, upsets))
        return Step(self._moment(int(times[0])), values, codes, predictions, *ended)

    def advance(self, frame: Any) -> Steps:
        """Takes a frame with a row for each step. If it has no times, its steps are those after the last."""
        library, units, declarations = library_of(frame), units_of(frame), []
        if is_xarray(frame):
            dataset = Unstacked(frame)
            frame, library, units, declarations = dataset.columns, "pandas", dataset.units, dataset.declarations
        columns, zone = columns_of(frame)
        stamps = next((values for _, values in columns if is_time(values)), None)
        if stamps is None:
            times = self._following(len(columns[0][1]) if columns else 0)
        else:
            if np.isnat(stamps).any():
                raise ValueError("a row has no time. Leave it out")
            self._adopt(zone)
            times = np.asarray(stamps).view(np.int64)
        readings = [column for column in columns if not is_time(column[1])]
        self._describe([name for name, _ in readings], units, declarations)
        times, cleaned, flags, answers, faults, upsets = self._core.advance(times, readings)

        style, channels = Style(library or "numpy", self._zone), self._core.channels()
        offset, time = 0 if self._zone else None, ("time", self._column(times))
        wide = [(name, _names(classes, values)) for (name, classes), values in zip(channels, cleaned, strict=True)]
        codes = [(name, values) for (name, _), values in zip(channels, flags, strict=True)]
        return Steps(
            style.frame((offset, [time, *wide]), self.units, channels=True),
            style.frame((offset, [time, *codes]), channels=True),
            style.frame((offset, self._predictions(time[1], answers))) if len(answers) else None,
            style.frame((offset, self._episodes(faults))),
            style.frame((offset, self._upsets(upsets))),
        )

    def late_label(self, target: str, time: Moment, label: float | str) -> bool:
        """Gives the label of an earlier step that had none, and says whether that step was still waiting."""
        return self._core.late_label(target, self._micros(time), _cell(label))

    @property
    def channels(self) -> list[str]:
        return [name for name, _ in self._core.channels()]

    @property
    def units(self) -> Units:
        """By channel, of those that have one."""
        return self._core.units()

    @property
    def last_time(self) -> Any:
        """The last step that it has taken, if any."""
        return self._moment(self._core.last_time())

    def groups(self) -> list[dict[str, Any]]:
        """The groups as they stand, as in `summary.json`."""
        return list(json.loads(self._core.groups()))

    def open_episodes(self) -> list[dict[str, Any]]:
        """The faults that still last."""
        return list(map(self._episode, self._core.open_faults()))

    def open_upset(self) -> dict[str, Any] | None:
        """The upset that still lasts, if there is one."""
        upset = self._core.open_upset()
        return None if upset is None else self._upset(upset)

    def save(self, path: Path) -> None:
        """Writes the state file that `run` and `serve` take with `--state`."""
        _native.save("run", self._core, path)

    @classmethod
    def load(cls, path: Path, **options: Unpack[Reviewing]) -> Self:
        """The file keeps the table of channels and the notes. Give `replace` and `fill` again, as to the command."""
        engine = cls.__new__(cls)
        engine._core = _native.load("run", path)
        if zone := engine._core.zone():
            engine._zone = zone_named(zone[0]) or timezone(timedelta(seconds=zone[1]))
        engine.review(**options)
        return engine

    def _describe(self, names: list[str], units: Units, declarations: list[dict[str, Any]]) -> None:
        """Takes what a frame says of those of its channels that are new."""
        if units or declarations:
            new = set(names) - set(self.channels)
            rows = [*({"channel": name, "unit": unit} for name, unit in units.items()), *declarations]
            if rows := [row for row in rows if row["channel"] in new]:
                self._core.describe(json.dumps(rows))

    def _adopt(self, zone: tzinfo | None) -> None:
        if self._core.step() is None:
            raise ValueError('these steps have times, but the engine numbers its rows. Give it a step, such as "10min"')
        if self._zone and not zone:
            raise ValueError("this time has no zone, though earlier ones had. Give it one")
        if zone and not self._zone:
            # As in the results of a file, a zone whose offset changes is shown in UTC by the commands.
            self._core.set_zone(getattr(zone, "key", None), int((zone.utcoffset(None) or timedelta()).total_seconds()))
        self._zone = zone

    def _micros(self, time: Moment) -> int:
        if isinstance(time, int | np.integer):
            if self._core.step() is not None:
                raise TypeError(f"{time} is a row number, but the engine's steps are times. Give a datetime")
            return int(time)
        time = datetime.fromisoformat(time) if isinstance(time, str) else time
        if is_missing(time):
            raise ValueError("a row has no time. Leave it out")
        self._adopt(getattr(time, "tzinfo", None))
        return int(utc(time).view(np.int64))

    def _following(self, steps: int) -> NDArray[np.int64]:
        if self._core.step() and self._core.last_time() is None:
            raise ValueError("the first step needs a time. Give a datetime, or a frame with a column or index of them")
        last, step = self._core.last_time(), self._core.step() or 1
        return np.arange(steps, dtype=np.int64) * step + (0 if last is None else last + step)

    def _moment(self, time: int | None) -> Any:
        if time is None or self._core.step() is None:
            return time
        moment = datetime(1970, 1, 1) + timedelta(microseconds=time)
        return moment.replace(tzinfo=UTC).astimezone(self._zone) if self._zone else moment

    def _column(self, times: Any) -> NDArray[Any]:
        return np.asarray(times, np.int64 if self._core.step() is None else STAMP)

    def _episode(self, fault: tuple[Any, ...]) -> dict[str, Any]:
        episode = dict(zip(FAULT, fault, strict=True))
        return episode | {name: self._moment(episode[name]) for name in FAULT[2:5]}

    def _episodes(self, faults: list[Any]) -> list[tuple[str, NDArray[Any]]]:
        channel, kind, *times, size, witnesses, test = ([fault[at] for fault in faults] for at in range(len(FAULT)))
        texts = [np.array(column, object) for column in (channel, kind, list(map(";".join, witnesses)), test)]
        return list(zip(FAULT, [*texts[:2], *map(self._column, times), np.array(size), *texts[2:]], strict=True))

    def _upset(self, upset: tuple[Any, ...]) -> dict[str, Any]:
        return dict(zip(UPSET, [*map(self._moment, upset[:3]), upset[3]], strict=True))

    def _upsets(self, upsets: list[Any]) -> list[tuple[str, NDArray[Any]]]:
        *times, channels = ([upset[at] for upset in upsets] for at in range(len(UPSET)))
        return list(
            zip(UPSET, [*map(self._column, times), np.array(list(map(";".join, channels)), object)], strict=True)
        )

    def _predictions(self, times: NDArray[Any], answers: NDArray[Any]) -> Any:
        targets = [self._core.channels()[target] for target in self._core.targets()]
        values = [_names(classes, row) for (_, classes), row in zip(targets, answers[::3], strict=True)]
        second, third = answers[1::3].T.ravel(), answers[2::3].T.ravel()
        rest = {"low": second, "high": third} if targets[0][1] is None else {"confidence": second, "novel": third > 0}
        return [
            ("time", times.repeat(len(targets))),
            ("target", np.tile(np.array([name for name, _ in targets], object), len(times))),
            ("prediction", np.column_stack(values).ravel()),
            *rest.items(),
        ]


def _cell(value: Any) -> Values:
    return [value] if isinstance(value, str) else np.array([None if is_missing(value) else value], float)


def _name(classes: list[str] | None, value: float) -> float | str | None:
    return value if classes is None else None if math.isnan(value) else classes[int(value)]


def _names(classes: list[str] | None, values: NDArray[Any]) -> NDArray[Any]:
    return values if classes is None else np.array([*classes, None])[np.nan_to_num(values, nan=-1).astype(int)]
