"""Every solver reaches the optimum that scikit-learn does, and the gap that it reports is true."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from sklearn import svm

import svmcore
from bench.linear_objective import primal_objective

from .cases import (
    CLASSIFIERS,
    NEWTON_SOLVES,
    assert_same_scores,
    each_objective,
    each_solver,
    make,
    problem,
    steer,
)


def reference(objective, **parameters):
    return make(objective, svm, tol=1e-9, max_iter=10**6, **parameters)


@each_objective
@each_solver
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("parameters", [{"fit_intercept": False}, {"intercept_scaling": 2, "C": 3}])
def test_matches_scikit_learn(objective, solver, n_classes, parameters, monkeypatch):
    steer(monkeypatch, solver)
    X, y = problem(objective, n_classes=n_classes)
    ours = make(objective, tol=1e-8, **parameters).fit(X, y)
    theirs = reference(objective, **parameters).fit(X, y)
    assert ours.coef_.shape == theirs.coef_.shape
    assert np.shape(ours.intercept_) == np.shape(theirs.intercept_)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)


@pytest.mark.parametrize("objective", CLASSIFIERS)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_class_weights_match_scikit_learn(objective, n_classes):
    X, y = problem(objective, n_classes=n_classes)
    factors = {0: 0.3, 1: 2.5}
    ours = make(objective, tol=1e-8, class_weight=factors).fit(X, y)
    assert_same_scores(ours, reference(objective, class_weight=factors).fit(X, y), X)


@each_objective
@each_solver
@pytest.mark.parametrize("tol", [1e-1, 1e-3])
def test_the_reported_gap_bounds_the_objective(objective, solver, tol, monkeypatch):
    X, y = problem(objective, 300, 20)
    best = primal_objective(make(objective, tol=1e-9).fit(X, y), X, y)
    steer(monkeypatch, solver)
    model = make(objective, tol=tol).fit(X, y)
    assert model.duality_gap_ <= tol
    assert primal_objective(model, X, y) * (1 - model.duality_gap_) <= best * (1 + 1e-12)


@pytest.mark.parametrize("objective", NEWTON_SOLVES)
@pytest.mark.parametrize(
    ("n_rows", "n_features", "density"),
    [(20_000, 5, 1), (500, 49, 1), (700, 331, 1), (3000, 63, 0.1), (60, 150, 1)],
    ids=["sampled start", "two panels", "bands", "sparse products", "wide"],
)
def test_factors_agree_with_other_solvers(objective, n_rows, n_features, density, monkeypatch):
    X, y = problem(objective, n_rows, n_features, n_classes=2)
    X *= np.random.default_rng(1).random(X.shape) < density
    reached = []
    for solver in ("cholesky", "descent"):
        steer(monkeypatch, solver)
        model = make(objective, tol=1e-6).fit(sp.csr_array(X) if density < 1 else X, y)
        reached.append(primal_objective(model, X, y))
    assert reached[0] == pytest.approx(reached[1], rel=2e-6)


def test_a_hinge_is_solved_to_a_tight_tolerance():
    for seed in range(300):
        X, y = problem("hinge", 38, 6, seed=seed)
        assert make("hinge", C=10, tol=1e-10).fit(X, y).duality_gap_ <= 1e-10


def test_one_exact_step_solves_least_squares():
    X, y = problem("squared", 400, 101)
    model = make("squared", epsilon=0, fit_intercept=False).fit(X, y)
    assert model.n_iter_ == 1
    assert_allclose(model.coef_, np.linalg.solve(np.eye(101) / 2 + X.T @ X, X.T @ y), atol=1e-10)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("container", [np.asarray, sp.csc_array])
@pytest.mark.parametrize("parameters", [{"fit_intercept": False}, {"intercept_scaling": 10}])
def test_l1_min_c_is_where_the_first_weight_appears(n_classes, container, parameters):
    X, y = problem("l1", n_classes=n_classes)
    least = svmcore.l1_min_c(container(X), y, **parameters)
    for factor in (0.99, 1.01):
        model = make("l1", C=factor * least, tol=1e-8, **parameters).fit(X, y)
        assert (model.coef_.any() or np.any(model.intercept_)) == (factor > 1)
    expected = svm.l1_min_c(X, y, loss="log", **parameters)
    assert svmcore.l1_min_c(X, y, loss="log", **parameters) == pytest.approx(expected)


def test_l1_min_c_refuses_what_has_no_answer():
    with pytest.raises(ValueError, match="Ill-posed"):
        svmcore.l1_min_c([[0], [0]], [0, 1])
    with pytest.raises(ValueError, match="'loss' parameter of l1_min_c"):
        svmcore.l1_min_c([[0], [1]], [0, 1], loss="hinge")
