"""Data that nobody cleaned, threads and memory."""

import gc
import multiprocessing
import sys
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from bench.linear_objective import primal_objective

from .cases import NEWTON_SOLVES, each_objective, each_solver, make, problem, scores, steer


def far_row(X, factor):
    return np.vstack([factor * X[:1], X[1:]])


AWKWARD = {
    "offset of 1e4": lambda X: X + 1e4,
    "scales 1e9 apart": lambda X: X * np.logspace(-4, 5, X.shape[1]),
    "timestamps": lambda X: np.column_stack([X, 1.7e9 + 1e5 * np.arange(len(X))]),
    "outlier": lambda X: far_row(X, 1e5),
    "constant columns": lambda X: np.column_stack([X, np.ones((len(X), 2)), np.zeros(len(X))]),
    "copied columns": lambda X: np.hstack([X, X]),
    "conflicting rows": lambda X: X[np.arange(len(X)) % 5],
    "zeros": lambda X: sp.csr_array(X.shape),
    "tiny": lambda X: X * 1e-200,
}
EXTREME = {
    "offset of 1e8": lambda X: X + 1e8,
    "outlier of 1e20": lambda X: far_row(X, 1e20),
    "1e120": lambda X: X * 1e120,
    "1e300": lambda X: X * 1e300,
}


@pytest.mark.parametrize("objective", NEWTON_SOLVES)
@pytest.mark.parametrize("spoil", AWKWARD)
def test_awkward_data_converges_at_default_settings(objective, spoil):
    X, y = problem(objective, 200)
    assert make(objective).fit(AWKWARD[spoil](X), y).duality_gap_ <= 1e-4


@each_objective
@each_solver
@pytest.mark.parametrize("spoil", EXTREME)
def test_extreme_data_ends_true_or_loud(objective, solver, spoil, monkeypatch):
    steer(monkeypatch, solver)
    X, y = problem(objective, 30, 3)
    X = EXTREME[spoil](X)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            model = make(objective).fit(X, y)
        except ValueError as error:
            assert "overflowed" in str(error)
            return
    assert np.isfinite(scores(model, X)).all()
    assert [w.category for w in caught] == [ConvergenceWarning] * (model.duality_gap_ > model.tol)
    if not caught:  # Then it is as good as any model, such as one that ignores X.
        blind = make(objective).fit(0 * X, y)
        assert primal_objective(model, X, y) <= 1.001 * primal_objective(blind, X, y)


@pytest.mark.parametrize("objective", NEWTON_SOLVES)
def test_a_fit_without_a_limit_ends_when_rounding_stops_it(objective):
    X, y = problem(objective)
    with pytest.warns(ConvergenceWarning, match="rounding errors .* scale the features"):
        make(objective, max_iter=-1).fit(X * 1e60, y)


def test_a_wild_target_does_not_end_a_robust_fit_early():
    X, y = problem("absolute")
    fits = [make("absolute").fit(X, np.r_[wild, y[1:]]) for wild in (1e2, 1e12)]
    assert_allclose(fits[0].coef_, fits[1].coef_, atol=1e-3)


@each_objective
@pytest.mark.parametrize(
    ("n_rows", "n_features", "n_classes", "solver"),
    [(30_000, 12, 2, "cholesky"), (900, 330, 2, "cholesky"), (4000, 40, 3, "conjugate")],
)
def test_thread_count_changes_no_bit(objective, n_rows, n_features, n_classes, solver, monkeypatch):
    steer(monkeypatch, solver)
    X, y = problem(objective, n_rows, n_features, n_classes)
    one, *others = (make(objective, tol=1e-2, n_jobs=n).fit(X, y) for n in (1, 2, 5))
    for other in others:
        assert_array_equal(other.coef_, one.coef_)
        assert_array_equal(scores(other, X), scores(one, X))


def shuffled_fit(seed):
    return make("crammer_singer", random_state=seed, n_jobs=2).fit(*problem("hinge", 2000)).coef_


def test_concurrent_fits_each_have_their_own_generator():
    expected = [shuffled_fit(seed) for seed in range(3)]
    assert (expected[0] != expected[1]).any()
    with ThreadPoolExecutor(3) as pool:
        assert_array_equal(list(pool.map(shuffled_fit, [0, 1, 2] * 2)), expected * 2)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_can_fit():
    expected = shuffled_fit(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(pool.apply_async(shuffled_fit, [0]).get(timeout=60), expected)


def test_newtons_method_draws_no_random_numbers():
    generator = np.random.RandomState(0)
    make("hinge", random_state=generator).fit(*problem("hinge"))
    assert generator.rand() == np.random.RandomState(0).rand()


@each_solver
def test_repeated_fits_leak_nothing(solver, monkeypatch):
    steer(monkeypatch, solver)
    X, y = problem("hinge", 12, 3)

    def held_after(n_rounds):
        for _ in range(n_rounds):
            for objective in ("hinge", "l1", "crammer_singer", "absolute"):
                make(objective, tol=0.1).fit(X, y).predict(X)
        gc.collect()
        sys._clear_type_cache()  # It holds on to names, the more under a sanitizer.
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    before = held_after(10)
    growth = held_after(85) - before
    tracemalloc.stop()
    assert growth < 10_000
