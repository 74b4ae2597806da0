"""The base classes of River and scikit-learn, where those are installed. Both go by class to tell what a model is."""

from importlib import import_module
from typing import TYPE_CHECKING


def _installed(*names: str) -> list[type]:
    found = []
    for name in names:
        module, _, attribute = name.rpartition(".")
        try:
            found.append(getattr(import_module(module), attribute))
        except ImportError:
            continue
    return found


if TYPE_CHECKING:
    ForeignRegressor = object
    ForeignClassifier = object
    NotFittedError = ValueError
    DataConversionWarning = UserWarning
else:

    class ForeignRegressor(
        *_installed("sklearn.base.RegressorMixin", "sklearn.base.BaseEstimator", "river.base.Regressor")
    ):
        pass

    class ForeignClassifier(
        *_installed("sklearn.base.ClassifierMixin", "sklearn.base.BaseEstimator", "river.base.Classifier")
    ):
        pass

    NotFittedError = [*_installed("sklearn.exceptions.NotFittedError"), ValueError][0]
    DataConversionWarning = [*_installed("sklearn.exceptions.DataConversionWarning"), UserWarning][0]
