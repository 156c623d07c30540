"""Chooses the solvers for a linear problem from its shape."""

import math
from collections.abc import Callable

import numpy as np

from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats
from svmcore._solver.linear.crammer_singer import JointDescent
from svmcore._solver.linear.descent import IntervalDescent
from svmcore._solver.linear.design import Design
from svmcore._solver.linear.lasso import ColumnLassoStepper, GramLassoStepper
from svmcore._solver.linear.newton import solve_by_newton
from svmcore._solver.linear.problem import Form, Goal, JointProblem, Problem, Solution
from svmcore._solver.linear.steps import CholeskyStepper, ConjugateStepper, Stepper
from svmcore._tuning import linear as tuning

_BYTES_PER_ROW = 170  # of a problem and its solver
_CYCLES_PER_CALL = 1e4  # what a pass costs however small X is
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


class Plan:
    """How to solve the problems that share one X. `draw_seed` is called only if order matters."""

    def __init__(
        self, design: Design, form: Form, draw_seed: Callable[[], int], team: Team
    ) -> None:
        squared, l1, joint = form
        matrix, size = design.matrix, design.size
        n_factors = tuning.FACTORS_IF_SMOOTH if squared and not l1 else tuning.FACTORS_OTHERWISE
        passes = _newton_passes(design, n_factors)
        gram_fits = 2 * size**2 <= max(tuning.GRAM_VALUES, matrix.n_stored)
        uses_gram = gram_fits and passes < tuning.MOST_GRAM_PASSES
        if not uses_gram:
            well_posed = squared and matrix.n_rows > size
            passes = tuning.EASY_CONJUGATE_PASSES if well_posed else tuning.HARD_CONJUGATE_PASSES
        self.stepper: type[Stepper]
        if l1:
            self.stepper = GramLassoStepper if uses_gram else ColumnLassoStepper
        else:
            self.stepper = CholeskyStepper if uses_gram else ConjugateStepper
        # Methods that are cheap on easy data go first, unless the factors are cheap too.
        cheap_factors = uses_gram and passes < tuning.NEWTON_AT_ONCE
        small_columns = matrix.n_stored < tuning.COLUMNS_SHARE_OF_GRAM * size**2
        self.columns_first = l1 and uses_gram and small_columns and not cheap_factors
        self.descends = joint or not (l1 or cheap_factors)
        if self.descends:
            self.norms, self.seed = design.squared_norms(team), draw_seed()
            allowed = tuning.DESCENT_SHARE * passes
            self.descent_passes = min(tuning.TRIAL_SHARE * allowed, tuning.LONGEST_TRIAL), allowed

        room = max(tuning.WORKING_BYTES, tuning.WORKING_SHARE_OF_X * 8 * matrix.n_stored)
        each = _BYTES_PER_ROW * matrix.n_rows + 16 * size * (size if uses_gram else 1)
        self.at_once = max(1, int(room / each))

    def solve(self, problem: Problem, start: Solution | None, goal: Goal, team: Team) -> Solution:
        newton_has_begun = start is not None and start.sharpness > 0
        if self.descends and not newton_has_begun:
            descent = IntervalDescent(problem, self.norms, self.seed, team)
            start = descent.solve(_feasible(problem, start), goal, *self.descent_passes)
            if _is_final(start, goal, team):
                return start
        else:
            if start is None:
                start = self._sampled_start(problem, goal, team)
                if team.monitor.out_of_time() and start.weights.any():
                    goal = goal._replace(max_iter=0)  # It is a usable model already.
            if self.columns_first and not newton_has_begun:
                brief = goal._replace(max_iter=min(goal.max_iter, tuning.COLUMN_ITERATIONS))
                stepper = ColumnLassoStepper(problem.design, team)
                start = solve_by_newton(problem, stepper, start, brief)
                if _is_final(start, goal, team):
                    return start
        return solve_by_newton(problem, self.stepper(problem.design, team), start, goal)

    def solve_jointly(
        self, problem: JointProblem, start: Solution | None, goal: Goal, team: Team
    ) -> Solution:
        descent = JointDescent(problem, self.norms, self.seed, team)
        return descent.solve(_jointly_feasible(problem, start), goal)

    def _sampled_start(self, problem: Problem, goal: Goal, team: Team) -> Solution:
        """A rough solution on a sample of the rows, which spares the first and dearest steps."""
        step = tuning.SAMPLE_STEP
        count = len(problem.rows) // step
        if count < max(tuning.FEWEST_SAMPLED, tuning.SAMPLED_PER_WEIGHT * problem.design.size):
            return Solution(np.zeros(problem.design.size))
        # One row of each run, at an offset that never repeats, since labels may come in a cycle.
        runs = np.arange(count)
        chosen = runs * step + (runs * (_GOLDEN_RATIO * step)).astype(np.intp) % step
        sample = problem._replace(
            rows=problem.rows[chosen],
            lower=problem.lower[chosen],
            upper=problem.upper[chosen],
            costs=problem.costs[chosen] * tuning.SAMPLE_WEIGHT,
        )
        rough_goal = Goal(tuning.SAMPLE_GAP, tuning.SAMPLE_GAP, goal.max_iter)
        rough = self.solve(sample, None, rough_goal, team)
        return Solution(rough.weights, gap=tuning.SAMPLED_START_GAP)


def _is_final(solution: Solution, goal: Goal, team: Team) -> bool:
    at_limit = solution.n_iter >= goal.max_iter or team.monitor.out_of_time()
    return at_limit or not solution.gap > goal.tol


def _newton_passes(design: Design, n_factors: int) -> float:
    """The rough cost of a solution by Cholesky factors, in passes over X."""
    matrix = design.matrix
    row_length = matrix.n_stored / matrix.n_rows
    # A cycle does about 6 dense multiply-adds. Only a triangle is needed.
    products = matrix.n_rows * min(design.size**2 / 12, row_length**2)
    factors = n_factors * design.size**3 / 36
    return (products + factors) / (matrix.n_rows * design.row_cycles + _CYCLES_PER_CALL)


def _feasible(problem: Problem, start: Solution | None) -> Floats | None:
    if start is None or start.duals is None:
        return None
    cap = math.inf if problem.form.squared else 1.0
    lowest = np.where(np.isfinite(problem.upper), -cap, 0.0)
    return np.clip(start.duals, lowest, np.where(np.isfinite(problem.lower), cap, 0.0))


def _jointly_feasible(problem: JointProblem, start: Solution | None) -> Floats | None:
    if start is None or start.duals is None:
        return None
    own = problem.labels, np.arange(len(problem.labels))
    duals = np.minimum(start.duals.reshape(problem.n_classes, -1), 0.0)
    duals[own] = 0.0
    duals[own] = -duals.sum(axis=0)
    return duals / np.maximum(duals[own], 1.0)
