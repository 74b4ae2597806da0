"""`Engine`, `Controller` and `EventNetwork`. All the data is simulated."""

import json
import pickle
import subprocess
import wave
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from released import eventually, free_port, server, serving

import sensemble


def test_the_engine_says_what_a_causal_run_does_by_frame_or_by_row(stations):
    frame = stations.tz_localize("UTC").tz_convert("Europe/Paris")
    frame.iloc[450:520, 0] += 9
    run, engine = sensemble.run(frame, target="c", causal=True), sensemble.Engine("1h", target="c")
    steps = engine.advance(frame)
    assert_frame_equal(steps.cleaned, run.cleaned)
    assert_frame_equal(steps.flags, run.flags)
    assert_frame_equal(steps.predictions[20:], run.predictions[20:].drop(columns="actual"), check_exact=True)
    assert len(steps.episodes) > 0 and steps.episodes.start.tolist() == run.episodes.start.tolist()
    assert engine.groups() == run.summary["groups"]

    engine, said = sensemble.Engine("1h", target="c"), []
    for number, (time, row) in enumerate(frame.iterrows()):
        said.append(engine.push(row.dropna(), time + timedelta(seconds=number % 7)))
        engine = pickle.loads(pickle.dumps(engine)) if number == 300 else engine
    assert [step.time for step in said] == frame.index.tolist()
    np.testing.assert_array_equal([step.cleaned["b"] for step in said], steps.cleaned.b)
    np.testing.assert_array_equal([step.predictions["c"]["low"] for step in said], steps.predictions.low)
    assert [fault["start"] for step in said for fault in step.episodes] == steps.episodes.start.tolist()


@pytest.mark.parametrize("zone", [None, "Asia/Kolkata"])
def test_on_a_daily_step_the_afternoon_belongs_to_its_own_day(zone):
    days = pd.date_range("2025-01-06", periods=30, freq="D", unit="us", tz=zone, name="time")
    hours = pd.to_timedelta(np.where(np.arange(30) % 5 == 4, 15, 0), "h")
    frame = pd.DataFrame({"level": np.sin(np.arange(30)).round(3)}, (days + hours).as_unit("us"))
    run, engine = sensemble.run(frame, step="1d", causal=True), sensemble.Engine("1d")
    said = [engine.push(row, time) for time, row in frame.iterrows()]
    assert [step.time for step in said] == run.cleaned.index.tolist() == days.tolist()
    assert [step.cleaned["level"] for step in said] == run.cleaned.level.tolist() == frame.level.tolist()


def test_a_run_a_live_site_and_an_engine_give_the_same_rows(command, stations, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, port, heard = stations.tz_localize("UTC"), free_port(), Path("heard")
    frame.iloc[450:520, 0] += 9
    broker = f"mqtt://127.0.0.1:{port}"
    Path("broker.conf").write_text(f"listener {port} 127.0.0.1\nallow_anonymous true\nmax_queued_messages 0\n")
    with server("mosquitto -c broker.conf", port), heard.open("w") as log:
        listener = subprocess.Popen(f"mosquitto_sub -v -h 127.0.0.1 -p {port} -t sensemble/#".split(), stdout=log)
        try:
            with serving(f"--mqtt {broker} --target c", frame):
                eventually(lambda: "sensemble/status online" in heard.read_text())
                command("replay", "sent.csv", "--mqtt", broker)
            eventually(lambda: "sensemble/status offline" in heard.read_text())
        finally:
            listener.terminate()
            listener.wait()

    def published(topic):
        lines = (line.partition(" ") for line in heard.read_text().splitlines())
        return pd.DataFrame(json.loads(payload) for name, _, payload in lines if name == f"sensemble/{topic}")

    command("run", "sent.csv", "--causal", "--target=c", "--out=out")
    steps = sensemble.Engine("1h", target="c").advance(frame)
    for table, field in [("cleaned", "value"), ("flags", "flag")]:
        written = pd.read_csv(f"out/{table}.csv", index_col=0)
        np.testing.assert_array_equal(getattr(steps, table), written)
        np.testing.assert_array_equal(np.array([published(f"channels/{name}")[field] for name in "abc"]).T, written)
    # The rows hold a fill and a fault, and not only readings.
    assert (written.b == 9).any() and written.a.isin([3, 4]).any()
    written, columns = pd.read_csv("out/predictions.csv"), ["prediction", "low", "high"]
    np.testing.assert_array_equal(steps.predictions[columns], written[columns])
    np.testing.assert_array_equal(published("predictions/c")[columns], written[columns])


def test_the_engine_tells_of_the_upsets_that_a_run_does():
    readings = np.random.default_rng(0).normal(50, 1, (900, 2))
    readings[400:500] = readings[800:] = 0
    frame = pd.DataFrame(readings, pd.date_range("2024", periods=900, freq="min"), ["flow", "power"])
    run, engine = sensemble.run(frame), sensemble.Engine("1min")
    assert run.upsets.start.tolist() == frame.index[[400, 800]].tolist()
    assert_frame_equal(engine.advance(frame).upsets, run.upsets[:1], check_dtype=False)
    assert engine.open_upset()["channels"] == ["flow", "power"] and engine.open_upset()["end"] is None
    said = [engine.push({"flow": flow, "power": power}) for flow, power in readings[:50]]
    assert [upset["start"] for step in said for upset in step.upsets] == [frame.index[800]]


def test_the_command_line_goes_on_from_an_engine_with_classes(command, stations, tmp_path):
    frame = stations.assign(mode=np.where(stations.a > 0, "up", "down"))
    # The second part meets the classes in the other order.
    cut = 300 + (frame["mode"][300:] != frame["mode"].iloc[0]).argmax()
    engine = sensemble.Engine("1h", target="mode", task="classification")
    engine.advance(frame[:cut])
    engine.save(tmp_path / "state")
    expected = sensemble.Engine.load(tmp_path / "state").advance(frame[cut:]).predictions.prediction
    frame[cut:].to_csv(tmp_path / "rest.csv")
    command("run", tmp_path / "rest.csv", "--causal", "--state", tmp_path / "state", "--out", tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/predictions.csv").prediction.tolist() == expected.tolist()


def test_the_engine_takes_units_and_directions_from_names_as_a_run_does(stations):
    frame = stations.set_axis(["a (°C)", "b (°C)", "c (%)"], axis=1).assign(wind_dir=(20 * stations.b) % 360)
    run, engine = sensemble.run(frame, causal=True), sensemble.Engine("1h")
    assert_frame_equal(engine.advance(frame).cleaned, run.cleaned)
    assert engine.groups() == run.summary["groups"] and len(engine.groups()[0]["members"]) == 2


def test_an_engines_file_holds_its_zone_and_its_steps(stations, tmp_path):
    frame, engine = stations.tz_localize("UTC").tz_convert("Europe/Paris"), sensemble.Engine("2h")
    engine.advance(frame[1:400:2])
    engine.save(tmp_path / "state")
    loaded = sensemble.Engine.load(tmp_path / "state")
    assert loaded.last_time == frame.index[399] and str(loaded.last_time.tzinfo) == "Europe/Paris"
    with pytest.raises(ValueError, match="no zone"):
        loaded.push({"a": 1.0}, "2025-04-01T00:00")
    assert sensemble.run(frame[401:], state=tmp_path / "state").cleaned.index[:9].equals(frame.index[401:419:2])


def test_a_ticket_is_settled_only_by_its_own_model():
    rows = np.random.default_rng(0).normal(size=(100, 3))
    few, many = (sensemble.Classifier().fit(rows, (rows[:, 0] * scale).astype(int)) for scale in (0.6, 3))
    ticket = many.issue(rows[0])[1]
    with pytest.raises(ValueError, match="another model's"):
        few.settle(ticket, 0)
    many.settle(ticket, 0)
    with pytest.raises(ValueError, match="another model's"):
        sensemble.Controller(2).settle(sensemble.Controller(5).propose(), 1.0)


def test_late_labels_new_channels_and_misuse():
    engine = sensemble.Engine(target="lab")
    assert np.isnan(engine.push({"a": 1.0, "lab": None}).predictions["lab"]["prediction"])
    assert engine.late_label("lab", 0, 5.0) and not engine.late_label("lab", 0, 5.0)
    assert engine.push({"b": 2.0}).predictions["lab"]["prediction"] == 5.0
    for readings, time, message in [
        ({}, 1, "later step"),
        ({"door": "open"}, 2, "'door'"),
        ({}, "2025-01-01", "a step"),
    ]:
        with pytest.raises(ValueError, match=message):
            engine.push(readings, time)
    assert (engine.channels, engine.last_time) == (["a", "lab", "b"], 1)


def test_the_controller_learns_a_choice_and_a_setting(tmp_path):
    controller, rewards = sensemble.Controller(["heat", "cool"], [(0, 10)]), []

    def play(controller, rounds):
        for warmth in 4 * np.sin(0.37 * np.arange(rounds)):
            proposal = controller.propose({"warmth": warmth})
            rewards.append(-abs(warmth + proposal.settings[0] * (1 if proposal.choice == "heat" else -1)))
            controller.settle(proposal, rewards[-1])
        return rewards[-rounds:]

    assert np.mean(play(controller, 3000)[2000:]) > -1
    assert controller.expect({"warmth": 3}, "cool", [3]) > controller.expect({"warmth": 3}, "heat", [3])
    controller.save(tmp_path / "state")
    copies = [sensemble.Controller.load(tmp_path / "state"), pickle.loads(pickle.dumps(controller))]
    assert play(copies[0], 50) == play(copies[1], 50) == play(controller, 50)
    with pytest.raises(ValueError, match="within the bounds"):
        controller.observe({"warmth": 0}, 1.0, "heat", [11])


def hums(pitches, seed, nodes=3):
    noise = np.random.default_rng(seed).normal(size=(len(pitches), nodes, 2000))
    return np.sin(np.multiply.outer(pitches, np.arange(2000)))[:, None] + 0.2 * noise


def test_events_are_learned_from_arrays():
    network = sensemble.EventNetwork({node: (node, 0) for node in range(3)})
    assert network.learn(hums([0.2, 0.9] * 4, 0), ["idle", "loaded"] * 4, rate=1000)["new"] == 8
    loaded, idle = hums([0.9, 0.2], 1)
    found = pickle.loads(pickle.dumps(network)).classify({"x": loaded, "y": pd.DataFrame(idle.T)}, rate=1000)
    assert found[["event", "label", "voters"]].to_numpy().tolist() == [["x", "loaded", 3], ["y", "idle", 3]]
    assert network.classify([loaded], 1000, auction=1, frames="polars")["voters"].to_list() == [1]
    for recording, rate, message in [(loaded, None, "rate"), (loaded, -1, "rate"), (loaded.T, 1000, "for each node")]:
        with pytest.raises(ValueError, match=message):
            network.classify([recording], rate)


def test_the_command_line_classifies_a_file_by_what_arrays_taught(command, tmp_path):
    network = sensemble.EventNetwork()
    network.learn(hums([0.2, 0.9] * 4, 0)[:, 0] / 4, ["idle", "loaded"] * 4, rate=1000)
    network.save(tmp_path / "state")
    with wave.open(str(tmp_path / "today.wav"), "wb") as sound:
        sound.setparams((1, 2, 1000, 0, "NONE", ""))
        sound.writeframes((8000 * hums([0.9], 1)[0, 0]).astype("<i2").tobytes())
    (tmp_path / "catalog.csv").write_text("event,path\n0,today.wav\n")
    command("events", "classify", tmp_path / "catalog.csv", "--state", tmp_path / "state", "--out", tmp_path / "out")
    ours = sensemble.EventNetwork.load(tmp_path / "state").classify([tmp_path / "today.wav"])
    assert_frame_equal(
        ours,
        pd.read_csv(tmp_path / "out/events.csv", dtype={"event": str, "confidence": float, "novel": bool}),
        atol=1e-4,
    )
    assert ours.label[0] == "loaded"


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: sensemble.Controller(2.0), "whole number"),
        (lambda: sensemble.Controller(2, (0, 1)), "a pair of bounds for each"),
        (lambda: sensemble.EventNetwork().learn([np.zeros(99)], ["a"], rate="100Hz"), "samples a second"),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(misuse, message):
    with pytest.raises((TypeError, ValueError), match=message):
        misuse()
