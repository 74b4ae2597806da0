"""An xarray Dataset as columns, with what its attributes say of them under the CF conventions."""

import math
import sys
import warnings
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._frames import Units

# How a coordinate of a place is known: by its standard name, its unit, or its own name.
PLACE = {
    "latitude": "latitude degrees_north degree_north degrees_n degree_n degreesn degreen lat",
    "longitude": "longitude degrees_east degree_east degrees_e degree_e degreese degreee lon long",
    "elevation": "surface_altitude altitude height_above_mean_sea_level elevation elev alt",
}
CLOCKS = ("time", "elapsed")
METRES = ("m", "meter", "meters", "metre", "metres")
RANGE = ("valid_range", "valid_min", "valid_max")


def is_xarray(data: object) -> bool:
    """Asks xarray only if the program has imported it."""
    return (module := sys.modules.get("xarray")) is not None and isinstance(data, module.Dataset | module.DataArray)


@dataclass
class Series:
    """A variable with one series along time at each point of its other dimensions."""

    dims: tuple[Hashable, ...] = ()
    shape: tuple[int, ...] = ()
    attrs: dict[str, Any] = field(default_factory=dict)
    # The channel at each point.
    channels: dict[tuple[int, ...], str] = field(default_factory=dict)


@dataclass
class Layout:
    """Where channels lie in a Dataset."""

    time: Hashable = "time"
    variables: dict[Hashable, Series] = field(default_factory=dict)
    # Whatever does not vary with time, and the global attributes.
    constants: Any = None


class Unstacked:
    """A Dataset with a column for each station and variable, named `station.variable`."""

    def __init__(self, data: Any) -> None:
        import xarray as xr

        if isinstance(data, xr.DataArray):
            data = data.to_dataset(name="value" if data.name is None else data.name)
        # Times with a zone are decoded already, and xarray cannot do it again.
        zoned = {name: each for name, each in data.coords.items() if hasattr(each.dtype, "tz")}
        dataset = xr.decode_cf(data.drop_vars(zoned), decode_timedelta=False).assign_coords(zoned)
        if any({"sample_dimension", "instance_dimension"} & set(each.attrs) for each in dataset.variables.values()):
            raise ValueError("the Dataset is a ragged array. Give it a dimension of stations and one of times")
        along, clock = _clock(dataset)
        self.columns = {} if clock is None else _times(dataset[clock])
        self.layout = Layout(along if clock is None else clock, constants=dataset.drop_dims([along]).compute())
        self.units: Units = {}
        # Rows of a table of channels.
        self.declarations: list[dict[str, Any]] = []
        places = _places(self.layout.constants)
        for name, variable in _measured(dataset, along, clock):
            self._add(name, variable.transpose(..., along), places)

    def _add(self, name: Hashable, variable: Any, places: dict[str, Any]) -> None:
        series = Series(variable.dims[:-1], variable.shape[:-1], dict(variable.attrs))
        labels = [
            _labels(self.layout.constants, dim, size) for dim, size in zip(series.dims, series.shape, strict=True)
        ]
        values, limits, unit = variable.values, _limits(variable), str(variable.attrs.get("units", "")).strip()
        for point in np.ndindex(series.shape):
            station = "_".join(names[at] for names, at in zip(labels, point, strict=True))
            channel = series.channels[point] = f"{station}.{name}" if station else str(name)
            if channel in self.columns:
                raise ValueError(f"two series of the Dataset would both be called {channel!r}. Rename one")
            self.columns[channel] = values[point]
            self.units |= {channel: unit} if unit else {}
            place = _place(places, dict(zip(series.dims, point, strict=True)))
            if place or limits:
                self.declarations.append({"channel": channel, "limits": limits, "place": place})
        self.layout.variables[name] = series


def _clock(dataset: Any) -> tuple[Hashable, Hashable | None]:
    """The dimension along which time runs, and the variable with the times if there is one."""
    lines = {name: each for name, each in dataset.variables.items() if each.ndim == 1}
    clocks = [name for name, each in lines.items() if each.dtype.kind in "Mm" or str(name).lower() in CLOCKS]
    # A station may have a date too, such as that of its installation.
    clock = max(clocks, key=lambda name: (name in dataset.dims, str(name).lower() == "time"), default=None)
    if clock is None:
        dims = [dim for dim in dataset.dims if len(dataset.dims) == 1 or str(dim).lower() == "time"]
        if not dims or any(each.dtype.kind == "M" and each.ndim > 1 for each in dataset.variables.values()):
            raise ValueError(f"none of the dimensions {list(dataset.dims)} has times. Give all stations one `time`")
        return dims[0], None
    return lines[clock].dims[0], clock


def _times(clock: Any) -> dict[str, Any]:
    """The column of times, under a name that gives their unit if they are counted."""
    if hasattr(clock.dtype, "tz"):
        return {"time": clock.to_index().to_series()}
    times = clock.values
    if times.size and type(times[0]).__module__.startswith("cftime"):
        raise ValueError('the times are of a model\'s calendar. Use convert_calendar("standard", use_cftime=False)')
    if times.dtype.kind in "iuf" and (unit := clock.attrs.get("units")):
        return {f"time ({unit})": times}
    return {"time (s)" if times.dtype.kind == "m" else "time": times}


def _measured(dataset: Any, along: Hashable, clock: Hashable | None) -> Iterator[tuple[Hashable, Any]]:
    """The variables along time that do not describe another, and any coordinate that says whose row each is."""
    said = (each.attrs.get("ancillary_variables", "") for each in dataset.variables.values())
    ancillary = {name for names in said for name in str(names).split()}
    are_stacked = clock is not None and not dataset[clock].to_index().is_unique
    left_out = []
    for name, variable in dataset.variables.items():
        if along not in variable.dims or name in (along, clock) or variable.dtype.kind == "M":
            continue
        if name in ancillary:
            left_out.append(str(name))
        elif name in dataset.data_vars or (are_stacked and variable.dtype.kind != "f"):
            yield name, variable
    if left_out:
        warnings.warn(f"Left out the ancillary variables, and any flags in them: {', '.join(left_out)}", stacklevel=2)


def _labels(constants: Any, dim: Hashable, size: int) -> list[str]:
    """The names of the points of a dimension, or else their positions."""
    along = {name: each for name, each in constants.variables.items() if each.dims == (dim,)}
    identifiers = [name for name, each in along.items() if each.attrs.get("cf_role") == "timeseries_id"]
    for name in [*identifiers, *({dim} & set(along))]:
        labels = [(label.decode() if isinstance(label, bytes) else str(label)).strip() for label in along[name].values]
        if len(set(labels) - {""}) == size:
            return labels
    return [f"{dim}{at}" for at in range(size)]


def _limits(variable: Any) -> dict[str, float]:
    """The valid range, which a packed variable gives in its packed numbers."""
    attrs, encoding = variable.attrs, variable.encoding
    ends = np.ravel(attrs["valid_range"]) if "valid_range" in attrs else [attrs.get(name) for name in RANGE[1:]]
    stored, scale = np.dtype(encoding.get("dtype", variable.dtype)), encoding.get("scale_factor", 1)
    limits = {}
    for side, end in zip(("min", "max"), ends, strict=False):
        if end is None or variable.dtype.kind not in "iuf":
            continue
        end = np.ravel(end)[:1]
        # The same arithmetic as the readings had, so that one on the limit stays on it.
        value = end.astype(variable.dtype if variable.dtype.kind == "f" else float)
        # A fraction cannot be one of the packed integers.
        if end.dtype.kind != "f" or stored.kind == "f":
            value *= scale
            value += encoding.get("add_offset", 0)
            side = side if scale > 0 else {"min": "max", "max": "min"}[side]
        limits[side] = _number(value[0])
    # A range that is upside down says nothing.
    is_sound = not limits.get("min", -math.inf) > limits.get("max", math.inf)
    return {side: limit for side, limit in limits.items() if is_sound and math.isfinite(limit)}


def _number(value: Any) -> float:
    """As it is written, so that a `float32` of 21.3 stays 21.3."""
    return float(str(value))


def _places(constants: Any) -> dict[str, Any]:
    """The variable for each coordinate of a place."""
    found: dict[str, Any] = {}
    for name, variable in constants.variables.items():
        unit = str(variable.attrs.get("units", "")).lower()
        clues = {str(variable.attrs.get("standard_name", name)).lower(), unit}
        for part, known in PLACE.items():
            is_in_unit = part != "elevation" or unit in ("", *METRES)
            if clues & set(known.split()) and is_in_unit and variable.dtype.kind in "iuf":
                found.setdefault(part, variable)
    return found


def _place(places: dict[str, Any], point: dict[Hashable, int]) -> dict[str, float] | None:
    known = {part: each for part, each in places.items() if set(each.dims) <= set(point)}
    place = {part: _number(each.values[tuple(map(point.get, each.dims))]) for part, each in known.items()}
    place = {part: value for part, value in place.items() if math.isfinite(value)}
    is_on_earth = abs(place.get("latitude", math.inf)) <= 90 and abs(place.get("longitude", math.inf)) <= 360
    return place if is_on_earth else None
