"""The lines that svm-train prints about a fit."""

from collections.abc import Iterator

import numpy as np

from svmcore._cli.task import Task
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Mask
from svmcore._training import formulations
from svmcore._training.assembly import Report
from svmcore._training.model import KernelModel
from svmcore._training.parts import class_pairs, pair_numbers
from svmcore._training.prediction import Predictor

AT_BOUND = 1 - 1e-9  # of the bound: the coefficients of nu forms have been rescaled
TUBE_SAMPLE = 64  # free support vectors


def summary_lines(task: Task, model: KernelModel, report: Report, team: Team) -> Iterator[str]:
    machine, examples = task.machine, task.examples
    pairs = pair_numbers(model.n_classes).repeat(model.class_sizes, axis=0).T
    sizes = abs(model.coefficients)

    def per_pair(values: Floats | Mask) -> Floats:
        return np.bincount(pairs.ravel(), values.ravel(), len(model.intercepts)).astype(np.float64)

    totals = examples.class_totals
    if machine.classifies:
        lower, higher = class_pairs(model.n_classes)
        totals = totals[lower] + totals[higher]
    shares = per_pair(sizes) / np.maximum(totals, 1e-300)
    costs = np.full(len(shares), machine.C)
    if isinstance(machine, formulations.NuSVC):
        costs = shares / machine.nu
    bounded = sizes >= AT_BOUND * costs[pairs] * examples.weights[model.support]

    notes = [f"nu = {nu:f}\n" for nu in shares / machine.C]
    if isinstance(machine, formulations.NuSVC):
        notes = [f"C = {cost:f}\n" for cost in costs]
    elif isinstance(machine, formulations.NuSVR):
        notes = [f"epsilon = {_tube(task, model, bounded[0], team):f}\n"]
    elif isinstance(machine, formulations.OneClass):
        notes = [""]

    counts = zip(per_pair(sizes > 0), per_pair(bounded), strict=True)
    for pair, (n_vectors, n_bounded) in enumerate(counts):
        yield (
            f"optimization finished, #iter = {report.n_steps[pair]}\n{notes[pair]}"
            f"obj = {-report.objectives[pair]:f}, rho = {-model.intercepts[pair]:f}\n"
            f"nSV = {n_vectors:.0f}, nBSV = {n_bounded:.0f}"
        )
    if machine.classifies:
        yield f"Total nSV = {len(model.support)}"


def _tube(task: Task, model: KernelModel, bounded: Mask, team: Team) -> float:
    """The half-width that nu-SVR found. Free support vectors lie on it, and the others beyond."""
    rows = model.support if bounded.all() else model.support[~bounded][:TUBE_SAMPLE]
    if not len(rows):
        return 0.0
    errors = abs(Predictor(model).values(task.examples.X[rows], team)[:, 0] - task.answers[rows])
    return float(errors.min() if bounded.all() else errors.mean())
