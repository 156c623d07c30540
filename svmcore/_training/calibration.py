"""Fits each pair's sigmoid to decision values from folds that had not seen the row."""

import numpy as np

from svmcore import _tuning as tuning
from svmcore._kernels.kernel import Kernel
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers, Mask
from svmcore._solver.problems import Limits, Start
from svmcore._solver.rounds import Status
from svmcore._solver.scheduling import solve
from svmcore._training.parts import Parts
from svmcore._training.sigmoid import fit_sigmoids
from svmcore._training.solved import Solved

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
    kernel: Kernel, whole: Solved, weights: Floats, folds: Integers, limits: Limits, team: Team
) -> tuple[Floats, Integers]:
    """A and B for each of the solved pairs, and its status: a limit met in a fold counts too."""
    parts = whole.parts
    rough = abs(whole.coefficients).max() * kernel.typical_value > tuning.UNCHECKED_TERM
    limits = limits._replace(tol=max(limits.tol, tuning.CALIBRATION_TOL), checked=bool(rough))
    values, row_folds = whole.decision_values, folds[parts.rows]
    row_weights, near = weights[parts.rows], parts.targets * values < tuning.CALIBRATION_MARGIN
    near |= whole.solutions.coefficients != 0
    statuses = whole.solutions.statuses.copy()
    at_once = min(max(tuning.BATCH_ROWS // len(parts.rows), 1), N_FOLDS)
    for first in range(0, N_FOLDS, at_once):
        numbers = np.arange(first, min(first + at_once, N_FOLDS))[:, np.newaxis]
        held_out = row_folds == numbers
        solved = _solve_folds(kernel, whole, row_weights * ~held_out, held_out | near, limits, team)
        values[held_out.nonzero()[1]] = solved.decision_values[held_out[held_out | near]]
        for limit in Status.OUT_OF_STEPS, Status.OUT_OF_TIME:
            statuses[(solved.solutions.statuses == limit).reshape(len(numbers), -1).any(axis=0)] = (
                limit
            )
    return fit_sigmoids(parts.starts, values, parts.targets, row_weights, team), statuses


def _solve_folds(
    kernel: Kernel, whole: Solved, weights: Floats, needed: Mask, limits: Limits, team: Team
) -> Solved:
    """The same problems under each line of `weights`, on the rows `needed`, from their solution."""
    parts, kept = whole.parts.repeated(len(weights)), needed.ravel().nonzero()[0]
    problems = whole.machine.problems(parts, weights.ravel(), kernel.typical_value).only(kept)
    parts = Parts(
        parts.pairs,
        problems.starts,
        problems.kernel_rows,
        parts.targets[kept],
        parts.opponents[kept],
    )
    before, origins = whole.solutions, kept % needed.shape[1]
    start = Start(before.b[origins], before.coefficients[origins], before.scores[origins])
    return Solved(whole.machine, parts, problems, solve(kernel, problems, start, limits, team))
