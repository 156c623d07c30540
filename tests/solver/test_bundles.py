"""Several problems on the same rows, and working sets of near rows, under a built-in kernel."""

from dataclasses import fields

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bench.optimality import kernel_matrix
from svmcore._runtime.team import Team
from svmcore._solver.problems import Problems
from svmcore._solver.progress import Status
from svmcore._solver.scheduling import solve
from tests.solver.problems import (
    LIMITS,
    assert_solved,
    each_shape,
    random_problem,
    rbf_kernel,
    true_gap,
)

TOL = 1e-3


def points(n_rows):
    return np.random.default_rng(0).normal(size=(n_rows, 3))


def folds_of(n_rows, copies, n_groups, width, n_folds=4):
    """A problem with a different share of its rows held at 0 each time."""
    folds = [random_problem(n_rows, copies, n_groups, width) for _ in range(n_folds)]
    for number, fold in enumerate(folds):
        fold.lower[number::n_folds] = fold.upper[number::n_folds] = fold.totals[:] = 0
    return folds


def solved(X, gamma, problems, n_jobs=1, n_series=None, **limits):
    joined = {
        field.name: np.concatenate([getattr(problem, field.name) for problem in problems])
        for field in fields(Problems)
    }
    joined["starts"] = starts = np.arange(len(problems) + 1) * len(X)
    limits = LIMITS._replace(**{"tol": TOL, **limits})
    with Team(n_jobs) as team:
        kernel = rbf_kernel(X, gamma, team)
        whole = solve(
            kernel, Problems(**joined), None, limits, team, None, n_series or len(problems)
        )
    return [whole.between(k, k + 1, starts) for k in range(len(problems))]


@each_shape
@pytest.mark.parametrize("limits", [{}, {"shrinking": False}, {"cache_size": 0.5}], ids=str)
@pytest.mark.parametrize(("n_rows", "gamma"), [(50, 1), (1200, 0.5), (2000, 20)])
def test_each_member_reaches_its_own_optimum(copies, n_groups, limits, n_rows, gamma):
    X, folds = points(n_rows), folds_of(n_rows, copies, n_groups, width=5)
    K = kernel_matrix(X, X, "rbf", gamma)
    for fold, solution in zip(folds, solved(X, gamma, folds, **limits), strict=True):
        assert_solved(K, fold, solution, TOL)
        assert_allclose(solution.scores, K @ solution.coefficients, atol=TOL)


def test_unrelated_members_with_tolerances_of_their_own():
    X, problems = points(900), [random_problem(900, seed=seed) for seed in range(3)]
    K = kernel_matrix(X, X, "rbf", 2)
    for problem, unit in zip(problems, (1, 1e-3, 30), strict=True):
        problem.gap_unit[:] = unit
    for problem, solution in zip(problems, solved(X, 2, problems), strict=True):
        assert_solved(K, problem, solution, TOL * problem.gap_unit[0])


def test_a_member_that_stalls_does_not_hold_back_the_others():
    X, folds = points(300), folds_of(300, 1, 1, width=1)
    folds[1].gap_unit[:] = 1e-30
    statuses = [solution.statuses[0] for solution in solved(X, 1, folds)]
    assert statuses == [Status.CONVERGED, Status.STALLED, Status.CONVERGED, Status.CONVERGED]


@pytest.mark.parametrize("max_iter", [0, 40, 3000])
def test_each_member_gets_the_whole_step_limit(max_iter):
    X, folds = points(2000), folds_of(2000, 1, 1, width=50)
    K = kernel_matrix(X, X, "rbf", 5)
    for fold, solution in zip(folds, solved(X, 5, folds, max_iter=max_iter), strict=True):
        assert (solution.statuses[0], solution.n_steps[0]) == (Status.OUT_OF_STEPS, max_iter)
        assert solution.gaps[0] == pytest.approx(true_gap(K, fold, solution), rel=1e-6)


def test_members_share_kernel_values():
    X, folds = points(3000), folds_of(3000, 1, 1, width=0.1)
    together, apart = (
        sum(solution.kernel_counts[0, 0] for solution in solved(X, 0.5, folds, n_series=n))
        for n in (4, 1)
    )
    assert together < 0.6 * apart


def test_held_out_scores_are_exact_where_float32_is_far_too_coarse():
    X, folds = points(400), folds_of(400, 1, 1, width=1e4)
    K = kernel_matrix(X, X, "rbf", 0.05)
    for fold, solution in zip(folds, solved(X, 0.05, folds, scores_held_out=True), strict=True):
        held_out = (fold.lower == fold.upper)[:, 0]
        assert_allclose(solution.scores[held_out], K[held_out] @ solution.coefficients, atol=TOL)


@each_shape
@pytest.mark.parametrize("gamma", [10, 150])
def test_neighbourhoods_reach_the_optimum_with_thousands_free(copies, n_groups, gamma):
    X, problem = points(2500), random_problem(2500, copies, n_groups, width=30)
    [solution] = solved(X, gamma, [problem])
    assert_solved(kernel_matrix(X, X, "rbf", gamma), problem, solution, TOL)
    assert ((problem.lower < solution.b) & (solution.b < problem.upper)).sum() > 800


@pytest.mark.parametrize("n_folds", [2, 5])
def test_the_solutions_do_not_depend_on_the_thread_count(n_folds):
    X, folds = points(3000), folds_of(3000, 1, 1, 30, n_folds)
    for alone, shared in zip(solved(X, 10, folds), solved(X, 10, folds, n_jobs=3), strict=True):
        assert_array_equal(alone.b, shared.b)
