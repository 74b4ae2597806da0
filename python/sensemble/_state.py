"""What every saved model shares."""

import copyreg
import json
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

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
    new = (name for name in names if name not in places)
    for name in sorted(new, key=lambda name: (0, name, "") if isinstance(name, int) else (1, 0, repr(name))):
        places[name] = len(places)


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
