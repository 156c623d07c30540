"""A kernel model as scikit-learn's public attributes, and back.

The attributes are the model: they are what a pickle holds. Their arrays are read-only, and one
that is replaced is checked against the others before anything is computed from it.
"""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn import get_config

from svmcore._estimators.kernel_input import as_callback
from svmcore._estimators.validation import canonical_csr
from svmcore._kernels.formula import Formula
from svmcore._runtime.types import Features
from svmcore._training.kernels import KernelChoice, Precomputed
from svmcore._training.model import KernelModel

MODEL_ATTRIBUTES = ("support_", "support_vectors_", "n_support_", "dual_coef_", "intercept_")


def public_sign(n_classes: int) -> float:
    """With two classes scikit-learn's values are positive for the higher one, unlike LIBSVM's."""
    return -1.0 if n_classes == 2 else 1.0


def public_sparse(*arguments: Any, **options: Any) -> Features:
    as_array = get_config().get("sparse_interface") == "sparray"
    return (sp.csr_array if as_array else sp.csr_matrix)(*arguments, **options)


def attributes_of(model: KernelModel) -> dict[str, Any]:
    sign = public_sign(model.n_classes)
    has_features = isinstance(model.kernel, Formula)
    vectors = model.vectors if has_features else np.empty((0, 0))
    coefficients = model.coefficients if sign > 0 else -model.coefficients
    if sp.issparse(vectors):
        n_lines, count = coefficients.shape
        entries = np.tile(np.arange(count), n_lines), np.arange(n_lines + 1) * count
        coefficients = public_sparse((coefficients.ravel(), *entries), shape=(n_lines, count))
        vectors = public_sparse(vectors)
    attributes = {
        "support_": model.support.astype(np.int32),
        "support_vectors_": vectors,
        "n_support_": model.class_sizes.astype(np.int32),
        "dual_coef_": coefficients,
        "intercept_": sign * model.intercepts,
        "_support_samples": None if has_features else model.vectors,
    }
    freeze(attributes)
    return attributes


def freeze(attributes: dict[str, Any]) -> None:
    for name in MODEL_ATTRIBUTES:
        freeze_array(attributes.get(name))


def freeze_array(value: Any) -> None:
    if isinstance(value, np.ndarray):
        value.setflags(write=False)
    elif getattr(value, "format", None) == "csr":
        for array in (value.data, value.indices, value.indptr):
            array.setflags(write=False)


def kernel_choice(stored: Any) -> KernelChoice:
    """`stored` is "precomputed", a callable, or the fields of a Formula as a plain tuple."""
    if callable(stored):
        return as_callback(stored)
    return Precomputed() if stored == "precomputed" else Formula(*stored)


def model_of(attributes: dict[str, Any]) -> KernelModel:
    """The model that the attributes describe, or ValueError if they describe none."""
    support, vectors, sizes, coefficients, intercepts = (attributes[n] for n in MODEL_ATTRIBUTES)
    choice, sign = kernel_choice(attributes["_kernel"]), public_sign(np.size(sizes))
    if sp.issparse(coefficients):
        coefficients = canonical_csr(coefficients).toarray()
    if not isinstance(choice, Formula):
        vectors = attributes["_support_samples"]
    elif sp.issparse(vectors):
        vectors = canonical_csr(vectors).astype(np.float64, copy=False)
    else:
        vectors = np.asarray(vectors, np.float64)
    model = KernelModel(
        choice,
        np.asarray(support, np.intp),
        vectors,
        np.asarray(sizes, np.intp),
        sign * np.asarray(coefficients, np.float64),
        sign * np.asarray(intercepts, np.float64),
    )
    model.check_consistent(len(attributes.get("classes_", [0])), attributes.get("n_features_in_"))
    return model
