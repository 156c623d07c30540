"""Fits each pair's sigmoid to decision values from folds that had not seen the row."""

import numpy as np

from svmcore import _tuning as tuning
from svmcore._kernels.kernel import Kernel
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers
from svmcore._solver.problems import Limits
from svmcore._training.folds import Solved, solve_folds
from svmcore._training.sigmoid import fit_sigmoids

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
) -> Floats:
    """A and B for each of the solved pairs."""
    parts = whole.parts
    rough = abs(whole.coefficients).max() * kernel.typical_value > tuning.UNCHECKED_TERM
    limits = limits._replace(tol=max(limits.tol, tuning.CALIBRATION_TOL), checked=bool(rough))
    values, row_folds = whole.decision_values, folds[parts.rows]
    at_once = min(max(tuning.BATCH_ROWS // len(parts.rows), 1), N_FOLDS)
    for first in range(0, N_FOLDS, at_once):
        numbers = np.arange(first, min(first + at_once, N_FOLDS))[:, np.newaxis]
        solved = solve_folds(
            kernel,
            whole.machine,
            parts,
            weights * (folds != numbers),
            whole.start_for_folds(len(numbers)),
            limits,
            team,
        )
        which, held_out = (row_folds == numbers).nonzero()
        values[held_out] = solved.decision_values.reshape(len(numbers), -1)[which, held_out]
    return fit_sigmoids(parts.starts, values, parts.targets, weights[parts.rows], team)
