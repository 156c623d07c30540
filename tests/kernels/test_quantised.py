"""Dense rows as 16-bit integers, which every back end can multiply, if not always quickly."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from bench.optimality import kernel_matrix
from svmcore._kernels.features import FeatureKernel
from svmcore._kernels.formula import Formula
from svmcore._kernels.layout import Layout
from svmcore._runtime.matrix import Matrix
from svmcore._runtime.team import Team


def table(X, formula, precision=2, compact=False):
    layout = Layout(np.zeros(X.shape[1]), None, compact, X.shape[1])
    return FeatureKernel(Matrix(X), formula, layout, precision, Team()).tabulate(Team())


@pytest.mark.parametrize("kind", ["rbf", "poly", "sigmoid"])
@pytest.mark.parametrize("n_features", [1, 63, 64, 65, 130, 301])
@pytest.mark.parametrize("storage", [np.asfortranarray, np.float32, sp.csr_array])
def test_values_are_a_few_steps_from_the_true_ones(kind, n_features, storage):
    X = np.random.default_rng(0).uniform(-1, 1, size=(53, n_features))
    formula = Formula(kind, 1 / n_features, 0.5, 3)
    expected = kernel_matrix(X, X, *formula)
    assert_allclose(table(storage(X), formula), expected, rtol=0, atol=1e-4 * expected.max())


@pytest.mark.parametrize("n_filled", [1, 2, 3, 64, 200])
def test_rows_of_one_magnitude_neither_overflow_nor_round_one_way(n_filled):
    rng = np.random.default_rng(0)
    signs = np.vstack([np.ones(200), -np.ones(200), rng.choice([-1, 1], (30, 200))])
    X = signs * (np.arange(200) < n_filled) * rng.uniform(0.5, 1, (32, 1)) / np.sqrt(n_filled)
    assert_allclose(table(X, Formula("linear")), X @ X.T, rtol=0, atol=5e-7)


def test_each_stretch_has_a_scale_of_its_own():
    X = np.random.default_rng(0).normal(size=(20, 256)) * np.repeat([1e-30, 1e3, 0, 1e-3], 64)
    X[10:, 64:128] = 0
    assert_allclose(table(X, Formula("linear"))[10:], X[10:] @ X.T, rtol=0, atol=2e-9)


def test_a_row_beyond_float32_is_not_passed_off_as_finite():
    X = np.ones((3, 100))
    X[1, 70] = 1e200
    assert not np.isfinite(table(X, Formula("linear"))[1]).any()


@pytest.mark.parametrize("offset", [1e4, 1e9, 1e25, 1e200])
def test_rbf_is_right_among_rows_far_from_the_centre(offset):
    X = np.random.default_rng(0).normal(size=(50, 100))
    X[::7, 70] += offset
    expected = np.exp(-0.01 * cdist(X, X, "sqeuclidean"))
    assert_allclose(table(X, Formula("rbf", 0.01)), expected, rtol=0, atol=3e-5)


def test_compact_rows_are_refused():
    with pytest.raises(ValueError, match="compact"):
        table(np.eye(3), Formula("linear"), compact=True)


def test_float32_error_does_not_grow_with_the_features():
    X = np.random.default_rng(0).normal(size=(40, 5000))
    formula = Formula("rbf", 1 / 5000)
    assert_allclose(table(X, formula, 4), kernel_matrix(X, X, *formula), rtol=2e-6)
