"""A trained linear model, and its scores."""

from typing import NamedTuple

import numpy as np

from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats
from svmcore._solver.linear.design import Design

# What a solver needs, beside the weights, to go on where it stopped: a problem's
# duals, sharpness and gap. Plain values, so that stored models name no class of ours.
Progress = tuple[Floats | None, float, float]


class LinearModel(NamedTuple):
    coef: Floats  # (n_models, n_features)
    intercept: Floats  # (n_models,)
    progress: list[Progress]  # for each problem solved
    gap: float = np.inf  # the worst relative duality gap
    n_iter: int = 0
    shortfall: str | None = None  # why it has not converged


def scores(X: Features, coef: Features, intercept: Floats, team: Team) -> Floats:
    """`X @ coef.T + intercept`. `coef` is a C-ordered float64 array, or CSR."""
    if isinstance(coef, np.ndarray):
        products = Design(X, 0.0).scores(coef, team)
    else:
        products = X @ coef.T
        if not isinstance(products, np.ndarray):
            products = products.toarray()
    products += intercept
    return products
