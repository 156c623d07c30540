"""The small steps around the solver, each against a plain restatement."""

from itertools import combinations, product

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize

from bench.optimality import kernel_matrix
from svmcore._kernels.formula import Formula
from svmcore._kernels.precomputed import PrecomputedKernel
from svmcore._runtime.matrix import Matrix
from svmcore._runtime.team import Team
from svmcore._training.calibration import stratified_folds
from svmcore._training.kernels import TrainingKernels
from svmcore._training.moments import pooled_variance
from svmcore._training.parts import pair_parts
from svmcore._training.probabilities import class_probabilities
from svmcore._training.sigmoid import fit_sigmoids
from svmcore._training.voting import vote
from tests.support import zipf_rows


@pytest.mark.parametrize("storage", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("offset", [0, 1e8])
def test_pooled_variance_counts_weights_as_copies(storage, offset):
    X, counts = zipf_rows(300, 13, 4) + offset, np.arange(300) % 3
    variance = pooled_variance(Matrix(storage(X)), counts.astype(float), Team())
    assert variance == pytest.approx(X.repeat(counts, axis=0).var(), rel=1e-9)


@pytest.mark.parametrize(("cache_size", "is_table"), [(2, True), (1, False)])
def test_dear_values_are_tabulated_in_float64_if_half_the_cache_holds_them(cache_size, is_table):
    X = np.random.default_rng(0).normal(size=(300, 500))
    kernels = TrainingKernels(
        Formula("rbf", 1e-3), X, centred=True, passes=2, cache_size=cache_size
    )
    kernel = kernels.for_bound(1, Team())
    assert (kernel.itemsize, isinstance(kernel, PrecomputedKernel)) == (4, is_table)
    assert isinstance(kernel.exact, PrecomputedKernel) == is_table
    assert_allclose(kernel.exact.tabulate(Team()), kernel_matrix(X, X, "rbf", 1e-3), rtol=1e-12)


def test_pair_parts_cover_each_live_pair_once_across_batches():
    labels = np.random.default_rng(0).choice([0, 1, 3, 4], 60)
    pairs, seen = list(combinations(range(5), 2)), {}
    for parts in pair_parts(np.arange(60), labels, 5, batch_rows=50):
        for pair, first, end in zip(parts.pairs, parts.starts, parts.starts[1:], strict=False):
            rows = parts.rows[first:end]
            seen[pairs[pair]] = sorted(rows)
            assert_array_equal(parts.targets[first:end] > 0, labels[rows] == pairs[pair][0])
    assert seen == {p: list(np.flatnonzero(np.isin(labels, p))) for p in pairs if 2 not in p}


def test_a_vote_is_in_doubt_whenever_an_error_could_change_it():
    pairs = list(combinations(range(4), 2))

    def winner(signs):
        return np.bincount(
            [i if s > 0 else j for s, (i, j) in zip(signs, pairs, strict=True)]
        ).argmax()

    values = np.array(list(product([-1.0, 0.01, 1.0], repeat=6)))
    assert_array_equal(vote(values, np.zeros(len(values)), 4), [winner(row) for row in values])
    for row, verdict in zip(values, vote(values, np.full(len(values), 0.1), 4), strict=True):
        possible = {
            winner(signs) for signs in product(*([-1, 1] if v == 0.01 else [v] for v in row))
        }
        assert verdict == -1 or possible == {verdict}
        assert verdict >= 0 or 0.01 in row


def test_folds_are_stratified_and_spare_a_lone_row():
    labels = np.array([0] * 50 + [1] * 10 + [2])
    folds = stratified_folds(labels, np.ones(61), 5, np.random.default_rng(0))
    assert_array_equal(np.bincount(folds[:50]), [10] * 5)
    assert_array_equal(np.bincount(folds[50:60]), [2] * 5)
    assert folds[60] == -1


@pytest.mark.parametrize("noise", [0.01, 1, 5])
def test_the_sigmoid_minimises_platts_loss(noise):
    rng = np.random.default_rng(0)
    signs = np.where(np.arange(200) < 60, 1.0, -1.0)
    values, weights = signs + noise * rng.normal(size=200), rng.uniform(0.5, 2, 200)
    above, below = weights[:60].sum(), weights[60:].sum()
    targets = np.where(signs > 0, (above + 1) / (above + 2), 1 / (below + 2))

    def loss(fitted):
        z = fitted[0] * values + fitted[1]
        return weights @ (np.logaddexp(0, z) - (1 - targets) * z)

    [fitted] = fit_sigmoids(np.array([0, 200]), values, signs, weights, Team())
    assert loss(fitted) == pytest.approx(minimize(loss, [0, 0]).fun, abs=1e-5)


@pytest.mark.parametrize("n_classes", [2, 3, 7])
def test_coupling_recovers_probabilities_that_explain_every_pair(n_classes):
    p = np.random.default_rng(0).dirichlet(np.full(n_classes, 3), 5)
    values = np.column_stack(
        [np.log(p[:, i] / p[:, j]) for i, j in combinations(range(n_classes), 2)]
    )
    ones = np.ones(values.shape[1])
    assert_allclose(class_probabilities(values, -ones, 0 * ones, n_classes), p, atol=1e-9)
