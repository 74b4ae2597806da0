"""A state file of each kind, which every later version has to open. All were learned from simulated data.

`python tests/python/test_states.py` writes the ones that are missing. One that a release wrote is never replaced.
"""

import lzma
import pickle
import tempfile
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sensemble

FOLDER = Path(__file__).parent / "states"


def plant(first, rows):
    """Two thermometers, one in °F, and a yield that follows them."""
    steps = np.arange(first, first + rows)
    heat = 20 + 5 * np.sin(steps / 7) + 2 * np.sin(steps / 3.1)
    noise = 0.02 * np.sin(steps * steps)
    times = pd.Timestamp("2025-01-01") + pd.to_timedelta(steps, "h")
    return pd.DataFrame({"c": heat + noise, "f": 1.8 * heat + 32 - noise, "y": 3 * heat}, times.rename("time"))


def hum(pitch, phase):
    return np.sin(pitch * np.arange(256) + phase + np.arange(2)[:, None])


def engine():
    model = sensemble.Engine("1h", target="y")
    model.advance(plant(0, 120))
    return model


def knows_the_yield(model):
    later = plant(120, 5)
    np.testing.assert_allclose(model.advance(later.drop(columns="y")).predictions.prediction, later.y, atol=1)
    assert [member["channel"] for member in model.groups()[0]["members"]] == ["c", "f", "y"]


def knows_the_correction(calibration):
    later = plant(120, 5)
    np.testing.assert_allclose(calibration.apply(later[["f"]]).iloc[:, 1], later.c, atol=0.1)


def knows_the_hums(network):
    assert network.classify([hum(0.9, 5), hum(0.2, 6)], rate=100).label.to_list() == ["loaded", "idle"]


def events():
    network = sensemble.EventNetwork()
    network.learn([hum(pitch, at) for at, pitch in enumerate([0.2, 0.9] * 2)], ["idle", "loaded"] * 2, rate=100)
    return network


def classifier():
    learners = ["linear", "contexts", "neural", "neighbours", "last-label", "id3", "c45", "inn", "i2nn", "gaussian"]
    rows = plant(0, 120)
    return sensemble.Classifier(learners=learners).fit(rows[["c"]], np.where(rows.c > 20, "warm", "cool"))


def knows_the_classes(model):
    assert [model.predict_one({"c": heat}) for heat in (14, 26)] == ["cool", "warm"]


def knows_the_line(model):
    later = plant(120, 1).iloc[0]
    assert model.predict_one({"c": later.c}) == pytest.approx(later.y, abs=1)


def controller():
    model = sensemble.Controller(["heat", "cool"])
    for step in range(80):
        model.observe({"c": np.sin(step)}, step % 2, model.choices[step % 2])
    return model


def knows_the_rewards(model):
    assert [model.expect({"c": 0.1}, choice) for choice in model.choices] == pytest.approx([0, 1], abs=0.1)


# By kind: its class, how it was made, and what it has to know.
KINDS = {
    "run": (sensemble.Engine, engine, knows_the_yield),
    "calibrate": (
        sensemble.Calibration,
        lambda: sensemble.calibrate(plant(0, 120)[["c", "f"]], "c"),
        knows_the_correction,
    ),
    "events": (sensemble.EventNetwork, events, knows_the_hums),
    "regressor": (
        sensemble.Regressor,
        lambda: sensemble.Regressor().fit(plant(0, 120)[["c"]], plant(0, 120).y),
        knows_the_line,
    ),
    "classifier": (sensemble.Classifier, classifier, knows_the_classes),
    "controller": (sensemble.Controller, controller, knows_the_rewards),
}


def saved(kind):
    """The file of each format version."""
    files = [lzma.decompress(path.read_bytes()) for path in sorted(FOLDER.glob(f"{kind}-*.xz"))]
    assert files
    return files


@pytest.mark.parametrize("kind", KINDS)
def test_a_saved_state_opens_and_knows_what_it_learned(kind, tmp_path):
    model, _, check = KINDS[kind]
    for content in saved(kind):
        (tmp_path / "state").write_bytes(content)
        check(model.load(tmp_path / "state"))


def revised(content):
    """A state as another revision of each of its learners would have saved it."""
    header, body = content.split(b"\n", 1)
    assert b"hrevision\x01" in body
    body = body.replace(b"hrevision\x01", b"hrevision\x17")
    return header[:-8] + b"%08x\n" % zlib.crc32(body) + body


@pytest.mark.parametrize("kind", KINDS)
def test_learners_of_another_revision_are_rebuilt(kind, tmp_path):
    (model, make, check), path = KINDS[kind], tmp_path / "state"
    make().save(path)
    path.write_bytes(revised(path.read_bytes()))
    check(model.load(path))


def test_a_pickled_ticket_outlives_the_weights_that_issued_it(monkeypatch):
    rows = plant(0, 121)
    model = sensemble.Regressor().fit(rows[["c"]][:120], rows.y[:120])
    ticket = model.issue({"c": rows.c.iloc[-1]})[1]
    pickled, loads = pickle.dumps((model, ticket)), sensemble._native.loads
    monkeypatch.setattr(sensemble._native, "loads", lambda kind, content: loads(kind, revised(content)))
    rebuilt, old_ticket = pickle.loads(pickled)
    model.settle(ticket, 100)
    rebuilt.settle(old_ticket, 100)
    assert rebuilt.predict_one({"c": 20}) == model.predict_one({"c": 20})


@pytest.mark.parametrize("is_migrated", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_the_decoder_never_panics_even_past_the_checksum(kind, is_migrated):
    content = saved(kind)[0]
    if is_migrated:
        name = content.split(b" ", 3)[2].decode()
        content = sensemble._native.dumps(name, sensemble._native.loads(name, content))
    header, body = content.split(b"\n", 1)
    *words, _ = header.split()
    random, refusals = np.random.default_rng(0), 0
    for _ in range(150):
        changed = np.frombuffer(body, np.uint8).copy()
        changed[random.integers(len(changed), size=3)] = random.integers(256, size=3)
        try:
            content = b" ".join([*words, b"%08x\n" % zlib.crc32(changed)]) + changed.tobytes()
            sensemble._native.loads(words[2].decode(), content)
        except ValueError as refusal:
            assert "checksum" not in str(refusal)
            refusals += 1
    assert refusals > 0


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for kind, (_, make, _) in KINDS.items():
        with tempfile.TemporaryDirectory() as scratch:
            make().save(Path(scratch, "state"))
            content = Path(scratch, "state").read_bytes()
        path = FOLDER / f"{kind}-{content.split()[1].decode()}.xz"
        if not path.exists():
            path.write_bytes(lzma.compress(content))
