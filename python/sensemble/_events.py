"""Events that a network of sensors learns and recognises."""

import json
import math
import os
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Literal, Self, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native, _state  # noqa: F401 (which makes the native network picklable)
from ._frames import Library, Style, columns_of, is_missing, is_time, library_of
from ._options import Path, Voting, words
from ._results import table_of, warn

# As the command line calls the node and the channel of a lone WAV file.
LONE_SENSOR = ("sensor", "1")


class EventNetwork:
    """Nodes that each learn their own view of events, and decide together by vote.

    A recording is the samples of one sensor, an array with a row for each node, a dict of samples by node (or by
    node and channel), a frame with a column for each node, or the path of a miniSEED, WAV or CSV file or a folder.

    Args:
        layout: Each node's `(x, y)`, or the path of a layout file. Without one, all nodes form one cluster.
        features: A paper's features, in place of the default views.
        learner: A paper's learner.
    """

    def __init__(
        self,
        layout: Mapping[Any, tuple[float, float]] | Path | None = None,
        features: Literal["code", "bands"] | None = None,
        learner: Literal["i2nn", "inn", "id3", "c45", "gp"] | None = None,
    ) -> None:
        self._core = _native.Network(features, learner)
        if isinstance(layout, Mapping):
            self._core.place({str(node): place for node, place in layout.items()})
        elif layout is not None:
            self._core.place_from(layout)

    def learn(self, recordings: Iterable[Any], labels: Iterable[Any], rate: float | None = None) -> dict[str, int]:
        """Learns each recording's label, as text. Arrays need their `rate`, in samples a second.

        Returns how many were `new`, `corrected`, `repeated` and `still`, and the `bytes` of the nodes' messages.
        """
        given, names = [recording for _, recording in _each(recordings, rate)], list(labels)
        if len(given) != len(names) or any(map(is_missing, names)):
            raise ValueError(f"each of the {len(given)} recordings needs one label")
        learned, doubt = self._core.learn(list(zip(map(str, names), given, strict=True)))
        warn([doubt] if doubt else [])
        return dict(json.loads(learned))

    def classify(
        self,
        recordings: Iterable[Any] | Mapping[Any, Any],
        rate: float | None = None,
        *,
        frames: Library = "pandas",
        **options: Unpack[Voting],
    ) -> Any:
        """A frame with a row for each event. A dict names the recordings, which otherwise go by their positions.

        A long recording is searched, and each event in it gets a row with its `start` and `end` in seconds.
        The options are those of `sensemble events classify`.
        """
        events = json.loads(self._core.classify(_each(recordings, rate), words(options, Voting)))
        if unheard := [event["event"] for event in events if not event["voters"]]:
            warn([f"no known sensor moves in the events {unheard}, so their labels mean nothing"])
        types: dict[str, type] = {
            "event": object,
            "label": object,
            "confidence": float,
            "novel": bool,
            "voters": int,
            "bytes": int,
        }
        for event in events:
            event["start"], event["end"] = event["window"] or (math.nan, math.nan)
            types |= {"start": float, "end": float} if event["window"] else {}
        return Style(frames).frame(table_of(events, **types))

    @property
    def nodes(self) -> list[str]:
        return self._core.nodes()

    @property
    def labels(self) -> list[str]:
        return self._core.labels()

    def save(self, path: Path) -> None:
        """Writes the state file that `sensemble events` takes with `--state`."""
        _native.save("events", self._core, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        network = cls.__new__(cls)
        network._core = _native.load("events", path)
        return network


def _each(recordings: Any, rate: float | None) -> list[tuple[str, Any]]:
    if isinstance(recordings, str | os.PathLike) or hasattr(recordings, "columns"):
        raise TypeError("give a list of recordings, even of one")
    named = recordings.items() if isinstance(recordings, Mapping) else enumerate(recordings)
    return [(str(name), _traces(recording, rate)) for name, recording in named]


def _traces(recording: Any, rate: float | None) -> Any:
    if isinstance(recording, str | os.PathLike):
        return recording
    if rate is None:
        raise ValueError("samples in memory need their rate. Give rate, in samples a second")
    if not isinstance(rate, Real):
        raise TypeError(f"the rate is {rate!r}. Give a number of samples a second")
    sensors: Iterable[tuple[Any, Any]]
    if isinstance(recording, Mapping):
        sensors = recording.items()
    elif library_of(recording) and hasattr(recording, "columns"):
        columns = columns_of(recording)[0][-len(recording.columns) :]
        sensors = (column for column in columns if not is_time(column[1]) and column[0].lower() != "time")
    elif (dimensions := np.ndim(recording)) not in (1, 2) or (dimensions == 2 and len(recording) > len(recording[0])):
        raise ValueError(
            f"a recording has the shape {np.shape(recording)}. Give its samples, or a row of them for each node"
        )
    else:
        sensors = enumerate(recording) if dimensions == 2 else [(LONE_SENSOR, recording)]
    traces = []
    for name, samples in sensors:
        node, channel = name if isinstance(name, tuple) else (name, "")
        values: NDArray[Any] = np.ma.filled(np.ma.asarray(samples, float), np.nan)
        if values.ndim != 1:
            raise ValueError(f"the samples of {name!r} have the shape {values.shape}. Give one row of them")
        traces.append((str(node), str(channel), rate, values))
    return traces
