"""Small problems for the linear estimators, and ways to steer them to each solver."""

import math

import numpy as np
import pytest

import svmcore
from svmcore._tuning import linear as tuning

OBJECTIVES = {
    "squared_hinge": ("LinearSVC", {}),
    "hinge": ("LinearSVC", {"loss": "hinge"}),
    "l1": ("LinearSVC", {"penalty": "l1"}),
    "crammer_singer": ("LinearSVC", {"multi_class": "crammer_singer"}),
    "absolute": ("LinearSVR", {"epsilon": 0.1}),
    "squared": ("LinearSVR", {"epsilon": 0.1, "loss": "squared_epsilon_insensitive"}),
}
CLASSIFIERS = [name for name, (estimator, _) in OBJECTIVES.items() if estimator == "LinearSVC"]
NEWTON_SOLVES = [name for name in OBJECTIVES if name != "crammer_singer"]

# Under the L1 penalty, the second and third both mean steps on copied columns.
SOLVERS = {
    "cholesky": {"NEWTON_AT_ONCE": math.inf},
    "descent": {"MOST_GRAM_PASSES": 0, "DESCENT_SHARE": math.inf},
    "conjugate": {"MOST_GRAM_PASSES": 0, "DESCENT_SHARE": 1e-9},
}

each_objective = pytest.mark.parametrize("objective", OBJECTIVES)
each_solver = pytest.mark.parametrize("solver", SOLVERS)


def steer(monkeypatch, solver):
    for name, value in SOLVERS[solver].items():
        monkeypatch.setattr(tuning, name, value)


def make(objective, module=svmcore, **parameters):
    estimator, fixed = OBJECTIVES[objective]
    return getattr(module, estimator)(**{"random_state": 0, **fixed, **parameters})


def problem(objective, n_rows=90, n_features=7, n_classes=3, seed=0):
    """Noisy linear data. Every class has a row."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_features)) / math.sqrt(n_features)
    signal = 2 * X @ rng.normal(size=(n_features, n_classes)) + rng.normal(size=(n_rows, n_classes))
    if objective not in CLASSIFIERS:
        return X, signal[:, 0] + 1
    y = signal.argmax(axis=1)
    y[:n_classes] = range(n_classes)
    return X, y


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


def assert_same_scores(first, second, X, atol=1e-3):
    np.testing.assert_allclose(scores(first, X), scores(second, X), rtol=0, atol=atol)
