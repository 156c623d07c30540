"""The true KKT gap and dual objective of any fitted kernel model, from its public attributes.

This uses NumPy in float64 and nothing of svmcore, so the tests take it as their oracle too.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import scipy.sparse as sp

# How near a bound, relatively, counts as at it. A float32 peer's bound is not exactly C.
AT_BOUND = {"float64": 1e-10, "float32": 1e-6}


def as_dense(array: Any) -> Any:
    return np.asarray(array.toarray() if sp.issparse(array) else array, np.float64)


def kernel_matrix(
    A: Any, B: Any, kind: str, gamma: float = 1, coef0: float = 0, degree: int = 3
) -> Any:
    if kind == "rbf" and not sp.issparse(B):
        A, B = A - B[0], B - B[0]
    products = as_dense(A @ B.T)
    if kind == "linear":
        return products
    if kind == "rbf":
        a, b = (np.ravel((M.multiply(M) if sp.issparse(M) else M * M).sum(axis=1)) for M in (A, B))
        products -= a[:, np.newaxis] / 2
        products -= b / 2
        products *= 2 * gamma
        return np.exp(products, out=products)
    arguments = gamma * products + coef0
    return arguments**degree if kind == "poly" else np.tanh(arguments)


def _scores(model: Any, X: Any, rows: Any, coefficients: Any) -> Any:
    """K b over `rows`, where b is `coefficients`."""
    sources, b = rows[coefficients != 0], coefficients[coefficients != 0]
    if not len(b):
        return np.zeros(len(rows))
    if model.kernel == "precomputed":
        return X[np.ix_(rows, sources)] @ b
    vectors = X[sources]
    if model.kernel == "linear":
        return X[rows] @ (vectors.T @ b)
    gamma = model._gamma if isinstance(model.gamma, str) else model.gamma
    formula = model.kernel, gamma, model.coef0, model.degree
    pieces = np.array_split(rows, min(len(rows), len(rows) * len(b) // 2**22 + 1))
    return np.concatenate([kernel_matrix(X[piece], vectors, *formula) @ b for piece in pieces])


def _problems(model: Any, y: Any, n_rows: int) -> Iterator[tuple[Any, Any, Any]]:
    """The rows, signs and coefficients of each class pair, or of the one problem."""
    lines = np.zeros((model.dual_coef_.shape[0], n_rows))
    lines[:, model.support_] = as_dense(model.dual_coef_)
    if not hasattr(model, "classes_"):
        yield np.arange(n_rows), np.ones(n_rows), lines[0]
        return
    labels = np.searchsorted(model.classes_, y)
    flip = -1 if len(model.classes_) == 2 else 1
    for lower, higher in combinations(range(len(model.classes_)), 2):
        rows = np.flatnonzero((labels == lower) | (labels == higher))
        in_lower = labels[rows] == lower
        coefficients = np.where(in_lower, lines[higher - 1, rows], lines[lower, rows])
        yield rows, np.where(in_lower, 1.0, -1.0), flip * coefficients


def _gap(gradient: Any, b: Any, signed_bounds: Any, at_bound: float) -> float:
    """For variables that lie between 0 and their signed bounds."""
    inside, moved = abs(b) < abs(signed_bounds) * (1 - at_bound), b != 0
    rises, falls = np.where(signed_bounds > 0, (inside, moved), (moved, inside))
    return max(0, gradient[rises].max(initial=-np.inf) - gradient[falls].min(initial=np.inf))


def optimality(
    model: Any, X: Any, y: Any, weights: Any = None, dtype: str = "float64"
) -> tuple[Any, Any]:
    """The gap and the objective of each class pair.

    `weights` include any class weights, and `dtype` is what the model's solver works in.
    """
    X, name = X.astype(np.result_type(X.dtype, np.float64), copy=False), type(model).__name__
    weights = np.ones(X.shape[0]) if weights is None else weights
    gaps, objectives = [], []
    for rows, signs, b in _problems(model, y, X.shape[0]):
        scores, bounds = _scores(model, X, rows, b), signs * weights[rows]
        if name == "SVC":
            linear_term, groups = signs @ b, [(signs - scores, b, model.C * bounds)]
        elif name == "NuSVC":
            bounds = bounds * abs(b).sum() / (model.nu * weights[rows].sum())
            sides = signs > 0, signs < 0
            linear_term, groups = 0, [(-scores[side], b[side], bounds[side]) for side in sides]
        elif name == "OneClassSVM":
            linear_term, groups = 0, [(-scores, b, bounds)]
        else:
            epsilon = model.epsilon if name == "SVR" else 0
            linear_term = y @ b - epsilon * abs(b).sum()
            groups = [
                (y - epsilon - scores, b.clip(min=0), model.C * bounds),
                (y + epsilon - scores, b.clip(max=0), -model.C * bounds),
            ]
            if name == "SVR":
                groups = [tuple(map(np.concatenate, zip(*groups, strict=True)))]
        gaps.append(max(_gap(*group, AT_BOUND[dtype]) for group in groups))
        objectives.append(linear_term - b @ scores / 2)
    return np.array(gaps), np.array(objectives)
