"""The objective of a fitted linear model, from its attributes and NumPy alone."""

from typing import Any

import numpy as np


def primal_objective(model: Any, X: Any, y: Any) -> float:
    """For a LinearSVC or LinearSVR fitted without weights. Classes' objectives are summed."""
    coef = np.atleast_2d(model.coef_)
    intercept = np.broadcast_to(model.intercept_, len(coef))
    weights = np.column_stack([coef, intercept / model.intercept_scaling])
    penalty = (weights**2).sum() / 2
    scores = X @ coef.T + intercept
    power = 2 if model.loss.startswith("squared") else 1
    if hasattr(model, "epsilon"):
        errors = np.abs(scores[:, 0] - y) - model.epsilon
    else:
        own = y[:, None] == np.unique(y)[-len(coef) :]
        errors = 1 - np.where(own, scores, -scores)
        if model.multi_class == "ovr":
            penalty = np.abs(weights).sum() if model.penalty == "l1" else penalty
        elif len(coef) == 1:  # `coef_` is the difference of two opposite vectors.
            penalty, power = penalty / 2, 1
        else:
            errors, power = (scores + ~own).max(axis=1) - scores[own], 1
    return float(penalty + model.C * (np.maximum(errors, 0) ** power).sum())
