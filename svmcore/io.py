"""Read and write LIBSVM's data and model files.

A path that ends in `.gz`, `.bz2` or `.xz` is compressed. A file is replaced whole or not at all. A
malformed one is a `ValueError` that gives the file, the line and the cause.
"""

import operator
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats
from svmcore._training.libsvm.models import read_model, write_model
from svmcore._training.libsvm.rows import read_data_file, write_rows
from svmcore._training.libsvm.scanning import MAX_INDEX
from svmcore._training.libsvm.streams import FilePath, format_error, writing

if TYPE_CHECKING:
    from svmcore._estimators.kernel_base import KernelEstimator

__all__ = ["MAX_INDEX", "load_libsvm_model", "read_data", "save_libsvm_model", "write_data"]


def read_data(
    path: FilePath,
    n_features: int | None = None,
    zero_based: bool = False,
    *,
    n_jobs: int | None = None,
) -> tuple[Features, Floats]:
    """Read a data file of lines `label index:value index:value ...`.

    Parameters
    ----------
    path : str or path-like
    n_features : int, default=None
        The number of columns, such as that of the training set. Features beyond it are left out,
        with a warning. By default it follows from the largest index, at most `MAX_INDEX`.
    zero_based : bool, default=False
        Whether the first column has index 0. If not, an index 0 is an error.
    n_jobs : int, default=None
        Threads for a large file. None is all usable cores.

    Returns
    -------
    X : scipy.sparse.csr_matrix of shape (n_samples, n_features), float64
    y : ndarray of shape (n_samples,), float64
    """
    first_index = _first_index(zero_based)
    if n_features is not None and not 1 <= operator.index(n_features) <= MAX_INDEX + 1:
        raise ValueError(f"n_features must be from 1 to {MAX_INDEX + 1}, got {n_features}.")
    with Team(n_jobs) as team:
        rows = read_data_file(path, team)
    if not zero_based:
        rows.refuse_index_zero()
    table = rows.table
    n_present = max(table.largest_index + 1 - first_index, 1)
    if n_features is not None and n_features < n_present:
        beyond = table.indices >= n_features + first_index
        cause = (
            f"left out {np.count_nonzero(beyond)} values, from this line on, whose indices lie "
            f"beyond n_features={n_features}"
        )
        warnings.warn(str(rows.error(table.row_of(beyond.argmax()), cause)), stacklevel=2)
        table = table.only(~beyond)
    return table.sparse(n_features or n_present, first_index), rows.labels


def write_data(path: FilePath, X: Any, y: ArrayLike, zero_based: bool = False) -> None:
    """Write a data file, with values that read back exactly. Zeros are left out.

    Parameters
    ----------
    path : str or path-like
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
        Numeric labels or targets.
    zero_based : bool, default=False
        Whether the first column gets index 0 rather than 1.
    """
    from scipy.sparse import csr_array, issparse

    first_index = _first_index(zero_based)
    if issparse(X):
        X = csr_array(X, copy=True)
        X.check_format(full_check=True)
        X.sum_duplicates()
    else:
        X = np.asarray(X)
    labels = np.asarray(y)
    if X.ndim != 2 or not X.shape[0] or labels.shape not in (X.shape[:1], (X.shape[0], 1)):
        raise ValueError(
            "X must be a matrix with at least one row, and y must have a label for each row. "
            f"Their shapes are {X.shape} and {labels.shape}."
        )
    if X.shape[1] - 1 + first_index > MAX_INDEX:
        raise ValueError(f"X has {X.shape[1]} features, and the largest index is {MAX_INDEX}.")
    X, labels = _finite_numbers(X, "X"), _finite_numbers(labels, "y")
    with writing(path) as file:
        write_rows(file, labels.reshape(-1, 1), X, first_index)


def save_libsvm_model(model: "KernelEstimator", path: FilePath, zero_based: bool = False) -> None:
    """Write a fitted model as a LIBSVM model file, at full precision.

    Parameters
    ----------
    model : SVC, NuSVC, SVR, NuSVR or OneClassSVM
        The format cannot hold a callable kernel, labels other than 32-bit integers, or
        `break_ties=True`.
    path : str or path-like
    zero_based : bool, default=False
        Whether the first feature has index 0 in the data files that the model is for.
    """
    from svmcore._estimators.model_files import contents_of  # This imports scikit-learn.

    contents = contents_of(model)
    with writing(path) as file:
        write_model(file, contents, _first_index(zero_based))


def load_libsvm_model(path: FilePath, zero_based: bool = False) -> "KernelEstimator":
    """Read a LIBSVM model file as a fitted estimator that predicts as LIBSVM would.

    It takes X of any width, with absent features as 0, and gives a tied vote to the label that
    comes first in the file. `classes_` is sorted as usual. The file does not record `C`, `nu`,
    `epsilon` or the training rows, so the first three keep their defaults, and `support_` just
    numbers the support vectors unless the kernel is precomputed.

    Parameters
    ----------
    path : str or path-like
    zero_based : bool, default=False
        Whether the first feature has index 0. If not, an index 0 is an error.

    Returns
    -------
    SVC, NuSVC, SVR, NuSVR or OneClassSVM
    """
    from svmcore._estimators.model_files import estimator_of  # This imports scikit-learn.

    with Team(None) as team:
        contents = read_model(path, _first_index(zero_based), team)
    if contents.labels is not None and len(contents.labels) == 1:
        cause = f"the model has a single class, {contents.labels[0]}, and an estimator needs two"
        raise format_error(path, None, cause)
    return estimator_of(contents)


def _first_index(zero_based: bool) -> int:
    if zero_based not in (True, False):
        raise ValueError(f"zero_based must be True or False, got {zero_based!r}.")
    return 0 if zero_based else 1


def _finite_numbers(array: Any, name: str) -> Any:
    if array.dtype.kind == "O" and not any(isinstance(item, str | bytes) for item in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind not in "biuf":
        held = "strings" if array.dtype.kind in "OSUT" else f"values of type {array.dtype}"
        raise ValueError(f"{name} holds {held}, but a LIBSVM file holds only real numbers.")
    if not np.isfinite(array if isinstance(array, np.ndarray) else array.data).all():
        raise ValueError(f"{name} holds NaN or infinity, which a LIBSVM file must not.")
    return array
