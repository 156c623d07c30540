"""Held-out predictions, for `train -v` and `grid`."""

from collections.abc import Sequence

import numpy as np

from svmcore._cli.console import warn
from svmcore._cli.task import SEED, Task
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers
from svmcore._training.calibration import stratified_folds
from svmcore._training.formulations import Machine, OneClass
from svmcore._training.search import held_out_predictions


def choose_folds(task: Task, n_folds: int) -> Integers:
    """Each row's fold. A class's only row has -1: held out, it could never be predicted."""
    n_rows = len(task.answers)
    if n_rows < 2:
        raise ValueError("cross-validation needs at least 2 rows")
    if n_folds > n_rows:
        warn(f"more folds ({n_folds}) than rows ({n_rows}): using leave-one-out instead")
    shuffler = np.random.default_rng(SEED)
    folds = stratified_folds(task.examples.labels, np.ones(n_rows), min(n_folds, n_rows), shuffler)
    held_out = folds >= 0
    folds[held_out] = np.unique(folds[held_out], return_inverse=True)[1]  # Leaves no fold empty.
    return folds


def cross_validate(task: Task, machines: Sequence[Machine], folds: Integers, team: Team) -> Floats:
    """A line of predictions for each machine, as the data file would write them, or else NaN."""
    predictions = np.full((len(machines), len(folds)), np.nan)
    held_out = folds >= 0
    if task.has_one_class:
        predictions[:] = task.answers
    elif held_out.any():
        [found], shortfalls = held_out_predictions(
            machines, [task.kernel], task.examples, folds, task.limits, team
        )
        if shortfalls:
            warn(f"{len(shortfalls)} fits did not converge. One of them: {min(shortfalls)}")
        found = found[:, held_out]
        if task.labels is not None:
            found = task.labels[found.astype(np.intp)]
        elif isinstance(task.machine, OneClass):
            found = np.where(found > 0, 1, -1)
        predictions[:, held_out] = found
    return predictions


def accuracy(predictions: Floats, task: Task) -> float:
    """In per cent."""
    return 100 * float(np.mean(predictions == task.answers))
