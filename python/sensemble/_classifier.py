"""The committee for classes."""

import math
from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Floats
from ._compat import ForeignClassifier
from ._estimator import Estimator, Ticket
from ._frames import is_missing
from ._options import Duration
from ._state import Features, in_order


class Classifier(Estimator, ForeignClassifier):
    """Predicts a class from a row of features and the rows before it, with calibrated probabilities.

    Rows are consecutive steps. A class is any hashable value, and may first appear at any time.

    Args:
        learners: Names from `sensemble.learners()`. By default, the standard committee.
        memory: The most that it may grow to, in bytes or as text such as "64MB". By default, 128 MB.
        seed: Equal seeds give equal results.
    """

    _TASK = "classification"
    _KIND = "Classifier"
    _multiclass = True
    # The number of each class, in order of first appearance, and the classes that were only announced.
    _numbers: dict[Hashable, int]
    _announced: tuple[Hashable, ...]

    def _start(self) -> _native.Committee:
        self._numbers, self._announced = {}, ()
        return super()._start()

    def _enrol(self, classes: Iterable[Hashable]) -> None:
        new = [label for label in classes if label not in self._numbers and not is_missing(label)]
        if len(self._numbers) + len(new) > _native.MOST_CLASSES:
            raise ValueError(f"there are more than {_native.MOST_CLASSES} classes. For a quantity, use a Regressor")
        self._numbers.update((label, number) for number, label in enumerate(new, len(self._numbers)))

    def _label(self, y: Any) -> float:
        if y not in self._numbers:
            self._enrol([y])
        return self._numbers.get(y, math.nan)

    def _labels(self, y: NDArray[Any]) -> Floats:
        labels = y.tolist()
        classes = [label for label in dict.fromkeys(labels) if not is_missing(label)]
        if any(isinstance(label, float | np.floating) and not label.is_integer() for label in classes):
            raise ValueError("Unknown label type: continuous. For a quantity, use a Regressor")
        self._enrol(classes)
        return np.array(list(map(self._numbers.get, labels)), float)

    def _width(self) -> int:
        return 1 + len(self._numbers)

    def _chances(self, answer: list[float]) -> dict[Any, float]:
        return dict(zip(self._numbers, answer[1:], strict=False)) if answer else {}

    def predict_proba_one(self, x: Features) -> dict[Any, float]:
        """The probability of each class at the next step. There is none until a label is known."""
        return self._chances(self._ask(x))

    def predict_one(self, x: Features) -> Any:
        """The likeliest class at the next step, or None until a label is known."""
        chances = self._chances(self._ask(x))
        return max(chances, key=chances.__getitem__, default=None)

    def is_novel_one(self, x: Features) -> bool:
        """Whether the features are unlike any that were labelled."""
        return any(self._ask(x)[:1])

    def issue(self, x: Features) -> tuple[dict[Any, float], Ticket]:
        """Predicts the next step and moves on to it, for a label that comes late. Give that to `settle`."""
        answer, ticket = self._issue(x)
        return self._chances(answer), ticket

    def partial_fit(self, X: Any, y: Any, classes: Iterable[Hashable] | None = None) -> Self:
        """Learns further rows. `classes` need not be given: it only adds columns to `predict_proba`."""
        self._stream(X, y)
        if classes is not None:
            self._announced = tuple(label for label in classes if not is_missing(label))
        return self

    def _sorted(self) -> list[Any]:
        classes: list[Any] = list(dict.fromkeys([*self._numbers, *self._announced]))
        return in_order(classes)

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes, in the order of `predict_proba`'s columns."""
        classes = self._sorted()
        is_plain = len({isinstance(label, str) for label in classes}) == 1 and all(map(np.isscalar, classes))
        return np.array(classes) if is_plain else np.fromiter(classes, object)

    def _probabilities(self, answers: Floats) -> Floats:
        # A class that was only announced takes the first column, once that is cleared.
        answers[:, 0] = 0.0
        return answers[:, [self._numbers.get(label, -1) + 1 for label in self._sorted()]]

    def predict_proba(self, X: Any) -> Floats:
        """The probabilities at the steps that follow what it has learned, in order. It learns nothing from them."""
        return self._probabilities(self._forecast(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each of `predict_proba`'s rows."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]  # type: ignore[no-any-return]

    def is_novel(self, X: Any) -> NDArray[np.bool_]:
        """Whether each row is unlike any that was labelled."""
        return self._forecast(X)[:, 0] > 0

    def progressive_predict_proba(self, X: Any, y: Any, label_delay: int | Duration = 0) -> Floats:
        """Predicts each row and learns its label `label_delay` later. All are zero until a label is known."""
        return self._probabilities(self._stream(X, y, delay=label_delay, answers=True))

    def _notes(self) -> dict[str, Any]:
        return {**super()._notes(), "classes": list(self._numbers), "announced": self._announced}

    def _restore(self, notes: dict[str, Any]) -> None:
        super()._restore(notes)
        self._numbers = {label: number for number, label in enumerate(notes["classes"])}
        self._announced = notes["announced"]
