"""Results as an xarray Dataset that follows the CF conventions, and that every format of NetCDF can hold."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from . import _cf
from ._dataset import RANGE, Layout, Series
from ._frames import Table

QARTOD = {1: "pass", 2: "not_evaluated", 3: "suspect", 4: "fail", 9: "missing"}
MISSING = 9
METHODS = ("as_read", "filled", "replaced", "removed", "calibrated")
PARTS = ("qc", "method", "reading", "low", "high")
# These would be untrue of the results, or name variables that they lack.
OUTDATED = (*RANGE, "actual_range", "ancillary_variables", "bounds")
PLACE = {
    "latitude": {"standard_name": "latitude", "units": "degrees_north"},
    "longitude": {"standard_name": "longitude", "units": "degrees_east"},
    "elevation": {"standard_name": "surface_altitude", "units": "m"},
}
# Of all pairs of a station and a variable, the share that must be channels. Any fewer, and the arrays are mostly empty.
LEAST_SHARE = 0.25

Channels = dict[str, dict[str, Any]]


def dataset(summary: Mapping[str, Any], tables: Mapping[str, Table], given: Layout | None) -> xr.Dataset:
    """In the layout that was `given`, if that holds any of the channels, and otherwise by station."""
    channels = {channel["name"]: channel for channel in summary["channels"]}
    layout = given if given and _held(given, channels) else _by_station(channels)
    cells = Cells(tables)
    # CF keeps the name `time` for dates.
    along = {"i": "row", "f": "elapsed"}.get(cells.times.dtype.kind, "time") if layout.time == "time" else layout.time
    result = layout.constants.copy().assign_coords({along: _time(along, cells.times)})
    taken = {str(name).lower() for name in [*result.variables, *result.dims]}
    variables: dict[Hashable, xr.Variable] = {}
    for title, series in _variables(layout, channels):
        channel = channels[next(iter(series.channels.values()))]
        name = _free(title if series.attrs and title.isidentifier() else _cf.identifier(title, channel["unit"]), taken)
        dims, arrays = (*series.dims, along), cells.of(series)
        attrs = _attributes(name, _described(title, channel, series.attrs), cells.methods)
        if not series.dims and not {"latitude", "lat"} & set(result.variables):
            attrs[""] |= {part: value for part, value in channel.get("place", {}).items() if value is not None}
        attrs[""]["ancillary_variables"] = " ".join(f"{name}_{part}" for part in arrays if part)
        for part, array in arrays.items():
            variables[f"{name}_{part}" if part else name] = xr.Variable(dims, array, attrs[part])
    result = result.assign(variables)
    for key, variable in result.variables.items():
        # The coordinate of a dimension may not have gaps, and classic NetCDF has no 64-bit integers.
        if key in result.dims:
            variable.encoding["_FillValue"] = None
        if variable.dtype.kind in "iu" and (variable.values != variable.values.astype(np.int32)).any():
            variable.encoding["dtype"] = "float64"
    result.attrs = _globals(summary, layout.constants.attrs)
    result.encoding = {}
    return result


class Cells:
    """The cleaned table, the flags and the estimates, by channel."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self.cleaned, self.flags, self.estimates = (dict(tables[name][1]) for name in ("cleaned", "flags", "estimates"))
        self.times = self.cleaned["time"]
        self.steps = pd.Index(self.times).get_indexer(self.estimates["time"])
        self.methods = list(dict.fromkeys([*METHODS, *pd.unique(self.estimates["method"])]))
        self.estimates["method"] = pd.Index(self.methods).get_indexer(self.estimates["method"])
        self.rows = pd.Series(self.steps).groupby(self.estimates["channel"]).indices

    def of(self, series: Series) -> dict[str, NDArray[Any]]:
        """The values under "", and each of the `PARTS` that they have."""
        shape = (*series.shape, len(self.times))
        is_text = any(self.cleaned[channel].dtype == object for channel in series.channels.values())
        arrays = {"": np.full(shape, None if is_text else np.nan), "qc": np.full(shape, MISSING, np.int8)}
        for point, channel in series.channels.items():
            arrays[""][point], arrays["qc"][point] = self.cleaned[channel], self.flags[channel]
        arrays["method"] = np.zeros(shape, np.int8)
        if is_text:
            arrays[""][pd.isna(arrays[""])] = ""
        else:
            arrays |= {"reading": arrays[""].copy(), "low": np.full(shape, np.nan), "high": np.full(shape, np.nan)}
        for point, channel in series.channels.items():
            rows = self.rows.get(channel, [])
            for part in arrays.keys() - {"", "qc"}:
                arrays[part][point][self.steps[rows]] = self.estimates[part][rows]
        return arrays


def _held(layout: Layout, channels: Channels) -> bool:
    return any(name in channels for series in layout.variables.values() for name in series.channels.values())


def _variables(layout: Layout, channels: Channels) -> Iterator[tuple[str, Series]]:
    """Those of the layout whose channels are in one unit, and then one for each other channel."""
    left = dict(channels)
    for name, series in layout.variables.items():
        present = {point: channel for point, channel in series.channels.items() if channel in channels}
        if len({(channels[each]["unit"], "classes" in channels[each]) for each in present.values()}) == 1:
            yield str(name), Series(series.dims, series.shape, series.attrs, present)
            for channel in present.values():
                del left[channel]
    yield from ((name, Series(channels={(): name})) for name in left)


def _by_station(channels: Channels) -> Layout:
    """The orthogonal representation of time series, if several sources measure something under one name."""
    columns: dict[str, dict[str, str]] = defaultdict(dict)
    for name, channel in channels.items():
        if channel["source"] and name.startswith(prefix := channel["source"] + "."):
            columns[name.removeprefix(prefix)][channel["source"]] = name
    stations = dict(zip(dict.fromkeys(source for sources in columns.values() for source in sources), count()))
    layout, placed = Layout(constants=xr.Dataset()), sum(map(len, columns.values()))
    if placed == len(columns) or placed < LEAST_SHARE * len(columns) * len(stations):
        return layout
    places: list[dict[str, Any]] = [{}] * len(stations)
    for column, sources in columns.items():
        points: dict[tuple[int, ...], str] = {(stations[source],): name for source, name in sources.items()}
        layout.variables[column] = Series(("station",), (len(stations),), channels=points)
        for (at,), name in points.items():
            places[at] = places[at] or channels[name].get("place", {})
    # A coordinate that is named after its dimension must be a number.
    coords = {"station_name": ("station", list(stations), {"long_name": "station", "cf_role": "timeseries_id"})}
    for part, attrs in PLACE.items():
        values = [place.get(part) for place in places]
        if any(value is not None for value in values):
            coords[part] = ("station", np.array(values, float), attrs)  # type: ignore[assignment]
    is_whole = all(places) and placed == len(channels)
    layout.constants = xr.Dataset(coords=coords, attrs={"featureType": "timeSeries"} if is_whole else {})
    layout.constants = layout.constants.set_xindex("station_name")
    return layout


def _time(dim: Hashable, times: NDArray[Any]) -> xr.Variable:
    if times.dtype.kind == "i":
        return xr.Variable(dim, times.astype(np.int32), {"long_name": "row"})
    if times.dtype.kind == "f":
        return xr.Variable(dim, times, {"long_name": "elapsed time", "units": "s"})
    attrs = {"standard_name": "time", "long_name": "time", "axis": "T"}
    # A double is exact for whole numbers.
    unit = "seconds" if (times == times.astype("datetime64[s]")).all() else "microseconds"
    since = f"{unit} since {times[0].astype('datetime64[D]')}"
    return xr.Variable(dim, times, attrs, {"units": since, "calendar": "proleptic_gregorian", "dtype": "float64"})


def _free(name: str, taken: set[str]) -> str:
    """Takes a name that, with its parts, differs from all others by more than case."""
    for candidate in (name if number == 1 else f"{name}_{number}" for number in count(1)):
        names = {candidate.lower(), *(f"{candidate.lower()}_{part}" for part in PARTS)}
        if taken.isdisjoint(names):
            break
    taken |= names
    return candidate


def _described(title: str, channel: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """What the input said of a variable comes before what is inferred."""
    attrs = {"long_name": title} | {name: value for name, value in given.items() if name not in OUTDATED}
    written = channel["unit"]
    unit = _cf.udunits(written, channel["quantity"]) if written else None
    if written and written != attrs.get("units"):
        attrs.pop("units", None)
    attrs |= {"units": unit} if unit else {}
    attrs |= {"original_units": written} if written and written != attrs.get("units") else {}
    if standard := _cf.standard_name(title, channel, unit):
        attrs.setdefault("standard_name", standard)
    # They must be of the variable's type, which is now a double.
    return attrs | ({"flag_values": np.asarray(attrs["flag_values"], float)} if "flag_values" in attrs else {})


def _attributes(name: str, own: dict[str, Any], methods: list[str]) -> dict[str, dict[str, Any]]:
    title, unit = own["long_name"], {"units": own["units"]} if "units" in own else {}
    return {
        "": own,
        "qc": {
            "long_name": f"{title}: QARTOD flag",
            "standard_name": "aggregate_quality_flag",
            "flag_values": np.array(list(QARTOD), np.int8),
            "flag_meanings": " ".join(QARTOD.values()),
            "comment": f"The verdict on the reading. {name}_method says where {name} holds another value.",
        },
        "method": {
            "long_name": f"{title}: origin of the value",
            "standard_name": "status_flag",
            "flag_values": np.arange(len(methods), dtype=np.int8),
            "flag_meanings": " ".join(methods),
        },
        "reading": {"long_name": f"{title}: as read", **unit},
        "low": {"long_name": f"{title}: lower end of an estimate's 90% interval", **unit},
        "high": {"long_name": f"{title}: upper end of an estimate's 90% interval", **unit},
    }


def _globals(summary: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    options = summary["options"] | {name: summary[name] for name in ("causal", "replace", "fill")}
    chosen = {name: value for name, value in options.items() if value not in (None, [])}
    line = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} sensemble {summary['version']} run {json.dumps(chosen)}"
    attrs = {"title": "Sensor readings, checked and completed by Sensemble", **given}
    others = str(given.get("Conventions", "")).replace(",", " ").split()
    if not any(name.startswith("CF-") for name in others):
        attrs["Conventions"] = " ".join(["CF-1.8", *others])
    attrs["history"] = "\n".join(filter(None, [str(given.get("history", "")), line]))
    return attrs | ({"sensemble_notes": json.dumps(summary["reviews"])} if summary["reviews"] else {})
