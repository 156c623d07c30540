"""Limits, warm starts and interrupts."""

import _thread
import pickle
import threading
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from svmcore._runtime.monitor import Monitor
from svmcore._runtime.team import Team

from .cases import (
    CLASSIFIERS,
    assert_same_scores,
    each_objective,
    each_solver,
    make,
    problem,
    steer,
)


@each_objective
@pytest.mark.parametrize(("limit", "value"), [("max_iter", 1), ("max_time", 1e-9)])
def test_a_limit_leaves_a_usable_model_and_a_warning(objective, limit, value):
    X, y = problem(objective, 300)
    model = make(objective, tol=1e-9, **{limit: value})
    with pytest.warns(ConvergenceWarning, match=f"duality gap was .* reached {limit}") as caught:
        model.fit(X, y)
    assert caught[0].filename == __file__
    assert model.n_iter_ == 1 and model.duality_gap_ > model.tol
    assert model.score(X, y) > 0.4


@each_objective
@each_solver
def test_single_iterations_add_up_to_a_whole_fit(objective, solver, monkeypatch):
    steer(monkeypatch, solver)
    X, y = problem(objective)
    whole = make(objective, tol=1e-7).fit(X, y)
    model = make(objective, tol=1e-7, max_iter=1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for _ in range(3 * whole.n_iter_ + 3):
            model = pickle.loads(pickle.dumps(model.fit(X, y))).set_params(warm_start=True)
    assert model.duality_gap_ <= model.tol
    assert_same_scores(model, whole, X, atol=3e-3)


@each_objective
@each_solver
def test_a_warm_start_from_the_optimum_has_little_to_do(objective, solver, monkeypatch):
    steer(monkeypatch, solver)
    X, y = problem(objective)
    model = make(objective, tol=1e-8, warm_start=True).fit(X, y)
    assert model.set_params(tol=1e-3).fit(X, y).n_iter_ == 0


def other_loss(model):
    squared = "squared_" in model.loss
    loss = model.loss.removeprefix("squared_") if squared else f"squared_{model.loss}"
    if hasattr(model, "penalty"):
        return {"loss": loss, "penalty": "l2", "multi_class": "ovr"}
    return {"loss": loss}


# Each gives the parameters and the data of the earlier fit.
EARLIER_FITS = {
    "C": lambda model, X, y: ({"C": 30}, (X, y)),
    "loss": lambda model, X, y: (other_loss(model), (X, y)),
    "intercept": lambda model, X, y: ({"fit_intercept": False}, (X, y)),
    "labels": lambda model, X, y: ({}, (X, y[::-1])),
    "classes": lambda model, X, y: ({}, (X, y > 0)),
    "rows": lambda model, X, y: ({}, (X[:50], y[:50])),
    "features": lambda model, X, y: ({}, (X[:, :3], y)),
    "scale": lambda model, X, y: ({"C": 1e6, "fit_intercept": False}, (X / 1000, y)),
    "weightless class": lambda model, X, y: ({}, (X, y, y != 0)),
}


@each_objective
@pytest.mark.parametrize("solver", ["cholesky", "descent"])
@pytest.mark.parametrize("change", EARLIER_FITS)
def test_a_warm_start_never_changes_the_optimum(objective, solver, change, monkeypatch):
    steer(monkeypatch, solver)
    X, y = problem(objective)
    cold = make(objective, tol=1e-9, warm_start=True)
    parameters, data = EARLIER_FITS[change](cold, X, y)
    warm = make(objective, warm_start=True, **parameters).fit(*data)
    warm.set_params(**cold.get_params())
    assert_same_scores(warm.fit(X, y), cold.fit(X, y), X)


@each_objective
@pytest.mark.parametrize("value", [np.nan, 1e200])
def test_a_warm_start_survives_ruined_coefficients(objective, value):
    X, y = problem(objective)
    model = make(objective, tol=1e-8, warm_start=True).fit(X, y)
    model.coef_ = np.full_like(model.coef_, value)
    assert_same_scores(model.fit(X, y), make(objective, tol=1e-8).fit(X, y), X)


@pytest.mark.parametrize("objective", CLASSIFIERS[1:])
@each_solver
def test_ctrl_c_keeps_the_earlier_model_and_leaves_no_threads(objective, solver, monkeypatch):
    steer(monkeypatch, solver)
    X, y = problem(objective)
    model = make(objective, n_jobs=2).fit(X, y)
    earlier, n_threads = model.coef_.copy(), threading.active_count()
    X, y = problem(objective, 2000, 400, n_classes=100)
    # The monitor reports from inside the solver, so the signal cannot come too early or too late.
    monitor = Monitor(report=lambda _: _thread.interrupt_main())
    monkeypatch.setattr("svmcore._estimators.base.supervised", lambda *_: Team(2, monitor))
    with pytest.raises(KeyboardInterrupt):
        model.set_params(C=1e4, max_iter=-1).fit(X + 1, y)
    assert monitor.n_solved < monitor.n_problems
    assert_array_equal(model.coef_, earlier)
    assert threading.active_count() == n_threads
