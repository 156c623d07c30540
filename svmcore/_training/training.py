"""The one path from data to a kernel model, for the estimators and the command line alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from svmcore._kernels.kernel import Kernel
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers, Mask
from svmcore._solver.problems import Limits, Problems, Start
from svmcore._solver.scheduling import Solvers
from svmcore._training.assembly import Assembly, Report
from svmcore._training.calibration import N_FOLDS, calibrate, stratified_folds
from svmcore._training.diagnosis import raise_if_unusable
from svmcore._training.folds import Neighbour, solve_folds
from svmcore._training.formulations import Machine
from svmcore._training.kernels import Callback, KernelChoice, TrainingKernels
from svmcore._training.model import KernelModel
from svmcore._training.parts import MAX_CLASSES, Parts, pair_parts, single_part
from svmcore._tuning import kernel as tuning


@dataclass(frozen=True)
class Examples:
    """Checked training data."""

    X: Any
    weights: Floats  # at least 0, class weights included
    labels: Integers  # class numbers from 0; all 0 without classes
    n_classes: int  # 1 without classes
    targets: Floats  # for regression

    @cached_property
    def class_totals(self) -> Floats:
        return np.bincount(self.labels, self.weights, self.n_classes).astype(np.float64)

    @cached_property
    def live(self) -> Mask:
        """The classes that have weight."""
        return self.class_totals > 0

    @property
    def n_problems(self) -> int:
        n_live = int(np.count_nonzero(self.live))
        return max(n_live * (n_live - 1) // 2, 1)

    def parts(self, machine: Machine, included: Mask, n_folds: int) -> Iterable[Parts]:
        rows = included.nonzero()[0]
        if machine.classifies:
            return pair_parts(rows, self.labels, self.n_classes, tuning.BATCH_ROWS // n_folds)
        return [single_part(rows, self.targets)]

    def calibration_folds(self, generator: np.random.Generator) -> Integers:
        return stratified_folds(self.labels, self.weights, N_FOLDS, generator)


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
    C: float

    def start_for(
        self, kernel: Kernel, machine: Machine, parts: Parts, problems: Problems
    ) -> Start:
        n_lines, count = self.coefficients.shape
        positions = np.full(parts.rows.max() + 1, count)
        known = ((self.support >= 0) & (self.support < len(positions))).nonzero()[0]
        positions[self.support[known]] = known
        padded = np.pad(self.coefficients, (0, 1))
        coefficients = padded[np.minimum(parts.opponents, n_lines), positions[parts.rows]]
        return Start.from_guess(machine.guess(coefficients, parts, problems), machine.C / self.C)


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
    n_solves = 1 + N_FOLDS if calibration else 1
    team.monitor.n_problems += examples.n_problems * n_solves
    machine.check_feasible(examples.class_totals)
    passes = tuning.PASSES_A_SOLVE * n_solves
    if isinstance(choice, Callback) and examples.n_classes > 2:
        passes += 1  # Their pairs take whole blocks, and so repeat each class's own.
    kernels = TrainingKernels(
        choice,
        examples.X,
        centred=machine.sums_to_zero,
        passes=passes,
        cache_size=limits.cache_size,
    )
    folds = [examples.calibration_folds(calibration)] if calibration else None
    [[assembly]] = train_path([machine], kernels, [examples], limits, team, earlier, folds)
    layout = kernels.layout
    del kernels  # Its staged rows go before the support vectors are copied.
    raise_if_unusable(assembly.report.statuses, machine)
    return assembly.model(choice, examples.X, layout, team), assembly.report


def train_path(
    machines: Sequence[Machine],
    kernels: TrainingKernels,
    folds: Sequence[Examples],
    limits: Limits,
    team: Team,
    earlier: EarlierFit | None = None,
    calibration: Sequence[Integers] | None = None,
    held_out: Mask | None = None,
) -> list[list[Assembly]]:
    """For each machine, its fit on each fold, starting from the solution of the machine before.

    The folds differ only in their weights, and have the same live classes. `calibration` has each
    one's own folds for that. Rows marked `held_out` get decision values, from the pairs of their
    own class, also in the folds where they are weightless.
    """
    examples, weights = folds[0], np.array([fold.weights for fold in folds])
    assemblies = [[Assembly(examples.labels, examples.live) for _ in folds] for _ in machines]
    included = weights.max(axis=0) > 0
    if held_out is not None:
        included |= held_out & examples.live[examples.labels]
        limits = limits._replace(scores_held_out=True)
    for parts in examples.parts(machines[0], included, N_FOLDS if calibration else len(folds)):
        neighbour: Neighbour | None = earlier
        solvers: Solvers | None = {} if len(machines) > 1 else None
        repeated, part_weights = parts.repeated(len(folds)), weights.take(parts.rows, axis=1)
        for machine, fold_assemblies in zip(machines, assemblies, strict=True):
            kernel = kernels.for_bound(machine.C * weights.max(), team)
            limits = limits._replace(cache_size=min(limits.cache_size, kernels.cache_left))
            together = solve_folds(
                kernel, machine, repeated, part_weights, neighbour, limits, team, solvers
            )
            for fold, solved in enumerate(together.each_fold(parts)):
                assembly = fold_assemblies[fold]
                assembly.add(solved)
                if held_out is not None and assembly.is_usable:
                    assembly.add_values(solved)
                if calibration and assembly.is_usable:
                    assembly.add_sigmoids(
                        parts, *calibrate(solved, weights[fold], calibration[fold], limits, team)
                    )
            if all(assembly.is_usable for assembly in fold_assemblies):
                neighbour = together
    return assemblies
