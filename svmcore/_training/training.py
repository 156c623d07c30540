"""The one path from data to a kernel model, for the estimators and the command line alike."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers, Mask
from svmcore._solver.problems import Limits, Start
from svmcore._solver.scheduling import solve
from svmcore._training.assembly import Assembly, Report
from svmcore._training.calibration import N_FOLDS, calibrate, stratified_folds
from svmcore._training.diagnosis import raise_if_unusable
from svmcore._training.folds import Solved
from svmcore._training.formulations import Machine
from svmcore._training.kernels import KernelChoice, shared_among_problems, training_kernel
from svmcore._training.model import KernelModel
from svmcore._training.parts import MAX_CLASSES, Parts, pair_parts, single_part


class Examples(NamedTuple):
    """Checked training data."""

    X: Any
    weights: Floats  # at least 0, class weights included
    labels: Integers  # class numbers from 0; all 0 without classes
    n_classes: int  # 1 without classes
    targets: Floats  # for regression

    def class_totals(self) -> Floats:
        return np.bincount(self.labels, self.weights, self.n_classes)

    def parts(self, machine: Machine, included: Mask) -> Iterable[Parts]:
        rows = included.nonzero()[0]
        if machine.classifies:
            return pair_parts(rows, self.labels, self.n_classes)
        return [single_part(rows, self.targets)]


def labelled(X: Any, weights: Floats, labels: Integers, n_classes: int) -> Examples:
    if n_classes > MAX_CLASSES:
        raise ValueError(
            f"y has {n_classes} classes, and the limit is {MAX_CLASSES}: every pair of classes "
            "needs a model of its own. If y is a regression target, use SVR."
        )
    return Examples(X, weights, labels, n_classes, np.zeros(0))


def unlabelled(X: Any, weights: Floats, targets: Floats | None = None) -> Examples:
    targets = np.zeros(len(weights)) if targets is None else targets
    return Examples(X, weights, np.zeros(len(weights), np.intp), 1, targets)


class EarlierFit(NamedTuple):
    """Where to start from. It need have nothing to do with the present data."""

    support: Integers
    coefficients: Floats  # as in KernelModel

    def coefficients_of(self, parts: Parts, n_rows: int) -> Floats:
        n_lines, count = self.coefficients.shape
        positions = np.full(n_rows, count)
        known = ((self.support >= 0) & (self.support < n_rows)).nonzero()[0]
        positions[self.support[known]] = known
        padded = np.pad(self.coefficients, (0, 1))
        return padded[np.minimum(parts.opponents, n_lines), positions[parts.rows]]


def train(
    machine: Machine,
    choice: KernelChoice,
    examples: Examples,
    limits: Limits,
    team: Team,
    earlier: EarlierFit | None = None,
    calibration: np.random.Generator | None = None,
) -> tuple[KernelModel, Report]:
    """Fit a model. With `calibration`, which shuffles the folds, also fit sigmoids for it."""
    X, weights, labels = examples.X, examples.weights, examples.labels
    class_totals = examples.class_totals()
    machine.check_feasible(class_totals)
    n_live = np.count_nonzero(class_totals)
    n_problems = max(n_live * (n_live - 1) // 2, 1) * (1 + N_FOLDS if calibration else 1)
    team.monitor.n_problems += n_problems

    kernel, layout = training_kernel(
        choice, X, len(weights), machine.C * weights.max(), machine.sums_to_zero, team
    )
    if n_problems > 1:
        kernel, cache_left = shared_among_problems(kernel, limits.cache_size, team)
        limits = limits._replace(cache_size=cache_left)
    folds = stratified_folds(labels, weights, N_FOLDS, calibration) if calibration else None

    assembly = Assembly(labels, class_totals > 0)
    for parts in examples.parts(machine, weights > 0):
        problems = machine.problems(parts, weights[parts.rows], kernel.typical_value)
        start = None
        if earlier is not None:
            guess = machine.guess(earlier.coefficients_of(parts, len(weights)), parts, problems)
            start = Start(guess, *np.zeros((2, len(guess))))
        solved = Solved(machine, parts, problems, solve(kernel, problems, start, limits, team))
        raise_if_unusable(solved.solutions.statuses, machine)
        assembly.add(solved)
        if folds is not None:
            sigmoids = calibrate(kernel, solved, weights, folds, limits, team)
            assembly.report.sigmoids[parts.pairs] = sigmoids
    del kernel  # Its staged rows go before the support vectors are copied.
    return assembly.model(choice, X, layout, team), assembly.report
