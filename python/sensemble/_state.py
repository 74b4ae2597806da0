"""What every saved model shares."""

import copyreg
import json
from collections.abc import Hashable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from . import _native

Features = Mapping[Any, Any] | Iterable[float]


def _pickle_as(kind: str, native: type) -> None:
    copyreg.pickle(native, lambda value: (_unpickle, (kind, _native.dumps(kind, value))))


def _unpickle(kind: str, state: bytes) -> Any:
    return _native.loads(kind, state)


_pickle_as("run", _native.Engine)
_pickle_as("events", _native.Network)
_pickle_as("Committee", _native.Committee)
_pickle_as("Ticket", _native.Ticket)
_pickle_as("Controller", _native.Controller)
_pickle_as("ControlTicket", _native.ControlTicket)


def named(features: Features) -> dict[Any, Any]:
    """Features by name. Those of a plain sequence go by their positions."""
    if isinstance(features, dict):
        return features
    return dict(features.items()) if hasattr(features, "items") else dict(enumerate(features))


def admit(places: dict[Hashable, int], names: Iterable[Hashable]) -> None:
    """Gives new names their places in a row, in an order that does not depend on the dictionary's."""
    for name in in_order([name for name in names if name not in places]):
        places[name] = len(places)


def in_order(values: list[Any]) -> list[Any]:
    """As NumPy and scikit-learn sort them. Of a mixture that has no order, numbers go first and the rest as text."""
    try:
        return sorted(values)
    except (TypeError, ValueError):
        return sorted(values, key=lambda value: (0, value) if isinstance(value, Real | np.bool_) else (1, str(value)))


def to_notes(**values: Any) -> str:
    """The Python side of a model as JSON, so that loading a file runs no code."""

    def plain(value: Any) -> Any:
        if type(value).__module__ == "numpy":
            return value.tolist()
        raise TypeError(f"{value!r} cannot be saved. Use text, numbers or tuples of them as names, or use pickle")

    return json.dumps(values, default=plain)


def from_notes(notes: str) -> dict[str, Any]:
    """What `to_notes` was given, with every list as a tuple."""

    def frozen(value: Any) -> Any:
        return tuple(map(frozen, value)) if isinstance(value, list) else value

    return {name: frozen(value) for name, value in json.loads(notes).items()}
