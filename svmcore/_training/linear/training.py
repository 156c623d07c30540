"""Turns classification and regression into linear problems, and their solutions into a model."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats, Integers
from svmcore._solver.linear.compress import compressed
from svmcore._solver.linear.design import Design
from svmcore._solver.linear.problem import Form, Goal, JointProblem, Problem, Solution
from svmcore._solver.linear.solve import Plan
from svmcore._training.linear import diagnosis
from svmcore._training.linear.model import LinearModel, Progress
from svmcore._tuning import linear as tuning

# The intercept of a class that has no weight: finite, yet below any real score.
NEVER = float(np.finfo(np.float32).min)


class Settings(NamedTuple):
    C: float
    form: Form
    bias: float  # the constant column; 0 for no intercept
    tol: float
    max_iter: int  # -1 for no limit
    resumable: bool  # whether to keep the duals even of a problem that converged
    draw_seed: Callable[[], int]
    earlier: LinearModel | None  # to start from, wherever its shapes fit


def train_regressor(
    X: Features, targets: Floats, weights: Floats, epsilon: float, settings: Settings, team: Team
) -> LinearModel:
    trainer = _Trainer(X, weights, settings, team)
    targets = targets[trainer.rows]
    if not settings.form.squared:
        # A wild target adds a huge constant to this loss, beside which any gap would look small.
        sample = np.sort(targets[:: 1 + len(targets) // 1000])
        spread = np.sort(np.abs(sample - sample[len(sample) // 2]))[len(sample) // 2]
        ceiling = tuning.OUTLIER_SPREADS * float(spread) * float(trainer.costs.sum())
        trainer.goal = trainer.goal._replace(ceiling=ceiling or math.inf)
    problem = trainer.problem(targets - epsilon, targets + epsilon, trainer.costs)
    return trainer.train(lambda _: problem, [[0]], 1)


def train_classifier(
    X: Features, labels: Integers, weights: Floats, factors: Floats, settings: Settings, team: Team
) -> LinearModel:
    """`factors` are the class weights. One against the rest, each applies to its own side only."""
    n_classes = len(factors)
    live = np.flatnonzero(np.bincount(labels, weights, n_classes) * factors)
    if n_classes == 2 or settings.form.joint:
        weights, factors = weights * factors[labels], np.ones(n_classes)
    if n_classes == 2 and settings.form.joint:
        # The two classes' weights are opposite, so their difference is a plain hinge's at twice C.
        settings = settings._replace(C=2 * settings.C, form=settings.form._replace(joint=False))
    trainer = _Trainer(X, weights, settings, team)
    labels = labels[trainer.rows]

    if settings.form.joint:
        ranks = np.searchsorted(live, labels)
        joint = JointProblem(trainer.design, trainer.rows, ranks, trainer.costs, len(live))
        return trainer.train(lambda _: joint, [live.tolist()], n_classes)

    def against_rest(models: Sequence[int]) -> Problem:
        label = 1 if n_classes == 2 else models[0]
        own = (labels == label).view(np.uint8)
        costs = trainer.costs
        if factors[label] != 1:
            costs = costs * np.take([1.0, factors[label]], own)
        return trainer.problem(np.take([-np.inf, 1.0], own), np.take([-1.0, np.inf], own), costs)

    if n_classes == 2:
        return trainer.train(against_rest, [[0]], 1)
    return trainer.train(against_rest, live[:, None].tolist(), n_classes)


class _Trainer:
    """Solves problems on the rows of X that have weight."""

    def __init__(self, X: Features, weights: Floats, settings: Settings, team: Team) -> None:
        self.settings, self.team = settings, team
        self.rows = np.flatnonzero(weights)
        self.costs = np.maximum(settings.C * weights[self.rows], np.finfo(np.float64).tiny)
        self.design = Design(compressed(X, team), settings.bias)
        self.plan = Plan(self.design, settings.form, settings.draw_seed, team)
        largeness = self.design.matrix.n_stored / tuning.LARGE_PROBLEM
        share = min(max(settings.tol, largeness**2), tuning.LOOSEST_AIM)
        aim = min(settings.tol, max(share * settings.tol, tuning.LEAST_AIM))
        max_iter = settings.max_iter if 0 <= settings.max_iter < 2**60 else 2**60
        self.goal = Goal(settings.tol, aim, max_iter)

    def problem(self, lower: Floats, upper: Floats, costs: Floats) -> Problem:
        return Problem(self.design, self.rows, lower, upper, costs, self.settings.form)

    def train(
        self, pose: Callable[[Sequence[int]], Any], groups: list[list[int]], n_models: int
    ) -> LinearModel:
        """Solve `pose(models)` for each group of models. A model in no group is never chosen."""
        settings, monitor = self.settings, self.team.monitor
        n_features = self.design.matrix.n_columns
        coef, intercept = np.zeros((n_models, n_features)), np.full(n_models, NEVER)
        method: Any = self.plan.solve_jointly if settings.form.joint else self.plan.solve

        def solve(index: int, team: Team) -> tuple[Progress, int]:
            models = groups[index]
            problem, start = pose(models), self._start(index, groups, coef.shape)
            solution = method(problem, start, self.goal, team)
            if start is not None and diagnosis.is_stuck(solution, self.goal, monitor):
                solution = method(problem, None, self.goal, team)  # The start may be to blame.
            diagnosis.raise_if_overflowed(solution)
            weights = solution.weights.reshape(len(models), -1)
            coef[models] = weights[:, :n_features]
            intercept[models] = settings.bias * weights[:, -1]
            monitor.n_solved += 1
            keep = settings.resumable or solution.gap > settings.tol
            progress = solution.duals if keep else None, solution.sharpness, solution.gap
            return progress, solution.n_iter

        monitor.n_problems = len(groups)
        cycles = len(groups) * len(self.rows) * self.design.row_cycles
        at_once = self.plan.at_once if cycles > tuning.FEWEST_SHARED_CYCLES else 1
        progress, counts = zip(*self.team.map(solve, range(len(groups)), at_once), strict=True)
        gaps = [gap for _, _, gap in progress]
        shortfall = diagnosis.shortfall(gaps, counts, self.goal, monitor)
        return LinearModel(coef, intercept, list(progress), max(gaps), max(counts), shortfall)

    def _start(
        self, index: int, groups: list[list[int]], shape: tuple[int, ...]
    ) -> Solution | None:
        earlier, bias, models = self.settings.earlier, self.settings.bias, groups[index]
        if earlier is None or earlier.coef.shape != shape:
            return None
        weights = earlier.coef[models]
        if bias:
            weights = np.column_stack([weights, earlier.intercept[models] / bias])
        if len(earlier.progress) == len(groups):
            duals, sharpness, gap = earlier.progress[index]
            if duals is not None and len(duals) == len(models) * len(self.rows):
                return Solution(weights.ravel(), duals, sharpness, gap)
        return Solution(weights.ravel())
