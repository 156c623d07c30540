"""Every kernel, precision and layout against NumPy, at sizes that fill no vector evenly."""

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from bench.optimality import kernel_matrix
from svmcore._kernels.callback import CallbackKernel
from svmcore._kernels.expansion import Expansion
from svmcore._kernels.features import FeatureKernel
from svmcore._kernels.formula import Formula
from svmcore._kernels.layout import choose_layout
from svmcore._kernels.linear import LinearKernel
from svmcore._kernels.precomputed import PrecomputedKernel
from svmcore._kernels.rows import Scheme
from svmcore._runtime.matrix import Matrix
from svmcore._runtime.team import Team
from tests.support import zipf_rows

RNG = np.random.default_rng(0)
FORMULAS = [
    Formula("linear"),
    Formula("poly", 0.1, 0.7, 3),
    Formula("poly", 0.1, -0.5, 4),
    Formula("poly", 0.1, 0.0, 0),
    Formula("rbf", 0.05),
    Formula("sigmoid", 0.1, -0.3),
]
DATA = {
    "one value": RNG.normal(size=(1, 1)),
    "narrow": RNG.normal(size=(613, 3)),
    "wide": RNG.normal(size=(71, 301)) / 3,
    "compact": zipf_rows(277, 97, 5),
    "indexed": zipf_rows(263, 1999, 11),
}
ERRORS = {4: 3e-6, 8: 1e-14}  # relative to the largest value

each_formula = pytest.mark.parametrize("formula", FORMULAS, ids=str)
each_precision = pytest.mark.parametrize("itemsize", ERRORS)


def kernel_of(X, formula, itemsize):
    build = LinearKernel if formula.kind == "linear" else FeatureKernel
    layout = choose_layout(X, centred=formula.kind == "rbf")
    return build(Matrix(X), formula, layout, itemsize, Team())


def assert_gives(kernel, expected):
    weights = np.random.default_rng(1).normal(size=len(expected))
    error = ERRORS[kernel.itemsize] * abs(expected).max()
    with Team(2) as team:
        assert_allclose(kernel.tabulate(team), expected, rtol=0, atol=error)
        lines = np.stack([weights, weights[::-1], -weights][: 3 if kernel.sums_many else 1])
        assert_allclose(kernel.times(lines, team), expected @ lines.T, rtol=0, atol=30 * error)


@pytest.mark.parametrize(
    ("name", "compact", "indexed"),
    [("wide", False, False), ("compact", True, False), ("indexed", True, True)],
)
@pytest.mark.parametrize("storage", [np.asarray, sp.csr_array])
def test_the_layout_follows_the_values_and_not_their_storage(name, compact, indexed, storage):
    layout = choose_layout(storage(DATA[name]), centred=True)
    assert (layout.compact, layout.common_columns is not None) == (compact, indexed)


@pytest.mark.parametrize(("n_features", "compact"), [(200, True), (3000, False)])
def test_the_wider_the_rows_the_emptier_they_must_be_to_go_compact(n_features, compact):
    X = 1.0 * (np.random.default_rng(0).random((200, n_features)) < 0.3)
    assert choose_layout(X, centred=True).compact == compact


@each_formula
@each_precision
@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize("storage", [np.asfortranarray, sp.csr_array])
def test_blocks_and_sums(formula, itemsize, name, storage):
    X = DATA[name]
    kernel, expected = kernel_of(storage(X), formula, itemsize), kernel_matrix(X, X, *formula)
    assert_gives(kernel, expected)
    if itemsize == 4:
        assert_gives(kernel.exact, expected)


@each_precision
@pytest.mark.parametrize("storage", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("name", ["narrow", "indexed"])
@pytest.mark.parametrize("offset", [1e4, 1e9, 1e200])
def test_rbf_is_right_among_rows_far_from_the_centre(itemsize, storage, name, offset):
    X = DATA[name].copy()
    X[::7, 0] += offset
    expected = np.exp(-0.5 * cdist(X, X, "sqeuclidean"))
    kernel = kernel_of(storage(X), Formula("rbf", 0.5), itemsize)
    assert_allclose(kernel.tabulate(Team()), expected, rtol=0, atol=10 * ERRORS[itemsize])


@each_precision
def test_many_sources_span_groups_and_slabs(itemsize):
    X = sp.csr_array(zipf_rows(4500, 700, 9))
    wide = np.random.default_rng(2).normal(size=(700, 3100)) / 30
    for rows in X, wide:
        assert_gives(
            kernel_of(rows, FORMULAS[4], itemsize), kernel_matrix(rows, rows, *FORMULAS[4])
        )


def test_sums_do_not_depend_on_the_thread_count():
    X = np.random.default_rng(3).normal(size=(3000, 21))
    kernel = kernel_of(X, FORMULAS[4], 4)
    with Team(3) as team:
        weights = X[:, :1].T.copy()
        assert_array_equal(kernel.times(weights, team), kernel.times(weights, Team()))


@each_precision
@pytest.mark.parametrize("view", [np.asarray, np.asfortranarray, lambda K: K[::2, ::2]])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_precomputed(itemsize, view, dtype):
    K = view(kernel_matrix(DATA["narrow"], DATA["narrow"], "rbf").astype(dtype))
    assert_gives(PrecomputedKernel(K, itemsize), K.astype(np.float64))


def test_callback():
    K = kernel_matrix(DATA["narrow"], DATA["narrow"], "rbf")
    assert_gives(CallbackKernel(lambda a, b: K[np.ix_(a, b)], len(K)), K)


@each_formula
@each_precision
@pytest.mark.parametrize("name", ["narrow", "compact", "indexed"])
def test_expansion_adds_each_segment_to_its_columns(formula, itemsize, name):
    vectors, X = DATA[name][:200], DATA[name][200:]
    weights = np.random.default_rng(4).normal(size=(2, 200))
    sizes, columns = [67, 0, 133], [[0, 1], [0, 2], [1, 2]]
    scheme = Scheme(formula, choose_layout(vectors, centred=formula.kind == "rbf"), itemsize)
    expansion = Expansion(scheme, vectors, weights, sizes, columns, Team())

    K = kernel_matrix(X, vectors, *formula)
    first, last = K[:, :67] @ weights[:, :67].T, K[:, 67:] @ weights[:, 67:].T
    expected = np.column_stack([first[:, 0], first[:, 1] + last[:, 0], last[:, 1]])
    for rows in X, sp.csr_array(X):
        sums, _ = expansion.evaluate(rows, Team())
        assert_allclose(sums, expected, rtol=0, atol=30 * ERRORS[itemsize] * abs(K).max())
