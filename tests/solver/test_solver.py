"""The solver on general problems, which no formulation need produce."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize

from bench.optimality import kernel_matrix
from svmcore._kernels.precomputed import PrecomputedKernel
from svmcore._runtime.team import Team
from svmcore._solver.problems import Start
from svmcore._solver.progress import Status
from svmcore._solver.scheduling import solve
from tests.solver.problems import (
    LIMITS,
    assert_solved,
    each_shape,
    objective,
    random_problem,
    true_gap,
)


def gaussian(n_rows, gamma=0.5):
    X = np.random.default_rng(0).normal(size=(n_rows, 3))
    return kernel_matrix(X, X, "rbf", gamma)


def solved(K, problem, itemsize=8, start=None, n_jobs=1, **limits):
    with Team(n_jobs) as team:
        return solve(
            PrecomputedKernel(K, itemsize), problem, start, LIMITS._replace(**limits), team
        )


@each_shape
@pytest.mark.parametrize("seed", range(3))
def test_agrees_with_a_general_qp_solver(copies, n_groups, seed):
    K, problem = gaussian(14), random_problem(14, copies, n_groups, seed=seed)
    membership = problem.group.ravel() == np.arange(n_groups)[:, np.newaxis]
    reference = minimize(
        lambda b: -objective(K, problem, b),
        np.zeros(14 * copies),
        method="SLSQP",
        bounds=list(zip(problem.lower.ravel(), problem.upper.ravel(), strict=True)),
        constraints={"type": "eq", "fun": lambda b: membership @ b - problem.totals[0]},
        options={"ftol": 1e-12, "maxiter": 1000},
    )
    solution = solved(K, problem)
    assert objective(K, problem, solution.b) == pytest.approx(-reference.fun, abs=1e-6)
    reported = solution.linear_terms - solution.squared_norms / 2
    assert reported[0] == pytest.approx(-reference.fun, abs=1e-6)


@each_shape
@pytest.mark.parametrize("itemsize", [4, 8])
@pytest.mark.parametrize("limits", [{}, {"shrinking": False}, {"cache_size": 0.1}], ids=str)
def test_rounds_reach_the_optimum(copies, n_groups, itemsize, limits):
    K, problem = gaussian(701, gamma=3), random_problem(701, copies, n_groups)
    solution = solved(K, problem, itemsize, **limits)
    assert_solved(K, problem, solution)
    assert_allclose(solution.scores, K @ solution.coefficients, atol=1e-4)


def test_shrinking_saves_kernel_values():
    K, problem = gaussian(3000), random_problem(3000)
    with_it, without = (
        solved(K, problem, shrinking=on).kernel_counts[0, 0] for on in (True, False)
    )
    assert with_it < without


@each_shape
def test_pivoting_solves_what_smo_alone_would_crawl_through(copies, n_groups):
    X = np.random.default_rng(0).normal(size=(300, 5)) * [1, 10, 100, 1000, 0.1]
    K, problem = X @ X.T, random_problem(300, copies, n_groups)
    solution = solved(K, problem, tol=1e-4, max_iter=200_000)
    assert_solved(K, problem, solution, tol=1e-4)


@pytest.mark.parametrize("width", [1e2, 1e4, 1e7])
def test_the_gap_is_true_where_float32_is_far_too_coarse(width):
    K, problem = gaussian(400, gamma=0.05), random_problem(400, width=width)
    solution = solved(K, problem, itemsize=4, tol=1e-3)
    assert solution.statuses[0] == Status.CONVERGED
    b = solution.b.ravel()
    gradient = problem.linear.ravel() - K @ b
    gap = gradient[b < problem.upper.ravel()].max() - gradient[b > problem.lower.ravel()].min()
    assert gap <= 1.01e-3


def test_any_guess_leads_to_the_optimum_and_the_optimum_to_no_steps():
    K, problem = gaussian(300), random_problem(300, 2, 2)
    wild = Start(np.random.default_rng(5).normal(size=(300, 2)) * 9, np.zeros(300), np.zeros(300))
    first = solved(K, problem, start=wild)
    assert_solved(K, problem, first)
    again = solved(K, problem, start=Start(first.b.copy(), first.coefficients, first.scores))
    assert again.n_steps[0] == 0


def scaled_problem(n_rows, factor):
    """Its optimum is in proportion to `factor`, and nearly all at the bounds."""
    problem = random_problem(n_rows, width=1e-3)
    upper = problem.upper * factor
    totals = np.full((1, 1), upper.sum() / 2)
    return replace(
        problem, linear=problem.linear * factor, lower=0 * upper, upper=upper, totals=totals
    )


@pytest.mark.parametrize(("before", "after"), [(0.1, 0.3), (0.3, 0.1), (1 / 3, 1)])
def test_a_start_follows_its_bounds_without_a_pass_over_the_kernel(before, after):
    K, problem = gaussian(500), scaled_problem(500, after)
    first = solved(K, scaled_problem(500, before), tol=1e-8)
    start = Start(first.b.copy(), first.coefficients, first.scores, growth=after / before)
    again = solved(K, problem, start=start)
    assert_solved(K, problem, again)
    assert again.n_steps[0] == again.kernel_counts[0, 0] == 0


def test_an_error_that_a_start_declares_is_looked_for_beyond_the_extremes():
    K, problem = gaussian(900), random_problem(900)
    first = solved(K, problem, itemsize=4, tol=1e-3)
    gradient = problem.linear.ravel() - first.scores - first.offsets[0, 0]
    # A row at its bound now violates, but its stale score says that it rests.
    row = np.where(first.b.ravel() == problem.lower.ravel(), abs(gradient + 0.3), 9).argmin()
    scores = first.scores.copy()
    problem.linear[row] += 0.5
    scores[row] += 0.5
    start = Start(first.b.copy(), first.coefficients, scores, errors=0.5)
    assert_solved(K, problem, solved(K, problem, 4, start, tol=1e-3), tol=1e-3)


@pytest.mark.parametrize("max_iter", [0, 1, 50, 700])
def test_a_step_limit_leaves_a_feasible_point_and_its_true_gap(max_iter):
    K, problem = gaussian(900), random_problem(900)
    solution = solved(K, problem, itemsize=4, max_iter=max_iter)
    assert (solution.statuses[0], solution.n_steps[0]) == (Status.OUT_OF_STEPS, max_iter)
    assert solution.gaps[0] == pytest.approx(true_gap(K, problem, solution), rel=1e-6)


def test_a_tolerance_beyond_float64_stalls():
    K, problem = gaussian(300), random_problem(300)
    solution = solved(K, problem, itemsize=4, tol=1e-30)
    assert solution.statuses[0] == Status.STALLED
    assert true_gap(K, problem, solution) < 1e-10


def test_the_solution_does_not_depend_on_the_thread_count():
    K, problem = gaussian(3000, gamma=4), random_problem(3000)
    assert_array_equal(solved(K, problem, 4, n_jobs=1).b, solved(K, problem, 4, n_jobs=3).b)
