"""What a job is given: paths, frames, or several of them."""

import glob
import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from typing import Any, Self

import numpy as np

from ._frames import Columns, Library, Style, columns_of, is_missing, is_time, library_of, zone_named


@dataclass
class Input:
    """Files and frames for a job, its options, and the style in which it asks to be answered."""

    options: dict[str, Any]
    style: Style
    files: list[str] = field(default_factory=list)
    frames: list[tuple[str, int | None, Columns]] = field(default_factory=list)

    @classmethod
    def of(cls, data: Any, library: Library | None, options: Mapping[str, Any]) -> Self:
        sources = _sources(data)
        first = next(filter(None, map(library_of, sources.values())), None)
        given = cls(dict(options), Style(library or first or "pandas"))
        for name, source in sources.items():
            given._add(name, source)
        if library_of(data) == "pandas":
            given.style.index = data.index
        if isinstance(data, np.ndarray) and not data.dtype.names:
            # Each column of a bare array is a channel, so that the results have its shape.
            empty = [name for name, values in given.frames[0][2] if all(map(is_missing, values))]
            given.style.bare, given.options = True, {"time_column": "none", "keep": ["*", *empty], **options}
        given.style.zone = given.style.zone or zone_named(options.get("time_zone"))
        # Days and weekends follow the frames' zone. It is no guide to another source's stamps that have none.
        all_zoned = not given.files and all(offset is not None for _, offset, _ in given.frames)
        if all_zoned and not options.get("time_zone") and (name := getattr(given.style.zone, "key", None)):
            given.options["time_zone"] = name
        return given

    def _add(self, name: str, source: Any) -> None:
        if isinstance(source, str | os.PathLike):
            # There is no shell to do either.
            path = os.path.expanduser(source)
            self.files += [path] if os.path.exists(path) else sorted(glob.glob(path, recursive=True)) or [path]
        else:
            columns, zone = columns_of(source)
            self.frames.append((name, _offset(columns, zone) if zone else None, columns))
            self.style.zone = self.style.zone or zone


def _sources(data: Any) -> dict[str, Any]:
    """Each path or frame, with the name that its channels would go by."""
    if isinstance(data, Mapping) and all(map(_is_frame, data.values())):
        return {str(name): frame for name, frame in data.items()}
    if isinstance(data, Mapping) and any(library_of(column) == "pandas" for column in data.values()):
        return {"frame": _aligned(data)}
    if library_of(data) or not isinstance(data, Iterable) or isinstance(data, str | io.IOBase):
        return {"frame": data}
    items = list(data)
    if all(isinstance(item, str | os.PathLike) or _is_frame(item) or library_of(item) == "pandas" for item in items):
        return {f"frame{number}": item for number, item in enumerate(items, 1)}
    return {"frame": _aligned(items)}


def _aligned(rows_or_series: Any) -> Any:
    import pandas as pd

    return pd.DataFrame(rows_or_series)


def _is_frame(value: Any) -> bool:
    return len(getattr(value, "shape", ())) == 2 or bool(getattr(getattr(value, "dtype", None), "names", None))


def _offset(columns: Columns, zone: tzinfo) -> int:
    """As for a file: the offset from UTC that all the times share, or else none."""
    times = np.asarray(next(values for _, values in columns if is_time(values)))
    times = times[~np.isnat(times)]
    sample = [*times[:: len(times) // 64 + 1].tolist(), *times[-1:].tolist()]
    offsets = {time.replace(tzinfo=UTC).astimezone(zone).utcoffset().total_seconds() for time in sample}
    return int(offsets.pop()) if len(offsets) == 1 else 0
