"""Momentum between sweeps of SMO, and the carrying of moves while it runs."""

import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bench.optimality import kernel_matrix
from svmcore._runtime.monitor import Monitor
from svmcore._runtime.team import Team
from svmcore._solver.scheduling import solve
from tests.solver.problems import (
    LIMITS,
    assert_solved,
    each_shape,
    objective,
    random_problem,
    rbf_kernel,
    true_gap,
)

TOL = 1e-3


def creeping(n_rows, copies=1, n_groups=1, width=300):
    """A wide kernel and wide bounds, with too many free variables for pivoting."""
    X = np.random.default_rng(0).normal(size=(n_rows, 20))
    return X, random_problem(n_rows, copies, n_groups, width)


def solved(X, problem, n_jobs=1, monitor=None, **limits):
    with Team(n_jobs, monitor) as team:
        limits = LIMITS._replace(tol=TOL, **limits)
        return solve(rbf_kernel(X, 0.01, team), problem, None, limits, team)


def test_momentum_spares_most_of_the_steps():
    X, problem = creeping(2000, width=2000)
    solution = solved(X, problem)
    assert_solved(kernel_matrix(X, X, "rbf", 0.01), problem, solution, TOL)
    assert solution.n_steps[0] < 150_000  # SMO alone takes three times that.


@each_shape
def test_more_steps_never_lower_the_objective_or_leave_the_bounds(copies, n_groups):
    X, problem = creeping(400, copies, n_groups)
    K, objectives = kernel_matrix(X, X, "rbf", 0.01), []
    for max_iter in range(100, 6000, 173):
        solution = solved(X, problem, max_iter=max_iter)
        assert solution.gaps[0] == pytest.approx(true_gap(K, problem, solution), abs=1e-6)
        objectives.append(objective(K, problem, solution.b))
    assert (np.diff(objectives) > -1e-7 * abs(objectives[-1])).all()


@each_shape
def test_moves_carried_early_reach_every_row_once_on_any_number_of_threads(copies, n_groups):
    X, problem = creeping(5000, copies, n_groups)
    K = kernel_matrix(X, X, "rbf", 0.01)
    alone, shared = solved(X, problem), solved(X, problem, n_jobs=3)
    assert_solved(K, problem, shared, TOL)
    assert_allclose(shared.scores, K @ shared.coefficients, atol=0.05)
    assert_array_equal(alone.b, shared.b)
    assert_array_equal(alone.scores, shared.scores)


@pytest.mark.parametrize("n_reports", [1, 2, 3])
def test_an_interruption_also_ends_the_thread_that_runs_smo(n_reports):
    remaining, before = iter(range(n_reports - 1)), threading.active_count()

    def report(_):
        if next(remaining, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solved(*creeping(20_000), n_jobs=2, monitor=Monitor(report=report))
    assert threading.active_count() == before
