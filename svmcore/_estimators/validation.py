"""Turns users' X and y into the arrays that training and prediction take."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from svmcore._runtime.canonical import is_canonical
from svmcore._runtime.finite import all_finite
from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats, Integers

FLOAT_TYPES = (np.float64, np.float32)
MAX_FEATURES = 2**31 - 1


def checked_features(estimator: BaseEstimator, X: Any, team: Team, *, reset: bool) -> Features:
    """X as a finite float array (any strides) or canonical CSR, copied only if it must be.

    With `reset`, records the feature count and names on the estimator; without, compares them.
    """
    if _is_plain(estimator, X, reset) and _is_sound(X, team):
        if reset:
            estimator.n_features_in_ = X.shape[1]
        return X
    if sp.issparse(X):
        X = canonical_csr(X)
    return validate_data(estimator, X, accept_sparse="csr", dtype=FLOAT_TYPES, reset=reset)


def _is_plain(estimator: BaseEstimator, X: Any, reset: bool) -> bool:
    """Whether scikit-learn's validation, dearer than a small fit, would leave X as it is."""
    return (
        type(X) in (np.ndarray, sp.csr_array, sp.csr_matrix)
        and X.ndim == 2
        and (X if type(X) is np.ndarray else X.data).size > 0
        and X.dtype in FLOAT_TYPES
        and not hasattr(estimator, "feature_names_in_")
        and (reset or X.shape[1] == estimator.n_features_in_)
    )


def _is_sound(X: Features, team: Team) -> bool:
    if isinstance(X, np.ndarray):
        return all_finite(X, team)
    return X.shape[1] <= MAX_FEATURES and is_canonical(X) and all_finite(X.data[np.newaxis], team)


def canonical_csr(X: Any) -> Features:
    """A CSR matrix with sound, sorted, unique indices. The caller's arrays are never written."""
    if X.ndim != 2:
        return X  # scikit-learn has the message for this.
    if X.shape[1] > MAX_FEATURES:
        raise ValueError(f"X has {X.shape[1]} features; the limit is {MAX_FEATURES}.")
    try:
        # SciPy's own loops trust the indices too, so check before converting. A fresh wrapper
        # forgets what the caller's matrix had cached about its arrays.
        if X.format == "coo":
            X = type(X)((X.data, X.coords), shape=X.shape)
        elif X.format in ("csr", "csc", "bsr"):
            X = type(X)((X.data, X.indices, X.indptr), shape=X.shape)
            X.check_format(full_check=True)
            if (np.diff(X.indptr) < 0).any():
                raise ValueError("indptr must not decrease")
    except ValueError as error:
        raise ValueError(f"The sparse matrix X has corrupt indices: {error}") from error
    X = X.tocsr()
    if not X.has_canonical_format:
        X = X.astype(X.dtype if X.dtype in FLOAT_TYPES else np.float64, copy=True)
        X.sum_duplicates()
    return X


def _checked_column(estimator: BaseEstimator, y: Any, n_samples: int, dtype: Any) -> NDArray[Any]:
    if y is None:
        name = type(estimator).__name__
        raise ValueError(f"{name} requires y to be passed, but the target y is None.")
    plain = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuf"
    if not (plain and np.isfinite(y).all()):
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=dtype, input_name="y")
    if len(y) != n_samples:
        raise ValueError(
            f"Found input variables with inconsistent numbers of samples: X has {n_samples} "
            f"and y has {len(y)}."
        )
    return y


def checked_targets(estimator: BaseEstimator, y: ArrayLike, n_samples: int) -> Floats:
    """Regression targets as finite float64."""
    return np.ascontiguousarray(_checked_column(estimator, y, n_samples, np.float64), np.float64)


def checked_labels(
    estimator: BaseEstimator, y: ArrayLike, n_samples: int
) -> tuple[NDArray[Any], Integers]:
    """The sorted classes, and each row's index into them."""
    column = _checked_column(estimator, y, n_samples, None)
    kind = column.dtype.kind
    if not (kind in "biuU" or (kind == "f" and (column == np.rint(column)).all())):
        check_classification_targets(column)
    classes, labels = np.unique(column, return_inverse=True)
    if len(classes) < 2:
        raise ValueError("The number of classes has to be greater than one; got 1 class.")
    return classes, labels
