"""Datasets in, and CF Datasets out. All the data is simulated."""

import gzip
import json
import subprocess

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import sensemble
from sensemble import _cf

NAMES = ["north", "süd", "2019.1"]
CHANNELS = [f"{name}.temp" for name in NAMES]


@pytest.fixture
def dataset(stations):
    """With a marked gap at the second station, and one reading out of range at the first."""
    temp = 15 + 3 * stations.fillna(np.inf).to_numpy().T
    temp[np.isinf(temp)], temp[0, 500] = 77, 41
    attrs = {"units": "degC", "standard_name": "air_temperature", "_FillValue": 77.0, "valid_max": 40.0}
    return xr.Dataset(
        {"temp": (("site", "time"), temp, attrs)},
        {
            "time": stations.index,
            "name": ("site", NAMES, {"cf_role": "timeseries_id", "long_name": "name"}),
            "y": ("site", np.float32([48.1, 48.2, 48.3]), {"units": "degrees_north", "standard_name": "latitude"}),
            "lon": ("site", [-3.1, -3.2, -3.3], {"units": "degrees_east", "standard_name": "longitude"}),
            "alt": ("site", [10, np.nan, 30], {"units": "m", "standard_name": "surface_altitude"}),
        },
        {"history": "made up", "institution": "none", "featureType": "timeSeries"},
    )


def stored(dataset, folder):
    dataset.to_netcdf(folder / "data.nc", engine="scipy")
    return xr.load_dataset(folder / "data.nc", engine="scipy")


@pytest.mark.parametrize("form", ["made", "stored", "array", "transposed"])
def test_a_datasets_attributes_are_used(dataset, form, tmp_path):
    data = {
        "made": dataset,
        "stored": stored(dataset, tmp_path),
        "array": dataset.temp,
        "transposed": dataset.transpose(),
    }
    results = sensemble.run(data[form])
    assert results.units == dict.fromkeys(CHANNELS, "degC")
    assert results.flags.iloc[350:360, 1].tolist() == [9] * 10 and results.cleaned.max().max() < 40
    assert results.estimates.query("channel == 'north.temp'").reading.tolist() == [41]
    places = [tuple(channel["place"].values()) for channel in results.summary["channels"]]
    assert places == [(48.1, -3.1, 10), (48.2, -3.2, None), (48.3, -3.3, 30)]


@pytest.mark.parametrize(("scale", "valid"), [(0.1, np.int16([0, 213])), (-0.1, np.int16([-213, 0])), (0.1, [0, 21.3])])
def test_a_packed_range_is_unpacked(dataset, scale, valid):
    packed = np.int16(np.minimum(dataset.temp[0].values, 21.3).round(1) / abs(scale) + 0.5) * np.int16(np.sign(scale))
    attrs = {"scale_factor": np.float32(scale), "valid_range": valid}
    table = sensemble.inspect_channels(xr.DataArray(packed, {"time": dataset.time}, attrs=attrs))
    assert table["min"][0] == 0 and table["max"][0] == pytest.approx(21.3)
    assert isinstance(valid, list) or table.highest[0] == table["max"][0]


def test_the_users_table_overrules_a_dataset_and_a_state_keeps_both(dataset, tmp_path):
    state, channels = tmp_path / "state", [{"channel": "north.temp", "max": 50}, {"channel": "süd.temp", "min": 12}]
    sensemble.run(dataset.isel(time=slice(300)), state=state, channels=channels)
    later = dataset.isel(time=slice(300, None))
    later.temp.attrs["valid_max"] = 18.0
    results = sensemble.run(later, state=state, replace="none")
    north, south, third = (results.cleaned[channel] for channel in CHANNELS)
    is_failed = results.flags == 4
    assert set(is_failed["süd.temp"][south < 12]) == set(is_failed["2019.1.temp"][third > 18]) == {True}
    assert not is_failed["north.temp"][north.between(18, 20)].any()


def test_zones_long_tables_and_long_numbers_are_understood(dataset, stations, tmp_path):
    zoned = dataset.assign_coords(time=stations.index.tz_localize("UTC").tz_convert("Europe/Paris"))
    assert sensemble.read(zoned).index.equals(zoned.indexes["time"])
    numbered = dataset.drop_vars("name").rename(site="station").assign_coords(station=[7, 8, 2**40])
    long = numbered.stack(obs=["station", "time"]).reset_index("obs")
    assert sensemble.read(long).equals(sensemble.read(numbered))
    assert stored(sensemble.run(numbered).to_xarray(), tmp_path).station.values.tolist() == [7, 8, 2**40]


def test_an_engine_takes_a_dataset(dataset):
    steps = sensemble.Engine("1h").advance(dataset)
    assert steps.cleaned.attrs["units"] == dict.fromkeys(CHANNELS, "degC")
    assert steps.flags.iloc[500, 0] == 4 and steps.flags.iloc[350, 1] == 9


def test_datasets_may_be_sources(dataset):
    table = sensemble.inspect_channels({"one": dataset.isel(site=0), "other": dataset.isel(site=2)})
    assert table[["channel", "max", "latitude"]].values.tolist() == [["one.temp", 40, 48.1], ["other.temp", 40, 48.3]]


def test_results_keep_the_datasets_layout_through_netcdf(dataset, tmp_path):
    results = sensemble.run(dataset, seed=7)
    ours = results.to_xarray()
    back = stored(ours, tmp_path)
    xr.testing.assert_identical(back, ours)
    assert back.temp.dims == ("site", "time") and back.name.values.tolist() == NAMES
    assert back.temp.attrs["standard_name"] == "air_temperature" and back.temp.units == back.temp_low.units == "degC"
    assert set(back.temp.ancillary_variables.split()) == set(back.data_vars) - {"temp"}
    np.testing.assert_array_equal(back.temp.T, results.cleaned)
    np.testing.assert_array_equal(back.temp_qc.T, results.flags)
    np.testing.assert_array_equal(back.temp_reading, dataset.temp.where(dataset.temp != 77))
    meanings = dict(zip(back.temp_qc.flag_values, back.temp_qc.flag_meanings.split(), strict=True))
    assert meanings == {1: "pass", 2: "not_evaluated", 3: "suspect", 4: "fail", 9: "missing"}
    assert back.temp_qc.flag_values.dtype == back.temp_qc.dtype
    methods = np.array(back.temp_method.flag_meanings.split())[back.temp_method]
    assert (methods[0, 0], methods[0, 500], methods[1, 350]) == ("as_read", "replaced", "filled")
    is_within = (back.temp_low <= back.temp) & (back.temp <= back.temp_high)
    np.testing.assert_array_equal(is_within, methods != "as_read")
    earlier, line = back.history.split("\n")
    assert earlier == "made up" and f"sensemble {sensemble.__version__} run" in line and back.institution == "none"
    assert json.loads(line.split(" run ")[1]).items() >= {"seed": 7, "replace": "failed", "fill": "skilful"}.items()
    with pytest.warns(UserWarning, match="ancillary variables.*temp_qc"):
        np.testing.assert_array_equal(sensemble.read(back), results.cleaned)


def test_tables_of_stations_become_time_series(stations, tmp_path):
    frame = stations.tz_localize("UTC").tz_convert("Europe/Paris")
    sources = {
        name: pd.DataFrame({"PM2.5 (µg/m³)": 30 + 5 * frame[name], "RH (%)": 60 - frame[name]}) for name in frame
    }
    del sources["a"]["RH (%)"]
    places = [{"channel": f"{name}.*", "latitude": 50 + at, "longitude": 4} for at, name in enumerate(frame)]
    results = sensemble.run(sources, channels=places)
    assert results.to_xarray().sel(station_name="b").latitude == 51
    back = stored(results.to_xarray(), tmp_path)
    assert (back.featureType, back.Conventions, back.station_name.cf_role) == ("timeSeries", "CF-1.8", "timeseries_id")
    assert back.PM2_5.standard_name == "mass_concentration_of_pm2p5_ambient_aerosol_particles_in_air"
    assert (back.PM2_5.units, back.RH.units, back.RH.standard_name) == ("ug m-3", "percent", "relative_humidity")
    assert back.RH[0].isnull().all() and (back.RH_qc[0] == 9).all()
    np.testing.assert_array_equal(back.RH[2], results.cleaned["c.RH (%)"])
    np.testing.assert_array_equal(back.time, stations.index)


@pytest.mark.parametrize("axis", ["rows", "elapsed", "milliseconds"])
def test_any_names_and_times_can_be_stored(stations, axis, tmp_path):
    names = ["a", "A", "a_low", "温度", "1/x", "level (cubits)"]
    frame = pd.DataFrame({name: stations.a.to_numpy() + at for at, name in enumerate(names)})
    frame["state"] = np.where(frame.a > 0, "früh", "late")
    elapsed = pd.to_timedelta(frame.index * 100, "ms")
    frame.index = {"rows": frame.index, "elapsed": elapsed, "milliseconds": stations.index[9] + elapsed}[axis]
    channels = [{"channel": "level (cubits)", "unit": "cubits"}]
    ours = sensemble.run(frame, keep="state", channels=channels).to_xarray()
    back = stored(ours, tmp_path)
    xr.testing.assert_identical(back, ours)
    main = {name: each.long_name for name, each in back.items() if "ancillary_variables" in each.attrs}
    assert main == dict(zip(["a", "A_2", "a_low_2", "channel", "channel_1_x", "level", "state"], frame, strict=True))
    assert back.level.original_units == "cubits" and "units" not in back.level.attrs
    assert back.state.values.tolist() == frame.state.tolist()


@pytest.mark.parametrize(
    ("name", "quantity", "written", "unit", "standard"),
    [
        ("AirTemp", "Temperature", "℃", "degC", "air_temperature"),
        ("soil temp", "Temperature", "F", "degF", "soil_temperature"),
        ("temp", "Temperature", "Deg C", "degC", None),
        ("charge", None, "C", None, None),
        ("soil humidity", "Humidity", "%", "percent", None),
        ("NO2", "NitrogenDioxide", "ppb", "ppb", "mole_fraction_of_nitrogen_dioxide_in_air"),
        ("NO2", "NitrogenDioxide", "mV", "mV", None),
        ("wind speed", "WindSpeed", "kt", "knot", "wind_speed"),
        ("pressure", "Pressure", "mb", "hPa", None),
        ("par", None, "µmol/m^2/s", "umol m-2 s-1", None),
        ("conductivity", "Conductivity", "µS/cm", "uS cm-1", None),
        ("flux", None, "W m-2", "W m-2", None),
    ],
)
def test_cf_terms_are_given_only_where_certain(name, quantity, written, unit, standard):
    assert _cf.udunits(written, quantity) == unit
    assert _cf.standard_name(name, {"kind": "level", "quantity": quantity}, unit) == standard


def test_layouts_that_would_mix_stations_are_refused(dataset):
    with pytest.raises(ValueError, match="ragged"):
        sensemble.run(dataset.assign(row_size=("site", [1, 2, 3], {"sample_dimension": "time"})))
    with pytest.raises(ValueError, match="has times"):
        sensemble.run(dataset.drop_vars("time").rename_dims(time="obs"))


def test_the_command_refuses_netcdf_and_names_the_way(command, dataset, tmp_path):
    stored(dataset, tmp_path)
    (tmp_path / "packed.csv").write_bytes(gzip.compress((tmp_path / "data.nc").read_bytes()))
    for name in ("data.nc", "packed.csv"):
        with pytest.raises(subprocess.CalledProcessError) as refused:
            command("run", tmp_path / name, "--out", tmp_path / "out")
        assert b"this is NetCDF" in refused.value.stderr and b"xarray.open_dataset" in refused.value.stderr
