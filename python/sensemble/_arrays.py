"""The arrays of batch calls. The refusals use the words that scikit-learn's own estimators do."""

import sys
import warnings
from collections.abc import Hashable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._compat import DataConversionWarning
from ._frames import is_missing, library_of
from ._options import words

Floats = NDArray[np.float64]


def matrix(X: Any) -> tuple[Floats, list[Hashable] | None]:
    """The rows as floats, and the names of the columns if they have any."""
    if hasattr(X, "tocsr"):
        raise TypeError("sparse input is not supported. Convert it with toarray()")
    names = list(X.columns) if library_of(X) in ("pandas", "polars") and hasattr(X, "columns") else None
    if names is None:
        rows = np.ma.filled(X.astype(float), np.nan) if np.ma.is_masked(X) else np.asarray(X)
        if rows.dtype.kind == "c":
            raise ValueError("Complex data not supported")
        rows = rows.astype(float, copy=False)
    else:
        rows = _from_frame(X, names)
    if rows.ndim != 2:
        raise ValueError(f"X has the shape {rows.shape}. Reshape your data to a row for each step")
    if 0 in rows.shape:
        what = "feature(s)" if len(rows) else "sample(s)"
        raise ValueError(f"X has 0 {what} (shape={rows.shape}) while a minimum of 1 is required.")
    return rows, names


def _from_frame(X: Any, names: list[Hashable]) -> Floats:
    is_pandas = library_of(X) == "pandas"
    for name, kind in zip(names, X.dtypes, strict=True):
        if kind.kind in "mMc" if is_pandas else kind.is_temporal():
            raise ValueError(f"the column {name!r} holds {kind}, which is no number. Leave it out, or encode it")
    if len(set(names)) < len(names):
        raise ValueError("two columns have the same name. Rename one")
    try:
        return np.asarray(X.to_numpy(float, na_value=np.nan) if is_pandas else X.to_numpy(), float)
    except ValueError as error:
        if len(names) == 1:
            raise ValueError(f"the column {names[0]!r} holds text. Leave it out, or encode it as numbers") from error
        return np.hstack([_from_frame(X[[name]], [name]) for name in names])


def delay_rows(delay: Any, X: Any) -> int:
    """A number of rows, or a duration in the steps of a pandas index of times."""
    if delay is None or (isinstance(delay, Real) and not isinstance(delay, np.timedelta64)):
        if not (rows := float(delay or 0)).is_integer() or rows < 0:
            raise ValueError(f"the label delay is {delay}. Give a whole number of rows, zero or more")
        return min(int(rows), sys.maxsize)
    has_times = library_of(X) == "pandas" and X.index.dtype.kind in "Mm"
    steps = set((X.index[1:] - X.index[:-1]).to_numpy("timedelta64[us]").astype(int)) if has_times else set()
    step = int(min(steps)) if len(steps) == 1 and min(steps) > 0 else None
    return _native.delay_rows(words({"label_delay": delay}), step)


def vector(y: Any, rows: int) -> NDArray[Any]:
    """A label for each of the rows."""
    if y is None:
        raise ValueError("this estimator requires y to be passed, but the target y is None")
    if library_of(y) == "pandas" and y.ndim == 1 and y.hasnans:
        y = y.to_numpy(object, na_value=None)
    # NumPy would turn a NaN among text into the class "nan".
    labels = np.array(y, object) if isinstance(y, list) and any(map(is_missing, y)) else np.asarray(y)
    if labels.ndim == 2 and labels.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected."
        warnings.warn(message, DataConversionWarning, stacklevel=4)
        labels = labels[:, 0]
    if labels.shape != (rows,):
        raise ValueError(f"y should be a 1d array of {rows} labels, one for each row, but has the shape {labels.shape}")
    if labels.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    return labels
