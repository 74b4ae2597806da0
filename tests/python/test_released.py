"""Every release's mature states open, and go on as they did in that release."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from released import (
    BINARY,
    CASES,
    FOLDER,
    Calibration,
    Classifier,
    Controller,
    Events,
    Nats,
    Regressor,
    command,
    free_port,
    unpack,
)

RELEASES = [folder for folder in sorted(FOLDER.iterdir()) if folder.is_dir()]
# These go on exactly, as their weights are carried. Take one out when its learner's revision changes.
CARRIED = [Calibration, Events, Regressor, Classifier, Controller]
# A rebuilt network cleans the inputs of a committee differently, so the error may grow by this share.
TOLERANCE = 0.05


def error(said):
    predictions, labels = np.array(said["predictions"]), np.array(said["labels"])
    # Over a few hundred rows, a single wrong class would be more than the tolerance.
    return 0.1 + np.mean(predictions != labels) if labels.dtype.kind == "U" else np.mean(np.abs(predictions - labels))


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_released_state_goes_on_as_it_did(release, case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unpack(case, release)
    then, now = json.loads((release / f"{case.__name__.lower()}.json").read_text()), case().go_on()
    assert error(now) <= (1 + TOLERANCE) * error(then)
    for name in then.keys() - ({"predictions", "confidences"} if case not in CARRIED else set()):
        # Where no fault was open, today's detectors may find one of their own.
        assert now[name] == then[name] or then[name] == [], name


@pytest.mark.parametrize(("number", "word"), [(b"0", "older"), (b"999", "newer")])
def test_nats_keeps_a_checkpoint_of_another_format(number, word, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unpack(Nats, RELEASES[0])
    nats, pieces = Nats(), {int(path.name[6:]): path.read_bytes() for path in Path().glob("piece-*")}
    pieces[min(pieces)] = re.sub(rb"(?<=sensemble-state )\d+", number, pieces[min(pieces)], count=1)
    with nats.jetstream():
        nats.rows(0, 5).to_csv("sent.csv")
        command(f"replay sent.csv {nats.broker}")
        for place in range(1, max(pieces) + 1):
            nats.ask("sensemble.state.plant", pieces.get(place, b""))
        nats.ask("$KV.sensemble.plant", Path("lease").read_bytes())
        line = f"{BINARY} serve --listen {free_port()} {nats.broker}".split()
        with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as worker:
            said = next((line for line in worker.stderr if "checkpoint" in line), "")
            worker.terminate()
        assert f"{word} Sensemble" in said
        assert nats.checkpoint()[1] == pieces
