"""What the regressor and the classifier share."""

from collections.abc import Hashable
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Floats, delay_rows, matrix, vector
from ._compat import NotFittedError
from ._options import Duration, Names, Path, words
from ._state import Features, admit, from_notes, named, to_notes

Ticket = _native.Ticket


class Estimator:
    _TASK: ClassVar[str]
    _KIND: ClassVar[str]
    # Both are made when it first learns.
    _core: _native.Committee | None = None
    _places: dict[Hashable, int]

    def __init__(self, learners: Names | None = None, memory: int | str | None = None, seed: int = 0) -> None:
        self.learners = learners
        self.memory = memory
        self.seed = seed

    def _label(self, y: Any) -> float:
        raise NotImplementedError

    def _labels(self, y: NDArray[Any]) -> Floats:
        raise NotImplementedError

    def _width(self) -> int:
        """The numbers in an answer."""
        raise NotImplementedError

    def _settings(self) -> dict[str, Any]:
        return {"learners": self.learners, "memory": self.memory, "seed": self.seed}

    def _start(self) -> _native.Committee:
        self._core, self._places = _native.Committee(words({"task": self._TASK, **self._settings()})), {}
        return self._core

    def learn_one(self, x: Features, y: Any) -> None:
        """Learns the next step. A feature that is absent, None or NaN is missing, and so is such a label."""
        core, x, label = self._core or self._start(), named(x), self._label(y)
        while not core.learn(self._places, x, label):
            admit(self._places, x)

    def _ask(self, x: Features) -> list[float]:
        return self._core.predict(self._places, named(x)) if self._core else []

    def _issue(self, x: Features) -> tuple[list[float], Ticket]:
        core, x = self._core or self._start(), named(x)
        while not (issued := core.issue(self._places, x)):
            admit(self._places, x)
        return issued

    def settle(self, ticket: Ticket, y: Any) -> None:
        """Learns the label of a step that `issue` answered, however late it comes."""
        self._fitted().settle(ticket, self._label(y))

    def fit(self, X: Any, y: Any) -> Self:
        """Forgets what it knew, and learns the rows in their order. After an error it is as it was."""
        fresh = type(self)(**self._settings())
        fresh._stream(X, y, needs_label=True)
        vars(self).update(vars(fresh))
        return self

    def _stream(
        self, X: Any, y: Any, *, delay: int | Duration = 0, answers: bool = False, needs_label: bool = False
    ) -> Floats:
        rows, names = matrix(X)
        y, delay = vector(y, len(rows)), delay_rows(delay, X)
        core = self._core or self._start()
        places = dict(self._places)
        for name in names or (() if places else range(rows.shape[1])):
            places.setdefault(name, len(places))
        rows, labels = self._arranged(rows, names, places), self._labels(y)
        if needs_label and np.isnan(labels).all():
            raise ValueError("Input y contains NaN only. Give at least one label")
        self._places = places
        return core.stream(rows, labels, delay, self._width() if answers else 0)

    def _forecast(self, X: Any) -> Floats:
        """The answers for the steps that follow, with no further label. Only a copy moves on."""
        core = self._fitted()
        rows = self._arranged(*matrix(X), self._places)
        if len(rows) == 1:
            answer = core.predict(self._places, dict(zip(self._places, rows[0].tolist(), strict=True)))
            return np.array([answer + [0.0] * (self._width() - len(answer))])
        return core.copy().stream(rows, None, 0, self._width())

    def _arranged(self, rows: Floats, names: list[Hashable] | None, places: dict[Hashable, int]) -> Floats:
        """Columns go by their names if both the rows and the model have any, and otherwise by position."""
        if names is None or names == list(places) or (list(places) == list(range(len(places))) and 0 not in names):
            if rows.shape[1] != len(places):
                expected = f"{type(self).__name__} is expecting {len(places)} features as input"
                raise ValueError(f"X has {rows.shape[1]} features, but {expected}")
            return rows
        columns = {name: at for at, name in enumerate(names)}
        if absent := [name for name in places if name not in columns]:
            raise ValueError(
                f"X lacks {absent}, which the model has learned from. If they are gone, fill them with NaN"
            )
        return rows[:, [columns[name] for name in places]]

    def _fitted(self) -> _native.Committee:
        if self._core is None:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit or learn_one first")
        return self._core

    @property
    def n_features_in_(self) -> int:
        return len(self._places)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        if not all(isinstance(name, str) for name in self._places):
            raise AttributeError("feature_names_in_")
        return np.array(list(self._places), object)

    @property
    def footprint(self) -> int:
        """The bytes that it has learned."""
        return self._core.footprint() if self._core else 0

    def _notes(self) -> dict[str, Any]:
        return {"features": list(self._places), **self._settings()}

    def _restore(self, notes: dict[str, Any]) -> None:
        self._places = {name: place for place, name in enumerate(notes["features"])}

    def save(self, path: Path) -> None:
        """Writes a state file, which replaces nothing but an earlier one of the same kind."""
        core = self._fitted()
        core.notes = to_notes(**self._notes())
        _native.save(self._KIND, core, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        core = _native.load(cls._KIND, path)
        notes = from_notes(core.notes)
        model = cls(notes["learners"], notes["memory"], notes["seed"])
        model._core = core
        model._restore(notes)
        return model

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in self._settings().items() if value)
        return f"{type(self).__name__}({', '.join(given)})"

    def __sklearn_is_fitted__(self) -> bool:
        return self._core is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _raw_memory_usage(self) -> int:
        """River's measure, which cannot see into native code."""
        return self.footprint
