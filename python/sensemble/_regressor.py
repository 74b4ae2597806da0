"""The committee for numbers."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ._arrays import Floats
from ._compat import ForeignRegressor
from ._estimator import Estimator, Ticket
from ._frames import is_missing
from ._options import Duration
from ._state import Features


class Regressor(Estimator, ForeignRegressor):
    """Predicts a number from a row of features and the rows before it, with a 90% interval.

    Rows are consecutive steps. It needs no scaling or tuning, and takes missing, new and vanished features.

    Args:
        learners: Names from `sensemble.learners()`. By default, the standard committee.
        memory: The most that it may grow to, in bytes or as text such as "64MB". By default, 128 MB.
        seed: Equal seeds give equal results.
    """

    _TASK = "regression"
    _KIND = "Regressor"

    def _label(self, y: Any) -> float:
        return y if isinstance(y, float) else math.nan if is_missing(y) else float(y)

    def _labels(self, y: NDArray[Any]) -> Floats:
        labels = y.astype(float, copy=False)
        if np.isinf(labels).any():
            raise ValueError("Input y contains infinity. Mark a label that is not known as NaN")
        return labels

    def _width(self) -> int:
        return 3

    def predict_one(self, x: Features) -> float:
        """The next step's value. As in River, it is zero until a label is known."""
        answer = self._ask(x)
        return answer[0] if answer and answer[0] == answer[0] else 0.0

    def predict_interval_one(self, x: Features) -> tuple[float, float]:
        """The next step's 90% interval, which is NaN until a label is known."""
        _, low, high = self._ask(x) or [math.nan] * 3
        return low, high

    def issue(self, x: Features) -> tuple[float, Ticket]:
        """Predicts the next step and moves on to it, for a label that comes late. Give that to `settle`."""
        answer, ticket = self._issue(x)
        return answer[0], ticket

    def partial_fit(self, X: Any, y: Any) -> Self:
        """Learns further rows."""
        self._stream(X, y)
        return self

    def predict(self, X: Any) -> Floats:
        """The values of the steps that follow what it has learned, in order. It learns nothing from them."""
        return self._forecast(X)[:, 0]

    def predict_interval(self, X: Any) -> Floats:
        """The two ends of the 90% interval around each of `predict`'s values."""
        return self._forecast(X)[:, 1:]

    def progressive_predict(self, X: Any, y: Any, label_delay: int | Duration = 0) -> Floats:
        """Predicts each row and learns its label `label_delay` later. It is NaN until a label is known."""
        return self._stream(X, y, delay=label_delay, answers=True)[:, 0]
