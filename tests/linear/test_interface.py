"""Parameters, input formats, attributes and prediction."""

import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from svmcore import LinearSVC, LinearSVR

from .cases import (
    CLASSIFIERS,
    assert_same_scores,
    each_objective,
    each_solver,
    make,
    problem,
    scores,
    steer,
)


@parametrize_with_checks([LinearSVC(), LinearSVR()])
@pytest.mark.filterwarnings("ignore")
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [LinearSVC, LinearSVR])
def test_defaults_are_scikit_learns(estimator):
    added = {"n_jobs": None, "warm_start": False, "max_time": None}
    assert estimator().get_params() == getattr(svm, estimator.__name__)().get_params() | added


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LinearSVC("l1", "hinge"), "Unsupported set"),
        (LinearSVC("l1", dual=True), "Unsupported set"),
        (LinearSVC(loss="hinge", dual=False), "Unsupported set"),
        (LinearSVR(dual=False), "Unsupported set"),
        (LinearSVC(C=np.inf), "'C'"),
        (LinearSVC(intercept_scaling=0), "'intercept_scaling'"),
        (LinearSVR(epsilon=-1), "'epsilon'"),
        (LinearSVR(loss="hinge"), "'loss'"),
    ],
)
def test_bad_parameters_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*problem("hinge"))


def wide_indices(X):
    X = sp.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def unsorted_and_read_only(X):
    flipped = sp.csr_array(X[:, ::-1])
    parts = flipped.data, X.shape[1] - 1 - flipped.indices, flipped.indptr
    for part in parts:
        part.flags.writeable = False
    return sp.csr_array(parts, shape=X.shape)


LAYOUTS = {
    "fortran": np.asfortranarray,
    "spaced rows": lambda X: np.hstack([X, X])[:, : X.shape[1]],
    "reversed rows": lambda X: X[::-1].copy()[::-1],
    "csr": sp.csr_matrix,
    "coo": sp.coo_array,
    "64-bit indices": wide_indices,
    "unsorted": unsorted_and_read_only,
}


@each_solver
@pytest.mark.parametrize("objective", ["hinge", "l1"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_does_not_matter(solver, objective, dtype, layout, monkeypatch):
    steer(monkeypatch, solver)
    X, y = problem(objective, 60, 19, n_classes=2)
    X = (X * (X > -0.1)).astype(np.float32).astype(np.float64)
    given = LAYOUTS[layout](X.astype(dtype))
    model = make(objective, tol=1e-8).fit(given, y)
    assert_same_scores(model, make(objective, tol=1e-8).fit(X, y), X)
    assert_allclose(scores(model, given), X @ model.coef_[0] + model.intercept_, atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_mostly_zero_dense_input_gives_the_sparse_model(dtype):
    X, y = problem("hinge", 1500, 100)
    X = (X * (X > 0.17)).astype(dtype)
    assert_array_equal(make("hinge").fit(X, y).coef_, make("hinge").fit(sp.csr_array(X), y).coef_)


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array, wide_indices])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_usable_input_is_not_copied(container, dtype):
    X, y = problem("hinge", 1000, 3000, n_classes=2)
    given = container(X.astype(dtype))
    tracemalloc.start()
    LinearSVC().fit(given, y).predict(given)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.size * np.dtype(dtype).itemsize / 2


@pytest.mark.parametrize("objective", CLASSIFIERS)
@pytest.mark.parametrize("fit_intercept", [True, False])
def test_a_weightless_class_keeps_its_column_and_is_never_predicted(objective, fit_intercept):
    X, y = problem(objective, n_classes=4)
    settings = {"fit_intercept": fit_intercept, "tol": 1e-8}
    model = make(objective, **settings).fit(X, y, sample_weight=y != 1)
    without = make(objective, **settings).fit(X[y != 1], y[y != 1])
    assert_array_equal(model.classes_, range(4))
    assert_allclose(scores(model, X)[:, [0, 2, 3]], scores(without, X), atol=1e-3)
    assert 1 not in model.predict(np.vstack([X, -1e6 * X]))
    assert 1 not in make(objective, class_weight={1: 0}).fit(X, y).predict(X)


@each_objective
def test_weights_that_are_all_zero_are_refused(objective):
    with pytest.raises(ValueError, match="weights"):
        make(objective).fit(*problem(objective), sample_weight=0)


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
def test_sparsify_and_densify_keep_the_scores(container):
    X, y = problem("l1")
    model = make("l1", C=0.1).fit(X, y)
    expected = scores(model, X)
    assert model.sparsify().coef_.nnz < 3 * X.shape[1]
    assert_allclose(scores(model, container(X)), expected, atol=1e-12)
    assert_array_equal(scores(model.densify(), X), expected)
    with pytest.raises(NotFittedError):
        LinearSVC().sparsify()


def test_edited_coefficients_are_used():
    X, y = problem("hinge")
    model = LinearSVC().fit(X, y)
    model.coef_, model.intercept_ = np.asfortranarray(np.arange(21).reshape(3, 7)), 2
    assert_allclose(scores(model, X), X @ model.coef_.T + 2)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("coef_", np.ones((3, 6))),
        ("coef_", np.ones((2, 7))),
        ("coef_", np.ones((3, 7, 1))),
        ("coef_", sp.csr_matrix(([1.0], [70], [0, 1, 1, 1]), shape=(3, 7))),
        ("intercept_", np.ones(2)),
        ("classes_", np.arange(5)),
        ("n_features_in_", 9),
    ],
)
def test_inconsistent_attributes_are_refused(name, value):
    X, y = problem("hinge")
    model = LinearSVC().fit(X, y)
    setattr(model, name, value)
    with pytest.raises(ValueError, match=r"coef_|indices|features"):
        model.predict(X)


def test_corrupt_indices_are_refused():
    X, y = problem("hinge")
    X = sp.csr_array(X)
    X.indices[-1] = 10**6
    with pytest.raises(ValueError, match="corrupt"):
        LinearSVC().fit(X, y)


@each_objective
def test_a_pickled_model_scores_the_same(objective):
    X, y = problem(objective)
    model = make(objective).fit(X, y)
    assert_array_equal(scores(pickle.loads(pickle.dumps(model)), X), scores(model, X))


def test_the_progress_bar_counts_classes(capsys):
    LinearSVC(verbose=1).fit(*problem("hinge"))
    assert "3/3" in capsys.readouterr().err
