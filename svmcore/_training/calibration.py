"""Fits each pair's sigmoid to decision values from folds that had not seen the row."""

import numpy as np

from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers
from svmcore._solver.problems import Limits
from svmcore._solver.progress import Status
from svmcore._training.folds import fold_groups, solve_folds
from svmcore._training.sigmoid import fit_sigmoids
from svmcore._training.solved import Solved
from svmcore._tuning import kernel as tuning

N_FOLDS = 5


def stratified_folds(
    labels: Integers, weights: Floats, n_folds: int, generator: np.random.Generator
) -> Integers:
    """Each row's fold. It is -1 for a weightless row, and for a class's only row."""
    rows = generator.permutation(weights.nonzero()[0])
    rows = rows[labels[rows].argsort(kind="stable")]
    folds = np.full(len(labels), -1)
    folds[rows] = np.arange(len(rows)) % n_folds
    folds[np.bincount(labels, weights > 0)[labels] == 1] = -1
    return folds


def calibrate(
    whole: Solved, weights: Floats, folds: Integers, limits: Limits, team: Team
) -> tuple[Floats, Integers]:
    """A and B for each of the solved pairs, and its status: a limit met in a fold counts too."""
    parts, kernel = whole.parts, whole.kernel
    rough = abs(whole.coefficients).max() * kernel.typical_value > tuning.UNCHECKED_TERM
    limits = limits._replace(tol=max(limits.tol, tuning.CALIBRATION_TOL), checked=bool(rough))
    values, row_folds, row_weights = whole.decision_values, folds[parts.rows], weights[parts.rows]
    statuses = whole.solutions.statuses.copy()
    # Leaving out a row far beyond the margin changes nothing, so its value counts as held out.
    is_near = parts.targets * values < tuning.CALIBRATION_MARGIN
    near = (is_near | (whole.solutions.coefficients != 0)).nonzero()[0]
    start = whole.only(near)
    for numbers in fold_groups(N_FOLDS, len(parts.rows), tuning.BATCH_ROWS):
        held_out = row_folds == numbers[:, np.newaxis]
        repeated, fold_weights = parts.repeated(len(numbers)), row_weights * ~held_out
        solved = solve_folds(
            kernel, whole.machine, repeated, fold_weights, start, limits, team, kept=near
        )
        lines, places = held_out[:, near].nonzero()
        values[near[places]] = solved.decision_values.reshape(len(numbers), -1)[lines, places]
        by_fold = solved.solutions.statuses.reshape(len(numbers), -1)
        for limit in Status.OUT_OF_STEPS, Status.OUT_OF_TIME:
            statuses[(by_fold == limit).any(axis=0)] = limit
    return fit_sigmoids(parts.starts, values, parts.targets, row_weights, team), statuses
