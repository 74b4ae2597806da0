"""Every release's mature states open, and go on as they did in that release."""

import json

import numpy as np
import pytest
from released import CASES, FOLDER, Calibration, Classifier, Controller, Events, Regressor, unpack

RELEASES = [folder for folder in sorted(FOLDER.iterdir()) if folder.is_dir()]
# These go on exactly, as their weights are carried. Take one out when its learner's revision changes.
CARRIED = [Calibration, Events, Regressor, Classifier, Controller]
# Where a learner is rebuilt, the error may grow by this share.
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
        assert now[name] == then[name], name
