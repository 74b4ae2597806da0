"""The table of channels, notes, `replace` and `fill`, and units. All the data is simulated."""

import copy
import pickle
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

import sensemble

CHANNELS = pd.DataFrame({"channel": ["a", "c"], "unit": ["°C", None], "max": [1.5, None], "alias": [None, "roof"]})
NOTE = {"channel": "b", "start": date(2025, 3, 30), "end": date(2025, 3, 30), "action": "remove", "comment": 'a,"b"\n'}


def test_paths_and_frames_give_what_the_command_does(command, stations, tmp_path):
    stations.to_csv(tmp_path / "in.csv")
    CHANNELS.to_csv(channels := tmp_path / "channels.csv", index=False)
    pd.DataFrame([NOTE]).to_csv(notes := tmp_path / "notes.csv", index=False)
    options = ["--channels", channels, "--notes", notes, "--replace=suspect", "--format=parquet"]
    command("run", tmp_path / "in.csv", *options, "--out", tmp_path / "out")
    expected = pd.read_parquet(tmp_path / "out/estimates.parquet")
    for given in [
        {"channels": channels, "notes": str(notes)},
        {"channels": CHANNELS.set_index("channel"), "notes": pd.DataFrame([NOTE])},
        {"channels": pl.from_pandas(CHANNELS), "notes": pl.DataFrame([NOTE])},
        {"channels": CHANNELS.to_dict("list"), "notes": [NOTE]},
    ]:
        results = sensemble.run(stations, replace="suspect", **given)
        assert_frame_equal(results.estimates, expected, check_dtype=False)
        assert list(results.cleaned) == ["a", "b", "roof"] and results.cleaned.a.max() <= 1.5 < stations.a.max()
        assert results.flags.b.loc["2025-03-30"].tolist() == [4] * 24


def test_a_note_keeps_its_zone_and_may_count_rows(stations):
    frame = stations.tz_localize("UTC")
    start = frame.index[100].tz_convert("Asia/Kolkata")
    notes = pd.DataFrame(
        {"channel": "a", "start": [start, frame.index[-2]], "end": [start, pd.NaT], "action": "remove"}
    )
    assert np.flatnonzero(sensemble.run(frame, notes=notes).flags.a == 4).tolist() == [100, 718, 719]
    rows = sensemble.run(stations.to_numpy(), notes=[{"channel": "x0", "start": 5, "end": 6.0, "action": "remove"}])
    assert np.flatnonzero(rows.flags[:, 0] == 4).tolist() == [5, 6]
    assert sensemble.run(stations, notes=notes[:0]).summary["reviews"] == []


def test_with_neither_replacing_nor_filling_the_readings_come_back(stations):
    results = sensemble.run(stations, notes=[NOTE], replace="none", fill="none")
    assert_frame_equal(results.cleaned, stations, check_freq=False)
    assert results.estimates.empty


def test_the_inferred_channels_are_the_commands_and_can_be_edited(stations, tmp_path):
    frame = stations.rename(columns={"a": "temp (°C)"})
    table = sensemble.inspect_channels(frame)
    sensemble.inspect(frame, write_channels=tmp_path / "channels.csv")
    assert table.to_csv(index=False) == pd.read_csv(tmp_path / "channels.csv").to_csv(index=False)
    assert table.unit[0] == "°C" and table.highest.tolist() == frame.max().tolist()
    table.loc[1, ["alias", "unit"]] = "mast", "K"
    assert sensemble.read(frame, channels=table).attrs == {"units": {"temp (°C)": "°C", "mast": "K"}}
    assert sensemble.inspect(frame, channels=table)["channels"][1]["name"] == "mast"


@pytest.mark.parametrize("revive", ["pickle", "copy", "file"])
def test_an_engine_keeps_its_review(stations, revive, tmp_path):
    options = {"channels": CHANNELS, "notes": [NOTE], "replace": "none", "fill": "none"}
    engine = sensemble.Engine("1h", **options)
    engine.advance(stations[:300])
    if revive == "file":
        engine.save(tmp_path / "state")
        engine = sensemble.Engine.load(tmp_path / "state", replace="none", fill="none")
    else:
        engine = copy.deepcopy(engine) if revive == "copy" else pickle.loads(pickle.dumps(engine))
    later = engine.advance(stations[300:])
    np.testing.assert_array_equal(later.cleaned, stations[300:])
    assert (later.flags.b.loc["2025-03-30"] == 4).all() and (later.flags.a[later.cleaned.a > 1.5] == 4).all()
    assert engine.channels == ["a", "b", "roof"] and later.cleaned.attrs == {"units": {"a": "°C"}}


def test_filling_all_leaves_no_gap_in_a_run_or_an_engine(stations):
    frame = stations[["a"]].copy()
    frame.iloc[300:650] = np.nan
    assert sensemble.Engine("1h").advance(frame).cleaned.a.isna().any()
    engine = sensemble.Engine("1h", fill="all")
    first = engine.advance(frame[:500]).cleaned
    second = pickle.loads(pickle.dumps(engine)).advance(frame[500:]).cleaned
    for cleaned in (sensemble.run(frame, fill="all").cleaned, second, first):
        assert cleaned.a.notna().all()


def test_a_running_engine_takes_more_notes_and_survives_bad_ones(stations):
    engine = sensemble.Engine("1h", fill="none")
    engine.advance(stations[:300])
    with pytest.raises(ValueError, match="2025-03"):
        engine.review(notes=[NOTE | {"start": 3, "end": 4}], fill="all")
    engine.review(notes=[NOTE])
    assert engine.advance(stations[300:]).cleaned.b.isna().sum() == 10 + 24


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"notes": [NOTE | {"action": "drop"}]}, ValueError, "^notes, line 2: `drop` is no action"),
        ({"channels": CHANNELS.drop(columns="channel")}, ValueError, "^channels: it has no column `channel`"),
        ({"channels": ["a", "b"]}, TypeError, "channels is no table"),
        ({"notes": NOTE}, TypeError, "list of dicts"),
        ({"notes": "nowhere.csv"}, FileNotFoundError, "nowhere.csv"),
        ({"fill": "some"}, ValueError, "skilful"),
        ({"fill": False}, ValueError, "skilful"),
        ({"replace": True}, ValueError, "failed"),
    ],
)
def test_misuse_is_named(stations, options, error, message):
    for call in (lambda: sensemble.run(stations, **options), lambda: sensemble.Engine("1h", **options)):
        with pytest.raises(error, match=message):
            call()


def test_units_go_in_and_come_out_with_frames(stations):
    stations.attrs["units"] = units = {"a": "µg/m³", "c": "ppb"}
    results = sensemble.run(stations, target="c")
    for frame in (results.cleaned, results.estimates, results.predictions, results.episodes, sensemble.read(stations)):
        assert frame.attrs == {"units": units}
    assert results.units == units == sensemble.Engine("1h").advance(stations).cleaned.attrs["units"]
    assert results.flags.attrs == {}
    calibrated = sensemble.calibrate(stations, "c", sensor="a").calibrated
    assert calibrated.attrs["units"] == units | {"a.equation": "ppb", "a.committee": "ppb"}
