"""Agents that act on rewards."""

from collections.abc import Hashable, Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np

from . import _native
from ._options import Path, words
from ._state import Features, admit, from_notes, named, to_notes


class Proposal(NamedTuple):
    """An action to take: one of the choices, and a setting within each range."""

    choice: Any
    settings: list[float]
    # The reward that it should earn, which is NaN until a few are known.
    expected: float
    # Whether it was chosen only for being the least known.
    scouting: bool
    ticket: _native.ControlTicket


class Controller:
    """Proposes an action for each context, takes its reward whenever that comes, and keeps learning.

    Args:
        choices: The discrete actions, or how many there are.
        ranges: The lower and upper bound of each continuous setting. A proposal never leaves them.
        memory: The most that it may grow to, in bytes or as text such as "64MB". By default, 128 MB.
        seed: Equal seeds give equal results.
    """

    def __init__(
        self,
        choices: int | Iterable[Any] = 1,
        ranges: Sequence[tuple[float, float]] = (),
        memory: int | str | None = None,
        seed: int = 0,
    ) -> None:
        if not isinstance(choices, Iterable | Integral):
            raise TypeError(f"choices is {choices!r}. Give a list of them, or a whole number")
        if any(np.shape(bounds) != (2,) for bounds in ranges):
            raise ValueError(f"ranges is {ranges!r}. Give a pair of bounds for each setting, as in [(0, 100)]")
        self.choices = tuple(choices if isinstance(choices, Iterable) else range(choices))
        self._core = _native.Controller(len(self.choices), ranges, words({"memory": memory, "seed": seed}))
        self._places: dict[Hashable, int] = {}

    def propose(self, context: Features = ()) -> Proposal:
        """The action to take. If it is taken, give its reward to `settle`."""
        admit(self._places, context := named(context))
        choice, *rest = self._core.propose(self._places, context)
        return Proposal(self.choices[choice], *rest)  # type: ignore[arg-type]

    def settle(self, proposal: Proposal, reward: float) -> None:
        """Learns the reward of an earlier proposal, however late and in any order."""
        self._core.settle(proposal.ticket, reward)

    def observe(self, context: Features, reward: float, choice: Any = 0, settings: Sequence[float] = ()) -> None:
        """Learns from an action that it did not propose: an operator's, a log's, or one that was overruled."""
        admit(self._places, context := named(context))
        self._core.observe(self._places, context, self._number(choice), settings, reward)

    def expect(self, context: Features, choice: Any = 0, settings: Sequence[float] = ()) -> float:
        """The reward that an action should earn. Asking changes nothing."""
        return self._core.expect(self._places, named(context), self._number(choice), settings)

    def _number(self, choice: Any) -> int:
        if choice not in self.choices:
            raise ValueError(f"{choice!r} is not among the choices {self.choices}")
        return self.choices.index(choice)

    def save(self, path: Path) -> None:
        """Writes a state file, which replaces nothing but an earlier one of the same kind."""
        self._core.notes = to_notes(choices=self.choices, features=list(self._places))
        _native.save("Controller", self._core, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        controller = cls.__new__(cls)
        controller._core = _native.load("Controller", path)
        notes = from_notes(controller._core.notes)
        controller.choices = notes["choices"]
        controller._places = {name: place for place, name in enumerate(notes["features"])}
        return controller
