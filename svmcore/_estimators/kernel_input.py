"""Input for the two kernels that do not take features: precomputed and callable."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.utils import _safe_indexing  # Documented and public, despite the underscore.

from svmcore._runtime.types import Floats
from svmcore._training.kernels import Callback, count_samples


def refuse_sparse_kernel(X: Any) -> None:
    if sp.issparse(X):
        raise TypeError("Sparse precomputed kernels are not supported.")


def checked_samples(X: Any) -> Any:
    """Whatever a callable kernel takes, as long as it is a non-empty collection of samples."""
    if sp.issparse(X):
        X = X.tocsr()
    if not (getattr(X, "shape", None) or hasattr(X, "__len__")) or count_samples(X) == 0:
        raise ValueError(f"X must be a non-empty sequence of samples, got {X!r}.")
    return X


def as_callback(kernel: Callable[[Any, Any], Any]) -> Callback:
    def checked(first: Any, second: Any) -> Floats:
        values = kernel(first, second)
        values = np.asarray(values.toarray() if sp.issparse(values) else values, np.float64)
        expected = count_samples(first), count_samples(second)
        if values.shape != expected:
            raise ValueError(
                f"The kernel returned shape {values.shape} for {expected[0]} and {expected[1]} "
                f"samples, where {expected} was expected. It is called on blocks of the data, so "
                "it must be right for two different inputs."
            )
        if not np.isfinite(values).all():
            raise ValueError("The kernel returned NaN or infinity.")
        return values

    return Callback(checked, _safe_indexing)
