"""`run`, `read` and `calibrate`, against the command line. All the data is simulated."""

import json
import re
import runpy
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pandas.testing import assert_frame_equal

import sensemble
from sensemble import _options

ROOT = Path(__file__).parents[2]


def written(path, times=("time",), **how):
    table = pd.read_csv(path, **how)
    return table.assign(**{name: pd.to_datetime(table[name]) for name in times})


def assert_as_written(results, out):
    for name in ["cleaned", "flags", "predictions"]:
        ours = getattr(results, name).reset_index(drop=name == "predictions")
        assert_frame_equal(ours, written(out / f"{name}.csv"), check_dtype=False, check_exact=True)


def test_the_readmes_example_equals_the_command_line(demo, tmp_path, monkeypatch):
    (tmp_path / "sensemble-out").symlink_to(demo)
    monkeypatch.chdir(tmp_path)
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text("utf-8"), re.DOTALL)[1]
    Path("example.py").write_text(example, "utf-8")
    results = runpy.run_path("example.py")["results"]
    assert_as_written(results, demo)
    episodes = written(demo / "episodes.csv", ["start", "end", "detected"])
    assert_frame_equal(results.episodes, episodes, check_dtype=False)
    assert results.summary["groups"] == json.loads((demo / "summary.json").read_text("utf-8"))["groups"]
    assert len(results.groups) == sum(len(group["members"]) for group in results.summary["groups"])


@pytest.mark.parametrize("zone", [None, "Asia/Kolkata", "Europe/Paris"])
def test_a_frame_equals_its_file_and_keeps_its_zone(command, stations, zone, tmp_path):
    frame = stations.tz_localize("UTC").tz_convert(zone) if zone else stations
    frame.to_csv(tmp_path / "in.csv")
    # A file's stamps give only their offsets, where a frame names its zone.
    options = ["--target=c", "--label-delay=2h"] + [f"--time-zone={zone}"] * bool(zone)
    command("run", tmp_path / "in.csv", *options, "--out", tmp_path / "out")
    results = sensemble.run(frame, target="c", label_delay=timedelta(hours=2))
    assert results.cleaned.index.equals(frame.index) and str(results.predictions.time.dt.tz) == str(zone)
    assert results.summary["start"] == json.loads((tmp_path / "out/summary.json").read_text())["start"]
    np.testing.assert_array_equal(results.cleaned, written(tmp_path / "out/cleaned.csv", index_col=0, times=[]))
    np.testing.assert_array_equal(results.predictions.high, written(tmp_path / "out/predictions.csv", []).high)


def test_each_library_is_answered_in_kind(stations):
    frame = stations.tz_localize("UTC").tz_convert("Europe/Paris")
    expected = sensemble.run(frame).cleaned
    polars = pl.from_pandas(frame.reset_index())
    results = sensemble.run(polars)
    assert results.cleaned.schema == polars.schema and results.cleaned["time"].equals(polars["time"])
    assert isinstance(results.episodes, pl.DataFrame) and results.predictions is None
    np.testing.assert_array_equal(results.cleaned.drop("time"), expected)
    for same in [
        frame.reset_index(),
        frame.reset_index().convert_dtypes(dtype_backend="pyarrow"),
        frame.astype(object),
    ]:
        assert_frame_equal(sensemble.run(same).cleaned, expected)

    bare = sensemble.run(np.column_stack([stations, np.arange(len(stations))]))
    assert bare.cleaned.shape == bare.flags.shape == (len(stations), 4) and not np.isnan(bare.cleaned[300:]).any()
    columns = sensemble.run({"time": stations.index.to_numpy(), **stations.to_dict("list")}).cleaned
    assert columns.dtype.names == ("time", "a", "b", "c")
    np.testing.assert_array_equal(columns["b"], sensemble.run(stations).cleaned.b)


def test_frames_go_through_the_reader(stations, tmp_path):
    long = stations.stack().rename_axis(["time", "sensor"]).rename("value").reset_index()
    np.testing.assert_array_equal(sensemble.read(long), stations)
    sources = {"roof": stations[["a"]], "yard": stations[["b"]].set_axis(["a"], axis=1).fillna(-9999)}
    assert_frame_equal(
        sensemble.read(sources), stations[["a", "b"]].set_axis(["roof.a", "yard.a"], axis=1), check_freq=False
    )
    stations.to_csv(tmp_path / "in.csv")
    hourly = sensemble.read([tmp_path / "in.csv"], step="2h", time_zone="Asia/Tokyo", frames="polars")
    assert len(hourly) == len(stations) // 2 and hourly["time"].dtype.time_zone == "Asia/Tokyo"
    assert sensemble.inspect(stations)["channels"][1]["count"] == stations.b.count()


def test_results_line_up_with_whatever_was_given(stations, tmp_path):
    for index in [pd.RangeIndex(100, 820), [f"row {number}" for number in range(720)]]:
        assert sensemble.run(stations.set_axis(index)).flags.index.tolist() == list(index)
    stations[:300].to_csv(tmp_path / "part1.csv")
    stations[300:].to_csv(tmp_path / "part2.csv")
    series = {name: column.dropna() for name, column in stations.items()}
    for same in [
        series,
        stations.reset_index().to_dict("records"),
        stations.set_axis(stations.index.astype(str)),
        tmp_path / "part*.csv",
    ]:
        assert_frame_equal(sensemble.read(same), stations, check_freq=False)


def test_empty_rows_and_columns_keep_their_places(stations):
    rows = np.pad(stations.to_numpy(), [(3, 2), (1, 0)], constant_values=np.nan)
    np.testing.assert_array_equal(sensemble.run(rows).flags == 9, np.isnan(rows))
    frame = pd.DataFrame(rows[:, 1:], np.arange(len(rows)) * 7, ["a", "b", "c"])
    assert sensemble.run(frame).flags.index.equals(frame.index)


@pytest.mark.parametrize("single", ["float32", "Float32", "float[pyarrow]"])
def test_single_precision_reads_as_it_is_written(stations, single):
    frame = stations.fillna(-999.9).astype(single)
    for same in [frame, pl.from_pandas(frame.reset_index())]:
        assert_frame_equal(sensemble.read(same, frames="pandas"), stations, check_freq=False, check_exact=True)


def test_cells_that_cannot_be_read_are_warned_of(stations):
    frame = stations.astype(str)
    frame.iloc[5, 0] = "<0.1"
    for job in [sensemble.read, sensemble.run]:
        with pytest.warns(UserWarning, match="1 cell beyond a limit.*<0.1"):
            job(frame)


def test_a_calibration_follows_its_line_beyond_its_range_and_says_so(stations):
    frame = pd.DataFrame({"agency": 20 + stations.a, "cheap": 50 + 2 * stations.c})
    with pytest.warns(UserWarning, match="100% of cheap lies well outside"):
        high = sensemble.calibrate(frame, "agency", sensor="cheap").apply(frame[["cheap"]] + 100)
    np.testing.assert_allclose(high["cheap.committee"], frame.agency + 50, atol=1)


def test_classes_come_back_as_text(stations):
    said = sensemble.run(stations.assign(mode=np.where(stations.a > 0, "up", "down")), target="mode").predictions
    assert pd.isna(said.prediction[0]) and (said.prediction == said.actual).mean() > 0.9


def test_a_state_is_shared_with_the_command_line(command, stations, tmp_path):
    whole, state = sensemble.run(stations, target="c", causal=True), tmp_path / "state"
    stations[:400].to_csv(tmp_path / "first.csv")
    command("run", tmp_path / "first.csv", "--target=c", "--causal", "--state", state, "--out", tmp_path / "out")
    rest = sensemble.run(stations, causal=True, state=state)
    assert_frame_equal(rest.predictions, whole.predictions[400:].reset_index(drop=True))
    with pytest.warns(UserWarning, match="already learned every step"):
        assert sensemble.run(stations, state=state).cleaned is None


def test_an_exception_in_progress_stops_the_job_and_changes_nothing(stations, tmp_path):
    def give_up(stage, done):
        if stage == "Writing":
            raise TimeoutError

    with pytest.raises(TimeoutError):
        sensemble.run(stations, state=tmp_path / "state", out=tmp_path / "out", progress=give_up)
    assert list(tmp_path.iterdir()) == []


def test_a_calibration_is_shared_with_the_command_line(command, stations, tmp_path):
    frame = pd.DataFrame({"agency": 20 + stations.a, "cheap": 50 + 2 * stations.c})
    fitted = sensemble.calibrate(frame[:500], "agency", sensor="cheap")
    assert "corrected =" in repr(fitted) and "iframe" in fitted._repr_html_() and len(fitted.calibrated) == 500
    fitted.save(tmp_path / "state")
    later = sensemble.Calibration.load(tmp_path / "state").apply(frame[["cheap"]][500:])
    assert (later["cheap.equation"] - frame.agency).abs().mean() < 0.2
    frame[["cheap"]][500:].to_csv(tmp_path / "later.csv")
    command("calibrate", tmp_path / "later.csv", "--state", tmp_path / "state", "--out", tmp_path / "out")
    assert_frame_equal(later.reset_index(), written(tmp_path / "out/calibrated.csv"), check_dtype=False)


@pytest.mark.parametrize(
    ("misuse", "error", "message"),
    [
        (lambda frame: sensemble.run("nowhere.csv"), FileNotFoundError, "nowhere.csv"),
        (lambda frame: sensemble.run(frame, target="cc"), ValueError, "cc"),
        (lambda frame: sensemble.run(frame, targets="c"), TypeError, "no option 'targets'"),
        (lambda frame: sensemble.run(frame, target="c", label_delay="soon"), ValueError, "such as 90min"),
        (lambda frame: sensemble.run(frame[:0]), ValueError, "frame"),
        (lambda frame: sensemble.run(frame, frames="excel"), ValueError, "pandas, polars or numpy"),
        (lambda frame: sensemble.run({"a": [1, 2], "b": [1]}), ValueError, "'b' has 1 rows"),
        (lambda frame: sensemble.run(42), TypeError, "no table"),
        (lambda frame: sensemble.run([]), ValueError, "no file to read"),
    ],
)
def test_misuse_is_named(stations, misuse, error, message):
    with pytest.raises(error, match=message):
        misuse(stations)


@pytest.mark.parametrize(("job", "options"), [("run", _options.Running), ("calibrate", _options.Calibrating)])
def test_every_option_of_the_command_line_is_a_keyword(command, job, options):
    typed = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", command(job, "-h").stdout.decode(), re.MULTILINE))
    elsewhere = {"out", "format", "config", "help"} | ({"reference", "state"} if job == "calibrate" else set())
    assert {name.replace("_", "-") for name in options.__annotations__} == typed - elsewhere


def test_the_report_shows_in_a_notebook(browser, stations):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.set_content(sensemble.run(stations.rename(columns={"a": '"></iframe><b>a'}))._repr_html_())
    page.frame_locator("iframe").locator("canvas").first.wait_for()
    assert problems == [] and page.locator("b").count() == 0
