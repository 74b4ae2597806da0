"""What a job is given: paths, frames, or several of them."""

import glob
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Any, Self

import numpy as np

from ._dataset import Layout, Unstacked, is_xarray
from ._frames import Columns, Library, Style, Units, columns_of, is_missing, is_time, library_of, units_of, zone_named
from ._lists import lists_as_files
from ._options import words


@dataclass
class Input:
    """Files and frames for a job, its options, and the style in which it asks to be answered."""

    options: dict[str, Any]
    style: Style
    files: list[str] = field(default_factory=list)
    frames: list[tuple[str, int | None, Columns, Units]] = field(default_factory=list)
    # What the frames say of their channels, as rows of a table of channels.
    declarations: list[dict[str, Any]] = field(default_factory=list)
    # That of a lone Dataset.
    layout: Layout | None = None

    @classmethod
    def of(cls, data: Any, library: Library | None, options: Mapping[str, Any]) -> Self:
        sources = _sources(data)
        first = next(filter(None, (library_of(each) for each in sources.values() if not is_xarray(each))), None)
        given = cls(dict(options), Style(library or first or "pandas"))
        for name, source in sources.items():
            given._add(name, source, is_alone=len(sources) == 1)
        if library_of(data) == "pandas":
            given.style.index = data.index
        if isinstance(data, np.ndarray) and not data.dtype.names:
            # Each column of a bare array is a channel, so that the results have its shape.
            empty = [name for name, values in given.frames[0][2] if all(map(is_missing, values))]
            given.style.bare, given.options = True, {"time_column": "none", "keep": ["*", *empty], **options}
        given.style.zone = given.style.zone or zone_named(options.get("time_zone"))
        # Days and weekends follow the frames' zone. It is no guide to another source's stamps that have none.
        all_zoned = not given.files and all(offset is not None for _, offset, *_ in given.frames)
        if all_zoned and not options.get("time_zone") and (key := getattr(given.style.zone, "key", None)):
            given.options["time_zone"] = key
        return given

    @contextmanager
    def native(self, allowed: type, **more: Any) -> Iterator[Any]:
        """As a job of the native module takes it, if it has only the `allowed` options."""
        with lists_as_files(self.options) as options:
            yield self.files, self.frames, words(options, allowed) + words(more), json.dumps(self.declarations)

    def _add(self, name: str, source: Any, *, is_alone: bool) -> None:
        if isinstance(source, str | os.PathLike):
            # There is no shell to do either.
            path = os.path.expanduser(source)
            self.files += [path] if os.path.exists(path) else sorted(glob.glob(path, recursive=True)) or [path]
            return
        units = units_of(source)
        if is_xarray(source):
            dataset = Unstacked(source)
            source, units, self.layout = dataset.columns, dataset.units, dataset.layout if is_alone else None
            # Its channels begin with its name, unless the other sources continue it.
            for prefix in [""] if is_alone else ["", f"{name}."]:
                self.declarations += [row | {"channel": prefix + row["channel"]} for row in dataset.declarations]
        columns, zone = columns_of(source)
        self.frames.append((name, _offset(columns, zone) if zone else None, columns, units))
        self.style.zone = self.style.zone or zone


def _sources(data: Any) -> dict[str, Any]:
    """Each path or frame, with the name that its channels would go by."""
    if is_xarray(data):
        return {"frame": data}
    if isinstance(data, Mapping) and all(map(_is_frame, data.values())):
        return {str(name): frame for name, frame in data.items()}
    if isinstance(data, Mapping) and any(library_of(column) == "pandas" for column in data.values()):
        return {"frame": _aligned(data)}
    if library_of(data) or not isinstance(data, Iterable) or isinstance(data, str | io.IOBase):
        return {"frame": data}
    items = list(data)
    if all(isinstance(item, str | os.PathLike) or _is_frame(item) or _is_series(item) for item in items):
        return {f"frame{number}": item for number, item in enumerate(items, 1)}
    return {"frame": _aligned(items)}


def _aligned(rows_or_series: Any) -> Any:
    import pandas as pd

    return pd.DataFrame(rows_or_series)


def _is_series(value: Any) -> bool:
    return library_of(value) == "pandas" or is_xarray(value)


def _is_frame(value: Any) -> bool:
    if is_xarray(value):
        return getattr(value, "ndim", None) != 1
    return len(getattr(value, "shape", ())) == 2 or bool(getattr(getattr(value, "dtype", None), "names", None))


def _offset(columns: Columns, zone: tzinfo) -> int:
    """As for a file: the offset from UTC that all the times share, or else none."""
    times = np.asarray(next(values for _, values in columns if is_time(values)))
    times = times[~np.isnat(times)]
    sample = [*times[:: len(times) // 64 + 1].tolist(), *times[-1:].tolist()]
    offsets = {time.replace(tzinfo=UTC).astimezone(zone).utcoffset().total_seconds() for time in sample}
    return int(offsets.pop()) if len(offsets) == 1 else 0
