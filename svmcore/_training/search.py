"""Cross-validation over a grid. A chain is one kernel and a few folds, solved along rising C.

Chains need nothing from each other, so they can run side by side, here or on other machines, and
each gives the same result wherever it runs.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from svmcore._kernels.formula import Formula
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers
from svmcore._solver.problems import Limits
from svmcore._solver.scheduling import share_cache
from svmcore._training.assembly import Report
from svmcore._training.diagnosis import raise_if_unusable, shortfall
from svmcore._training.folds import fold_groups
from svmcore._training.formulations import Machine
from svmcore._training.kernels import Callback, KernelChoice, TrainingKernels
from svmcore._training.model import KernelModel
from svmcore._training.prediction import Known, Predictor
from svmcore._training.training import Examples, train_path
from svmcore._tuning import kernel as tuning


class FoldFit(NamedTuple):
    """One machine, fitted on one fold."""

    model: KernelModel
    report: Report
    # What the solver knew of the held-out rows:
    values: Floats | None
    winners: Integers | None

    def predictor(self, X_held_out: Any) -> Predictor:
        return Predictor(self.model, Known(X_held_out, self.values, self.winners))


class Chain(NamedTuple):
    kernel: int
    folds: tuple[int, ...]

    def apart(self) -> list["Chain"]:
        return [Chain(self.kernel, (fold,)) for fold in self.folds]


def sharing_folds(
    examples: Examples, n_folds: int, training_rows: Callable[[int], Integers]
) -> list[tuple[int, ...]]:
    """The folds in groups that train on much the same rows, and on the same classes."""
    groups: list[tuple[int, ...]] = []
    for folds in fold_groups(n_folds, len(examples.weights), tuning.SEARCH_ROWS):
        used = np.zeros((len(folds), len(examples.weights)), bool)
        for line, fold in zip(used, folds, strict=True):
            line[training_rows(fold)] = True
        used &= examples.weights > 0
        live = np.array([np.bincount(examples.labels, line) > 0 for line in used])
        overlap = used.sum(axis=1).min() >= tuning.FOLD_OVERLAP * used.any(axis=0).sum()
        if overlap and (live == live[0]).all():
            groups.append(tuple(folds.tolist()))
        else:
            groups += [(fold,) for fold in folds.tolist()]
    return groups


class Grid:
    """Each machine with each kernel, on each fold. A group of folds is fitted together."""

    def __init__(
        self,
        machines: Sequence[Machine],
        choices: Sequence[KernelChoice],
        groups: Sequence[tuple[int, ...]],
        n_rows: int,
        limits: Limits,
    ) -> None:
        self.machines, self.choices, self.limits = machines, choices, limits
        self.n_fits = len(machines) * len(choices) * sum(map(len, groups))
        # The largest gamma takes longest, and should not be left to the end.
        order = sorted(range(len(choices)), key=lambda k: -getattr(choices[k], "gamma", 0))
        self.chains = [Chain(kernel, folds) for kernel in order for folds in groups]
        if not isinstance(choices[0], Formula) or choices[0].kind == "linear":  # Nothing to share.
            self.chains = [single for chain in self.chains for single in chain.apart()]
        # Each chain has the whole cache of a plain fit, so only a few large ones run at once.
        budget = tuning.CACHE_SHARES * int(min(limits.cache_size * 2**20, 2**58))
        _, self.at_once = share_cache(budget, np.full(len(self.chains), n_rows))
        if isinstance(choices[0], Callback):
            self.at_once = 1

    def kernels(self, X: Any, kernel: int) -> TrainingKernels:
        return TrainingKernels(
            self.choices[kernel],
            X,
            centred=self.machines[0].sums_to_zero,
            passes=tuning.PASSES_A_SOLVE * len(self.machines),
            cache_size=self.limits.cache_size,
        )

    def shared_kernels(self, X: Any) -> Callable[[int], TrainingKernels]:
        """Chains that run at the same time are neighbours, so few kernels need be kept."""
        return lru_cache(2)(partial(self.kernels, X))

    def fit_chain(
        self,
        kernels: TrainingKernels,
        folds: Sequence[Examples],
        held_out: Sequence[Integers],
        team: Team,
        calibration: Sequence[Integers] | None = None,
    ) -> list[list[Callable[[], FoldFit]]]:
        """For each fold and machine, a call that gives its fit or raises what kept it from one.

        A fold's weights are 0 outside its training rows.
        """
        carried = np.zeros(len(folds[0].weights), bool)
        carried[np.concatenate(held_out)] = True
        assemblies = train_path(
            self.machines, kernels, folds, self.limits, team, None, calibration, carried
        )

        def finish(fold: int, step: int) -> FoldFit:
            assembly = assemblies[step][fold]
            raise_if_unusable(assembly.report.statuses, self.machines[step])
            model = assembly.model(kernels.choice, folds[fold].X, kernels.layout, team)
            assert assembly.row_values is not None
            values = assembly.row_values[held_out[fold]]
            if model.n_classes <= 2:
                return FoldFit(model, assembly.report, values[:, np.newaxis], None)
            # A class that wins all its own pairs wins the vote, however the other pairs fall.
            unbeaten = values > tuning.HELD_OUT_DOUBT * self.limits.tol
            winners = np.where(unbeaten, folds[fold].labels[held_out[fold]], -1)
            return FoldFit(model, assembly.report, None, winners)

        steps = range(len(self.machines))
        return [[partial(finish, fold, step) for step in steps] for fold in range(len(folds))]


def held_out_predictions(
    machines: Sequence[Machine],
    choices: Sequence[KernelChoice],
    examples: Examples,
    folds: Integers,
    limits: Limits,
    team: Team,
) -> tuple[Floats, list[str]]:
    """Each row's prediction by the folds that left it out, indexed by kernel, machine and row.

    `folds` is each row's fold, from 0. List the machines by rising C. A prediction is a class
    number for a classifier, and a decision value otherwise. Also returns the warning of each fit
    that stopped short.
    """
    groups = sharing_folds(examples, int(folds.max()) + 1, lambda k: (folds != k).nonzero()[0])
    grid = Grid(machines, choices, groups, len(folds), limits)
    kernels = grid.shared_kernels(examples.X)
    predictions = np.empty((len(choices), len(machines), len(folds)))
    team.monitor.n_problems += grid.n_fits * examples.n_problems
    shortfalls = []

    def predict(fit: FoldFit, X: Any, lane: Team) -> Floats | Integers:
        if warning := shortfall(fit.report, limits.tol):
            shortfalls.append(warning)
        predictor = fit.predictor(X)
        if machines[0].classifies:
            return predictor.winners(X, lane)
        return predictor.values(X, lane)[:, 0]

    def predict_chain(chain: Chain, lane: Team) -> None:
        held_out = [(folds == fold).nonzero()[0] for fold in chain.folds]
        trainings = [
            replace(examples, weights=examples.weights * (folds != k)) for k in chain.folds
        ]
        for training in trainings:
            machines[0].check_feasible(training.class_totals)
        fits = grid.fit_chain(kernels(chain.kernel), trainings, held_out, lane)
        for rows, finishes in zip(held_out, fits, strict=True):
            X = examples.X[rows]
            for step, finish in enumerate(finishes):
                predictions[chain.kernel, step, rows] = predict(finish(), X, lane)

    team.map(predict_chain, grid.chains, grid.at_once)
    return predictions, shortfalls
