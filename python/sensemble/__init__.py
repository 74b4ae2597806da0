"""Sensors that check, complete and learn from each other.

`run` takes a frame or files, and gives cleaned values, flags, faults, groups and predictions. `Regressor` and
`Classifier` are River and scikit-learn estimators. `Engine`, `Controller` and `EventNetwork` learn as data arrives.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION as __version__

if TYPE_CHECKING:
    from ._calibration import Calibrated, Calibration, calibrate
    from ._classifier import Classifier
    from ._control import Controller, Proposal
    from ._engine import Engine, Step, Steps
    from ._estimator import Ticket
    from ._events import EventNetwork
    from ._options import Learner, learners
    from ._regressor import Regressor
    from ._results import Report, Results, inspect, inspect_channels, read, run
else:
    # The command starts without NumPy, and only the estimators bring in River and scikit-learn.
    _HOMES = {
        "_calibration": ["Calibrated", "Calibration", "calibrate"],
        "_classifier": ["Classifier"],
        "_control": ["Controller", "Proposal"],
        "_engine": ["Engine", "Step", "Steps"],
        "_estimator": ["Ticket"],
        "_events": ["EventNetwork"],
        "_options": ["Learner", "learners"],
        "_regressor": ["Regressor"],
        "_results": ["Report", "Results", "inspect", "inspect_channels", "read", "run"],
    }

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return globals().setdefault(name, getattr(import_module(f".{home}", __name__), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__


__all__ = [
    "Calibrated",
    "Calibration",
    "Classifier",
    "Controller",
    "Engine",
    "EventNetwork",
    "Learner",
    "Proposal",
    "Regressor",
    "Report",
    "Results",
    "Step",
    "Steps",
    "Ticket",
    "__version__",
    "calibrate",
    "inspect",
    "inspect_channels",
    "learners",
    "read",
    "run",
]
