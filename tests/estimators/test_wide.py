"""Dense rows of many features, where sums may be quantised. That must never show in a result."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from svmcore import SVC, SVCCV
from svmcore._kernels.formula import Formula
from svmcore._runtime.team import Team
from svmcore._training.evaluators import FormulaEvaluator
from tests.support import KERNEL_ESTIMATORS, assert_optimal, build, clouds, on_the_boundary

X, Y = clouds(900, 331, apart=2.5)
each_kernel = pytest.mark.parametrize("kernel", ["rbf", "poly", "sigmoid"])


@pytest.mark.parametrize("name", KERNEL_ESTIMATORS)
@pytest.mark.parametrize("cache_size", [200, 0.2])
@pytest.mark.parametrize("tol", [1e-3, 1e-7])
def test_fits_are_optimal(name, cache_size, tol):
    assert_optimal(build(name, cache_size=cache_size, tol=tol).fit(X, Y), X, Y)


@each_kernel
@pytest.mark.parametrize("C", [0.1, 3000])
def test_so_they_are_under_each_kernel(kernel, C):
    assert_optimal(SVC(kernel=kernel, C=C, gamma=1e-4, coef0=0.2).fit(X, Y), X, Y)


@pytest.mark.parametrize("seed", range(8))
def test_so_they_are_when_rounding_is_far_over_tol(seed):
    """Duplicates trade large coefficients late, and rows enter after the others were made exact."""
    X, y = clouds(700, 331, apart=1, seed=seed)
    rows = np.random.default_rng(seed).integers(0, 700, 1200)
    X, y = X[rows] ** 3, y[rows]
    model = SVC(C=1000, gamma=1e-5, tol=1e-7, cache_size=[200, 2][seed % 2])
    assert_optimal(model.fit(X, y), X, y)


def test_so_they_are_for_many_classes_and_beside_calibration():
    X, y = clouds(1500, 331, n_classes=3, apart=2.5)
    assert_optimal(SVC(probability=True, random_state=0, cache_size=5).fit(X, y), X, y)


def test_so_is_the_refit_of_a_search():
    assert_optimal(SVCCV(Cs=[1, 10], gammas=[0.004], cache_size=5).fit(X, Y).best_estimator_, X, Y)


def test_the_threads_do_not_change_the_model():
    one, three = (SVC(C=10, n_jobs=n_jobs).fit(X, Y) for n_jobs in (1, 3))
    assert_array_equal(one.dual_coef_, three.dual_coef_)


ROWS = {
    "plain": X,
    "few": X[:6],
    "duplicated": np.tile(X[:10], (90, 1)),
    "three levels": np.digitize(X, [-0.9, 0.3]) ** 2 / 3,
    "heavy-tailed": X**3,
    "uneven": X * 8 / np.arange(1, 332),
}


@each_kernel
@pytest.mark.parametrize("name", ["SVC", "OneClassSVM"])
@pytest.mark.parametrize("rows", ROWS.values(), ids=ROWS)
@pytest.mark.parametrize("precision", [2, 4])
def test_errors_are_well_within_their_bound(kernel, name, rows, precision):
    estimator = build(name, kernel=kernel, gamma=0.002, coef0=0.2).fit(rows, Y[: len(rows)])
    model = estimator._predictor().model
    evaluator = FormulaEvaluator(model, Formula(*model.kernel))
    probe = np.vstack([X, rows, rows + 0.1, 2 * rows])
    sums, bounds = evaluator.rounded(probe, precision, Team())
    assert (abs(sums - evaluator.exact(probe, Team())).ravel() < 0.5 * bounds).all()


@each_kernel
def test_labels_hold_even_on_the_boundary(kernel):
    model = SVC(kernel=kernel, gamma=0.002, coef0=0.2).fit(X[:300], Y[:300])
    probe = np.vstack([on_the_boundary(model, X[:200]), X])
    assert_array_equal(model.predict(probe), model.decision_function(probe) >= 0)
