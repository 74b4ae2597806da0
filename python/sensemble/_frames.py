"""pandas, Polars and NumPy, to and from the native module's lists of named arrays."""

import operator
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from numbers import Number
from typing import Any, Literal, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
from numpy.typing import NDArray

from . import _native

Library = Literal["pandas", "polars", "numpy"]
# Floats, microseconds (in UTC if they have a zone), or text.
Values = NDArray[Any] | list[str]
Columns = list[tuple[str, Values]]
Table = tuple[int | None, list[tuple[str, NDArray[Any]]]]
# By channel.
Units = dict[str, str]

STAMP = np.dtype("datetime64[us]")


def library_of(data: object) -> Library | None:
    """Asks only the libraries that the program has imported."""
    for library in get_args(Library)[:2]:
        if (module := sys.modules.get(library)) and isinstance(data, module.DataFrame | module.Series):
            return library  # type: ignore[no-any-return]
    return "numpy" if isinstance(data, np.ndarray | Mapping) else None


def is_missing(value: Any) -> bool:
    """None, pandas' NA, and NaN and NaT, which alone differ from themselves."""
    return value is None or type(value).__name__ == "NAType" or bool(operator.ne(value, value))


def zone_named(name: object) -> tzinfo | None:
    """The zone of that name in the database, if there is one."""
    try:
        return ZoneInfo(str(name or ""))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def utc(time: Any) -> np.datetime64:
    """One time, in UTC if it has a zone."""
    if isinstance(time, datetime) and time.tzinfo:
        time = time.astimezone(UTC).replace(tzinfo=None)
    return np.datetime64(time, "us")


def _values(column: Any) -> tuple[Values, tzinfo | None]:
    zone = None
    match library_of(column):
        case "pandas" if zone := getattr(column.dtype, "tz", None) or _arrow_zone(column):
            column = column.dt.tz_convert(None).to_numpy(STAMP)
        case "pandas" if column.dtype.kind in "biuf":
            column = column.to_numpy(np.float32 if _is_single(column.dtype) else float, na_value=np.nan)
        case "pandas" if column.dtype.name.startswith("period"):
            column = column.dt.start_time
        case "pandas" if column.dtype.kind not in "mM":
            column = column.to_numpy(object, na_value=None)
        case "polars":
            name = getattr(column.dtype, "time_zone", None)
            column, zone = column.to_numpy(), ZoneInfo(name) if name else None
    array = np.ma.filled(column.astype(float), np.nan) if np.ma.is_masked(column) else np.asarray(column)
    if array.ndim != 1 or array.dtype.kind == "c":
        raise ValueError(
            f"a column is of {array.dtype} and has the shape {array.shape}. Give a list of real numbers, times or text"
        )
    if array.dtype.kind == "m":
        return array / np.timedelta64(1, "s"), None
    if array.dtype == np.float32:
        return _native.widen(array), None
    if array.dtype.kind in "Mbiuf":
        return array.astype(STAMP if array.dtype.kind == "M" else float, copy=False), zone
    cells = [None if is_missing(cell) else cell for cell in array.tolist()]
    known = [cell for cell in cells if cell is not None]
    if all(isinstance(cell, Number) for cell in known):
        return np.array(cells, float), None
    if all(isinstance(cell, date) for cell in known):
        return np.array([utc(cell) for cell in cells], STAMP), getattr(known[0], "tzinfo", None)
    return ["" if cell is None else cell.decode() if isinstance(cell, bytes) else str(cell) for cell in cells], None


def _is_single(dtype: Any) -> bool:
    return bool(dtype.kind == "f" and dtype.itemsize == 4)


def _arrow_zone(column: Any) -> tzinfo | None:
    return (
        column.dt.tz if hasattr(column.dtype, "pyarrow_dtype") and column.dtype.name.startswith("timestamp") else None
    )


def named_columns(frame: Any) -> Iterable[tuple[Any, Any]]:
    match library_of(frame):
        case "pandas":
            for level in map(frame.index.get_level_values, range(frame.index.nlevels)):
                if level.dtype.kind == "m":
                    yield "time (s)", level.to_series()
                # An index of numbers with no name only counts the rows.
                elif level.name is not None or level.dtype.kind not in "iu":
                    yield (
                        ("time" if level.dtype.kind in "Mf" else "index") if level.name is None else level.name,
                        level.to_series(),
                    )
            yield from frame.items() if frame.ndim == 2 else [("value" if frame.name is None else frame.name, frame)]
        case "polars":
            yield from ((column.name, column) for column in getattr(frame, "get_columns", lambda: [frame])())
        case "numpy" if isinstance(frame, Mapping):
            yield from frame.items()
        case "numpy" if frame.dtype.names:
            yield from ((name, frame[name]) for name in frame.dtype.names)
        case "numpy":
            yield from ((f"x{at}", column) for at, column in enumerate(np.atleast_2d(frame.T)))
        case _:
            raise TypeError(f"a {type(frame).__name__} is no table. Give a path, a data frame, an array or a dict")


def columns_of(frame: Any) -> tuple[Columns, tzinfo | None]:
    """The columns, with a pandas index first, and the zone of the first that holds times."""
    columns, zones = [], []
    for name, column in named_columns(frame):
        values, zone = _values(column)
        columns.append((_joined(name), values))
        zones += [zone] * is_time(values)
        if len(values) != len(columns[0][1]):
            raise ValueError(f"{name!r} has {len(values)} rows, but {columns[0][0]!r} has {len(columns[0][1])}")
    return columns, next(iter(zones), None)


def _joined(name: object) -> str:
    return ".".join(map(str, name)) if isinstance(name, tuple) else str(name)


def units_of(frame: Any) -> Units:
    """Those that a pandas frame has among its `attrs`, as ours do."""
    units = frame.attrs.get("units") if library_of(frame) == "pandas" else None
    return {_joined(name): str(unit) for name, unit in units.items() if unit} if isinstance(units, Mapping) else {}


def is_time(values: Values) -> bool:
    return isinstance(values, np.ndarray) and values.dtype == STAMP


@dataclass
class Style:
    """How tables are given back."""

    library: Library
    zone: tzinfo | None = None
    # The input was a bare array, so a table of channels is one too.
    bare: bool = False
    # The input's pandas index, which a table of numbered rows takes over.
    index: Any = None

    def __post_init__(self) -> None:
        if self.library not in get_args(Library):
            raise ValueError(f"there are no frames of {self.library!r}. Use pandas, polars or numpy")

    def frame(self, table: Table, units: Units | None = None, *, channels: bool = False) -> Any:
        """With `channels`, the table is of `time` and then a column for each, and pandas takes time as its index."""
        offset, columns = table
        zone = None if offset is None else self.zone or timezone(timedelta(seconds=offset))
        if self.library == "pandas":
            import pandas as pd

            def series(values: NDArray[Any]) -> Any:
                return pd.DatetimeIndex(values, tz=UTC).tz_convert(zone) if zone and is_time(values) else values

            index = pd.Index(series(columns[0][1]), name="time") if channels else None
            if (
                index is not None
                and index.dtype.kind == "i"
                and self.index is not None
                and len(self.index) == len(index)
            ):
                index = self.index
            frame = pd.DataFrame({name: series(values) for name, values in columns[channels:]}, index, copy=False)
            frame.attrs = {"units": dict(units)} if units else {}
            return frame
        if self.library == "polars":
            import polars as pl

            def column(name: str, values: NDArray[Any]) -> pl.Series:
                if values.dtype == object:
                    return pl.Series(name, values.tolist(), pl.String)
                series = pl.Series(name, values, nan_to_null=True)
                # Polars knows zones only by their names.
                return series.dt.convert_time_zone(getattr(zone, "key", "UTC")) if zone and is_time(values) else series

            return pl.DataFrame([column(*named) for named in columns])
        if self.bare and channels:
            return np.column_stack([values for _, values in columns[1:]])
        return np.rec.fromarrays([values for _, values in columns], [(name, values.dtype) for name, values in columns])
