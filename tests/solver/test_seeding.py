"""The start that NuSVC and OneClassSVM build in instalments."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bench.optimality import kernel_matrix
from svmcore import NuSVC, OneClassSVM
from svmcore._runtime.team import Team
from svmcore._solver.problems import Start
from svmcore._solver.scheduling import solve
from tests.solver.problems import LIMITS, objective, random_problem, rbf_kernel, true_gap
from tests.support import assert_optimal, clouds

X, Y = clouds(1500, 5)
K = kernel_matrix(X, X, "rbf", 0.2)


def with_mass(shares, upper):
    """Nothing but the quadratic term, and in each group that share of what its bounds allow."""
    problem = random_problem(len(X), n_groups=len(shares))
    signs = np.sign(shares)[problem.group]
    bounds = signs * upper[:, np.newaxis]
    totals = np.abs(shares) * np.bincount(problem.group.ravel(), bounds.ravel())
    return replace(
        problem,
        linear=np.zeros_like(bounds),
        lower=np.minimum(bounds, 0),
        upper=np.maximum(bounds, 0),
        totals=totals[np.newaxis],
    )


def start_of(problem, start=None):
    return solve(rbf_kernel(X, 0.2, Team()), problem, start, LIMITS._replace(max_iter=0), Team())


BOUNDS = {
    "equal": np.ones(len(X)),
    "some zero": np.arange(len(X)) % 3 / 2,
    "one outweighs the rest": np.where(np.arange(len(X)) == 7, 1e4, 1.0),
    "over many orders": np.logspace(-9, 0, len(X)),
}


@pytest.mark.parametrize("upper", BOUNDS.values(), ids=BOUNDS)
@pytest.mark.parametrize("shares", [[1e-4], [0.3], [0.999], [0.02, -0.5], [0.999, -0.2]])
def test_the_start_is_feasible_and_its_scores_are_current(shares, upper):
    problem = with_mass(shares, upper)
    start = start_of(problem)
    assert start.gaps[0] == pytest.approx(true_gap(K, problem, start), rel=1e-4)
    assert_allclose(start.scores, K @ start.b.ravel(), atol=1e-5 * abs(start.b).sum())


def test_it_has_most_of_the_gain_that_a_random_start_leaves():
    problem = with_mass([0.2], BOUNDS["equal"])
    at_random = Start.from_guess(1.0 * (np.arange(len(X)) % 5 == 0)[:, np.newaxis])
    best = solve(rbf_kernel(X, 0.2, Team()), problem, None, LIMITS, Team())
    worst, seeded, best = (
        objective(K, problem, point.b)
        for point in (start_of(problem, at_random), start_of(problem), best)
    )
    assert best - seeded < 0.05 * (best - worst)


@pytest.mark.parametrize("nu", [0.002, 0.5, 1.0])
@pytest.mark.parametrize("estimator", [NuSVC, OneClassSVM])
def test_fits_on_sorted_rows_are_optimal_over_the_range_of_nu(estimator, nu):
    order = np.lexsort([X[:, 0], Y])
    rows, y = X[order] + 3 * Y[order, np.newaxis], Y[order]
    assert_optimal(estimator(nu=nu).fit(rows, y), rows, y)
