"""Precomputed and callable kernels."""

import pickle
import sys

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_predict

from bench.optimality import kernel_matrix
from svmcore import SVC, SVR
from tests.support import KERNEL_ESTIMATORS, assert_optimal, build, clouds, scores


def gaussian(A, B):
    return kernel_matrix(A, B, "rbf", 0.3)


def shared_letters(first, second):
    return [[len(set(a) & set(b)) for b in second] for a in first]


@pytest.mark.parametrize("name", KERNEL_ESTIMATORS)
@pytest.mark.parametrize("n_rows", [60, 700])
def test_both_give_the_model_of_the_built_in_kernel(name, n_rows):
    (X, y), (probe, _) = clouds(n_rows, n_classes=3), clouds(600, seed=1)
    expected = scores(build(name, gamma=0.3, tol=1e-7).fit(X, y), probe)
    called = build(name, kernel=gaussian, tol=1e-7).fit(X, y)
    assert_allclose(scores(called, probe), expected, atol=1e-4)
    given = build(name, kernel="precomputed", tol=1e-7).fit(gaussian(X, X), y)
    assert_allclose(scores(given, gaussian(probe, X)), expected, atol=1e-4)
    assert called.support_vectors_.shape == given.support_vectors_.shape == (0, 0)


def test_a_float32_matrix_is_solved_as_it_stands():
    X, y = clouds(900)
    K = gaussian(X, X).astype(np.float32)
    assert_optimal(SVC(kernel="precomputed", C=100).fit(K, y), K, y)


def test_precomputed_under_cross_validation():
    X, y = clouds()
    given = cross_val_predict(SVR(kernel="precomputed", tol=1e-8), gaussian(X, X), y)
    assert_allclose(given, cross_val_predict(SVR(gamma=0.3, tol=1e-8), X, y), atol=1e-6)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system with holes")
def test_a_mapped_matrix_of_over_two_billion_entries(tmp_path):
    n_rows, (X, y) = 46_400, clouds(100)
    K = np.memmap(tmp_path / "kernel", np.float32, "w+", shape=(n_rows, n_rows))
    K[-100:, -100:] = gaussian(X, X)  # The last rows lie beyond entry 2**31.
    weights, labels = np.arange(n_rows) >= n_rows - 100, np.resize(y, n_rows)
    model = SVC(kernel="precomputed", tol=1e-6).fit(K, labels, weights)
    expected = SVC(gamma=0.3, tol=1e-6).fit(X, y).decision_function(X)
    assert_allclose(model.decision_function(K[-100:]), expected, atol=1e-4)


def test_a_matrix_that_is_no_kernel_is_named_after_the_labels():
    X, y = clouds()
    model, lopsided = SVC(kernel="precomputed"), np.triu(gaussian(X, X))
    with pytest.raises(ValueError, match="must be a square matrix"):
        model.fit(X, y)
    with pytest.raises(ValueError, match=r"not symmetric: K\[\d+, \d+\] is"):
        model.fit(lopsided, y)
    with pytest.raises(ValueError, match="greater than one"):
        model.fit(X, np.zeros(60))
    with pytest.raises(TypeError, match="Sparse precomputed"):
        model.fit(sp.eye_array(60), y)


def test_strings():
    words = ["aab", "abba", "cab", "xyz", "zyx", "yyx"]
    model = SVC(kernel=shared_letters, C=10).fit(words, [0, 0, 0, 1, 1, 1])
    assert model.shape_fit_ == (6,)
    assert not hasattr(model, "n_features_in_")
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(["bba", "zzy"]), [0, 1])


def test_a_callable_sees_blocks_and_then_only_support_vectors():
    X, y = clouds(2000, apart=4)
    calls = []

    def kernel(A, B):
        calls.append((A, B))
        return gaussian(A, B)

    model = SVC(kernel=kernel, cache_size=2).fit(X, y)
    assert max(len(A) * len(B) for A, B in calls) <= 512**2
    calls.clear()
    model.predict(X[:5])
    assert_array_equal(np.vstack([B for _, B in calls]), X[model.support_])


@pytest.mark.parametrize("failing_call", [0, 3])
def test_an_exception_in_the_callable_arrives_intact(failing_call):
    failure, calls = KeyError("mine"), []

    def kernel(A, B):
        calls.append(None)
        if len(calls) > failing_call:
            raise failure
        return gaussian(A, B)

    with pytest.raises(KeyError) as raised:
        SVC(kernel=kernel).fit(*clouds(900))
    assert raised.value is failure


@pytest.mark.parametrize(
    ("kernel", "cause"),
    [
        (lambda A, B: gaussian(B, A), "returned shape"),
        (lambda A, B: gaussian(A, A), "two different inputs"),
        (lambda A, B: gaussian(A, B) * np.nan, "NaN or infinity"),
    ],
)
def test_a_wrong_result_from_the_callable_is_an_error_at_fit(kernel, cause):
    with pytest.raises(ValueError, match=cause):
        SVC(kernel=kernel).fit(*clouds())
