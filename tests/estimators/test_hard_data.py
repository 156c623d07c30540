"""Data that nobody cleaned ends converged, or with a clear error, or with a warning."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning

from bench.optimality import optimality
from svmcore import SVC, SVR, SVRCV, NuSVC
from tests.support import KERNEL_ESTIMATORS, assert_optimal, build, clouds, scores

each_estimator = pytest.mark.parametrize("name", KERNEL_ESTIMATORS)
each_size = pytest.mark.parametrize("n_rows", [60, 700])


def with_outlier(X):
    return np.vstack([X[:1] * 1e12, X[1:]])


def two_far_clusters(X):
    return X + 1e9 * (np.arange(len(X)) % 3 == 0)[:, np.newaxis]


ROUGH = {
    "offset": lambda X: X + 1e8,
    "scales": lambda X: X * [1, 1e9, 1e-3, 1],
    "outlier": with_outlier,
    "clusters": two_far_clusters,
    "constant columns": lambda X: X * [1, 0, 0, 1] + [0, 5, 0, 0],
}


@each_estimator
@each_size
@pytest.mark.parametrize("roughen", ROUGH.values(), ids=ROUGH)
def test_rbf_is_optimal_by_plain_differences(name, n_rows, roughen):
    X, y = clouds(n_rows)
    X = roughen(X)
    model = build(name, gamma=0.5).fit(X, y)
    K = np.exp(-0.5 * cdist(X, X, "sqeuclidean"))
    expected = K[:, model.support_] @ model.dual_coef_[0] + model.intercept_
    assert_allclose(scores(model, X), expected, atol=1e-6)
    assert_optimal(model.set_params(kernel="precomputed"), K, y)


@pytest.mark.parametrize("name", ["SVC", "NuSVC", "SVR", "NuSVR"])
@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("storage", [np.asarray, sp.csr_array])
@each_size
def test_an_offset_changes_nothing(name, kernel, storage, n_rows):
    X, y = clouds(n_rows)
    far = storage(X + 1e8)
    near_model, far_model = (build(name, kernel=kernel, tol=1e-6).fit(rows, y) for rows in (X, far))
    assert_allclose(scores(far_model, far), scores(near_model, X), atol=1e-3)


@pytest.mark.parametrize("name", ["SVC", "SVR", "NuSVR"])
@each_size
def test_unscaled_linear_problems_are_solved(name, n_rows):
    X, y = clouds(n_rows)
    X = X * [0.01, 3000, 1, 50]
    assert_optimal(build(name, kernel="linear").fit(X, y), X, y)


@pytest.mark.parametrize("name", ["SVC", "SVR", "NuSVR", "OneClassSVM"])
@pytest.mark.parametrize("gamma", [0, 1e-9, 1e6])
@each_size
def test_extreme_gamma(name, gamma, n_rows):
    X, y = clouds(n_rows)
    assert_optimal(build(name, gamma=gamma).fit(X, y), X, y)


@pytest.mark.parametrize("name", ["SVC", "SVR", "NuSVR", "OneClassSVM"])
@each_size
def test_duplicate_rows_with_opposite_labels(name, n_rows):
    X, y = clouds(n_rows)
    X = X[::2].repeat(2, axis=0)
    assert_optimal(build(name).fit(X, y), X, y)


@pytest.mark.parametrize("name", ["SVC", "SVR", "NuSVR", "OneClassSVM"])
@each_size
def test_an_indefinite_kernel_reaches_a_kkt_point(name, n_rows):
    X, y = clouds(n_rows)
    assert_optimal(build(name, kernel="sigmoid", gamma=0.5, coef0=-1).fit(X, y), X, y)


@each_size
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
def test_a_hard_margin_between_overlapping_classes_is_refused(n_rows, kernel):
    X, y = clouds(n_rows, 2, apart=0.5)
    if kernel == "rbf" and n_rows < 100:  # It can separate a few distinct rows.
        X[1] = X[0]
    with pytest.raises(ValueError, match="not separable"):
        SVC(C=np.inf, kernel=kernel).fit(X, y)


@pytest.mark.parametrize(
    ("shape", "seed", "power", "C", "gamma", "options"),
    [
        ((700, 331), 2, 1, 10, 0.03, {"tol": 1e-7, "cache_size": 0.5, "shrinking": False}),
        ((1200, 8), 0, 3, 3000, 0.1, {"tol": 1e-5, "cache_size": 0.5}),
        ((700, 331), 2, 3, 1000, 0.1, {"tol": 1e-5, "cache_size": 2}),
    ],
)
def test_late_trades_between_duplicates_leave_no_error(shape, seed, power, C, gamma, options):
    """Their rounding falls on so few rows that a sample of the scores misses it."""
    X, y = clouds(*shape, apart=1, seed=seed)
    X = (X**power)[np.random.default_rng(seed).integers(0, len(X) // 2, len(X))]
    assert_optimal(SVR(C=C, gamma=gamma / shape[1] / X.var(), **options).fit(X, y), X, y)


def test_duplicates_do_not_trade_on_their_rounding():
    """The free variables overflow this cache. Trading on, the fit took over a million steps."""
    rng = np.random.default_rng(0)
    X = 1.0 * (rng.random((1500, 14)) < 0.5)
    y = X[:, :10].sum(axis=1) + rng.normal(size=1500) > 5
    rows = rng.integers(0, 1500, 3000)
    model = SVC(C=1e4, gamma=0.05, cache_size=1).fit(X[rows], y[rows])
    assert_optimal(model, X[rows], y[rows])
    assert model.n_iter_ < 400_000


def test_a_fit_that_chases_its_float32_rounding_goes_on_in_float64():
    """It takes about 350,000 steps. In float32 alone, ten times as many are not enough."""
    rng = np.random.default_rng(0)
    X = rng.lognormal(0, 0.7, size=(3000, 3))
    y = np.sin(X).sum(axis=1) + 0.3 * rng.normal(size=len(X))
    model = SVR(C=2.5e4, gamma=0.1, max_iter=1_500_000).fit(X, y)
    assert_optimal(model, X, y)
    search = SVRCV(Cs=[2.5e4], gammas=[0.1], max_iter=1_500_000, refit=False).fit(X, y)
    assert search.best_score_ > 0  # A fold that ran out of steps would have warned.


def test_a_hard_tube_that_cannot_hold_the_targets_is_refused():
    with pytest.raises(ValueError, match="within epsilon"):
        SVR(C=np.inf, kernel="linear").fit(*clouds())


@each_size
def test_a_hard_margin_that_exists_is_found(n_rows):
    X, y = clouds(n_rows, 6)
    model = SVC(C=np.inf, gamma=1).fit(X, y)
    assert_optimal(model, X, y)
    assert (model.decision_function(X) * (2 * y - 1)).min() > 1 - 1e-3


@each_size
def test_a_collapsed_margin_is_a_warning(n_rows):
    with pytest.warns(ConvergenceWarning, match="nu is too small"):
        model = NuSVC(nu=0.1, kernel="linear").fit(*clouds(n_rows, apart=0.2))
    assert model.fit_status_ == 1
    assert np.isfinite(model.decision_function([[0] * 4])).all()


@each_estimator
@pytest.mark.parametrize(
    ("parameters", "size"),
    [
        ({"kernel": "poly", "degree": 400, "gamma": 10}, 1),
        ({}, 1e200),
        ({"kernel": "linear"}, 1e200),
    ],
)
def test_overflow_is_an_error(name, parameters, size):
    X, y = clouds()
    with pytest.raises(ValueError, match="overflow"):
        build(name, **parameters).fit(X * size, y)


@each_estimator
@each_size
@pytest.mark.parametrize("roughen", ROUGH.values(), ids=ROUGH)
@pytest.mark.parametrize("kernel", ["linear", "poly"])
@pytest.mark.filterwarnings("always::sklearn.exceptions.ConvergenceWarning")
def test_what_float64_cannot_solve_is_said_so(name, n_rows, roughen, kernel, recwarn):
    X, y = clouds(n_rows)
    X = roughen(X)
    model = build(name, kernel=kernel, gamma=1).fit(X, y)
    assert np.isfinite(scores(model, X)).all()
    assert model.fit_status_ == len(recwarn)
    if recwarn:
        assert "with a KKT gap of" in str(recwarn[0].message)
    else:  # The oracle is given digits enough to judge.
        if kernel == "linear" and name != "OneClassSVM":
            X = X - np.median(X, axis=0)
        products = X.astype(np.longdouble) @ X.T.astype(np.longdouble)
        K = products if kernel == "linear" else products**3
        assert optimality(model.set_params(kernel="precomputed"), K, y)[0].max() <= 1.1e-3


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_a_finite_but_absurd_C_ends_with_a_warning(kernel):
    with pytest.warns(ConvergenceWarning, match="very large C"):
        SVR(C=1e100, kernel=kernel).fit(*clouds(300, 2))


def test_a_margin_too_small_to_divide_by_leaves_a_finite_model():
    X, y = clouds()
    with pytest.warns(ConvergenceWarning, match="margin collapsed"):
        assert np.isfinite(NuSVC(kernel="linear").fit(X * 1e-160, y).dual_coef_).all()


def test_rows_with_no_neighbours_cost_about_one_kernel_matrix():
    X, y = clouds(3000, 10)
    model = SVC(C=10, gamma=30).fit(X, y)
    assert_optimal(model, X, y)
    assert model.n_kernel_evaluations_ < 2 * 3000**2
