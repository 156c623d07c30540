"""General problems, which no formulation need produce, and the check of a solution."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from svmcore._kernels.features import FeatureKernel
from svmcore._kernels.formula import Formula
from svmcore._kernels.layout import choose_layout
from svmcore._runtime.matrix import Matrix
from svmcore._solver.problems import Limits, Problems
from svmcore._solver.progress import Status

LIMITS = Limits(tol=1e-6, max_iter=-1, cache_size=200, shrinking=True)
each_shape = pytest.mark.parametrize(("copies", "n_groups"), [(1, 1), (1, 2), (2, 1), (2, 2)])


def random_problem(n_rows, copies=1, n_groups=1, width=1.0, seed=0):
    rng, shape = np.random.default_rng(seed), (n_rows, copies)
    lower, upper = -width * rng.random(shape), width * rng.random(shape)
    lower[0] = upper[0] = 0
    group = rng.integers(0, n_groups, shape, np.int8)
    totals = np.bincount(group.ravel(), rng.uniform(lower, upper).ravel())[np.newaxis]
    rows = np.array([0, n_rows]), np.arange(n_rows)
    return Problems(
        *rows, rng.normal(size=shape), lower, upper, group, totals, np.ones(1), np.zeros(1)
    )


def rbf_kernel(X, gamma, team):
    return FeatureKernel(Matrix(X), Formula("rbf", gamma), choose_layout(X, centred=True), 4, team)


def objective(K, problem, b):
    coefficients = b.reshape(problem.linear.shape).sum(axis=1)
    return problem.linear.ravel() @ b.ravel() - coefficients @ K @ coefficients / 2


def true_gap(K, problem, solution):
    b = solution.b
    assert ((problem.lower <= b) & (b <= problem.upper)).all()
    assert_allclose(np.bincount(problem.group.ravel(), b.ravel()), problem.totals[0], atol=1e-8)
    gradient = problem.linear - (K @ b.sum(axis=1))[:, np.newaxis]
    return max(
        gradient[ours & (b < problem.upper)].max() - gradient[ours & (b > problem.lower)].min()
        for ours in (problem.group == group for group in np.unique(problem.group))
    )


def assert_solved(K, problem, solution, tol=LIMITS.tol):
    assert solution.statuses[0] == Status.CONVERGED
    gap = true_gap(K, problem, solution)
    assert gap <= 1.01 * tol
    assert solution.gaps[0] == pytest.approx(max(gap, 0), abs=0.01 * tol)
