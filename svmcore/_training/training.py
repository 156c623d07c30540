"""The one path from data to a kernel model, for the estimators and the command line alike."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from svmcore import _tuning as tuning
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers, Mask
from svmcore._solver.problems import Limits, Problems, Start
from svmcore._solver.scheduling import Solvers, solve
from svmcore._training.assembly import Assembly, Report
from svmcore._training.calibration import N_FOLDS, calibrate, stratified_folds
from svmcore._training.diagnosis import raise_if_unusable
from svmcore._training.formulations import Machine
from svmcore._training.kernels import Callback, KernelChoice, TrainingKernels
from svmcore._training.model import KernelModel
from svmcore._training.parts import MAX_CLASSES, Parts, pair_parts, single_part
from svmcore._training.solved import Solved, scales_for


class Examples(NamedTuple):
    """Checked training data."""

    X: Any
    weights: Floats  # at least 0, class weights included
    labels: Integers  # class numbers from 0; all 0 without classes
    n_classes: int  # 1 without classes
    targets: Floats  # for regression

    def class_totals(self) -> Floats:
        return np.bincount(self.labels, self.weights, self.n_classes).astype(np.float64)

    def n_problems(self) -> int:
        n_live = int(np.count_nonzero(self.class_totals()))
        return max(n_live * (n_live - 1) // 2, 1)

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
    C: float

    def start_for(self, machine: Machine, parts: Parts, problems: Problems) -> Start:
        n_lines, count = self.coefficients.shape
        positions = np.full(parts.rows.max() + 1, count)
        known = ((self.support >= 0) & (self.support < len(positions))).nonzero()[0]
        positions[self.support[known]] = known
        padded = np.pad(self.coefficients, (0, 1))
        coefficients = padded[np.minimum(parts.opponents, n_lines), positions[parts.rows]]
        coefficients *= scales_for(machine.C / self.C, coefficients, parts, problems)
        return Start.from_guess(machine.guess(coefficients, parts, problems))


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
    team.monitor.n_problems += examples.n_problems() * n_solves
    machine.check_feasible(examples.class_totals())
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
    [assembly] = train_path([machine], kernels, examples, limits, team, earlier, calibration)
    layout = kernels.layout
    del kernels  # Its staged rows go before the support vectors are copied.
    raise_if_unusable(assembly.report.statuses, machine)
    return assembly.model(choice, examples.X, layout, team), assembly.report


def train_path(
    machines: Sequence[Machine],
    kernels: TrainingKernels,
    examples: Examples,
    limits: Limits,
    team: Team,
    earlier: EarlierFit | None = None,
    calibration: np.random.Generator | None = None,
    held_out: Mask | None = None,
) -> list[Assembly]:
    """Solve for each machine in turn, starting from the solution before it.

    Rows marked `held_out` must be weightless. They are carried along, and so get decision values
    wherever those are as accurate as the solution.
    """
    weights, labels = examples.weights, examples.labels
    folds = stratified_folds(labels, weights, N_FOLDS, calibration) if calibration else None
    live = examples.class_totals() > 0
    assemblies = [Assembly(labels, live) for _ in machines]
    included = weights > 0 if held_out is None else (weights > 0) | (held_out & live[labels])
    for parts in examples.parts(machines[0], included):
        previous, previous_kernel = None, None
        kept: Solvers | None = {} if len(machines) > 1 else None
        for machine, assembly in zip(machines, assemblies, strict=True):
            kernel = kernels.for_bound(machine.C * weights.max(), team)
            limits = limits._replace(cache_size=min(limits.cache_size, kernels.cache_left))
            problems = machine.problems(parts, weights[parts.rows], kernel.typical_value)
            neighbour = previous or earlier
            start = neighbour.start_for(machine, parts, problems) if neighbour else None
            if start and kernel is not previous_kernel:  # Scores from float32 would taint float64.
                start = Start.from_guess(start.guess)
            solutions = solve(kernel, problems, start, limits, team, kept)
            solved = Solved(machine, parts, problems, solutions)
            assembly.add(
                solved, keep_values=held_out is not None and solutions.doubts[0] <= limits.tol
            )
            if not assembly.is_usable:
                continue
            previous, previous_kernel = solved, kernel
            if folds is not None:
                sigmoids, statuses = calibrate(kernel, solved, weights, folds, limits, team)
                assembly.report.sigmoids[parts.pairs] = sigmoids
                assembly.report.statuses[parts.pairs] = statuses
    return assemblies
