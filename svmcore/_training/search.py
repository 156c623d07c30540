"""Cross-validation over a grid. A chain is one fold and one kernel, solved along rising C.

Chains need nothing from each other, so they can run side by side, here or on other machines, and
give the same result wherever they do.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from svmcore import _tuning as tuning
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers
from svmcore._solver.problems import Limits
from svmcore._solver.scheduling import share_cache
from svmcore._training.assembly import Assembly, Report
from svmcore._training.diagnosis import raise_if_unusable, shortfall
from svmcore._training.formulations import Machine
from svmcore._training.kernels import Callback, KernelChoice, TrainingKernels
from svmcore._training.model import KernelModel
from svmcore._training.prediction import Predictor
from svmcore._training.training import Examples, train_path


class FoldFit(NamedTuple):
    """One machine, fitted on one fold."""

    model: KernelModel
    report: Report
    held_out_values: Floats | None  # as `Predictor.values` gives them, if the solver had them


class Grid:
    """Each machine with each kernel, on `n_folds` folds of the same rows."""

    def __init__(
        self,
        machines: Sequence[Machine],
        choices: Sequence[KernelChoice],
        n_folds: int,
        n_rows: int,
        limits: Limits,
    ) -> None:
        self.machines, self.choices, self.limits = machines, choices, limits
        self.chains = [(kernel, fold) for kernel in range(len(choices)) for fold in range(n_folds)]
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
        examples: Examples,
        held_out: Integers,
        team: Team,
        calibration: np.random.Generator | None = None,
    ) -> Iterator[Callable[[], FoldFit]]:
        """For each machine, a call that gives its fit or raises what kept it from one.

        The weights of `examples` are 0 outside the fold's training rows.
        """
        carried = None
        if examples.n_classes <= 2:  # With more, a row needs other classes' pairs too.
            carried = np.zeros(len(examples.weights), bool)
            carried[held_out] = True
        assemblies = train_path(
            self.machines, kernels, examples, self.limits, team, None, calibration, carried
        )

        def finish(machine: Machine, assembly: Assembly) -> FoldFit:
            raise_if_unusable(assembly.report.statuses, machine)
            model = assembly.model(kernels.choice, examples.X, kernels.layout, team)
            values = assembly.decision_values
            return FoldFit(
                model, assembly.report, None if values is None else values[held_out, None]
            )

        return map(partial, [finish] * len(assemblies), self.machines, assemblies)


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
    grid = Grid(machines, choices, int(folds.max()) + 1, len(folds), limits)
    kernels = grid.shared_kernels(examples.X)
    predictions = np.empty((len(choices), len(machines), len(folds)))
    team.monitor.n_problems += len(grid.chains) * len(machines) * examples.n_problems()

    shortfalls = []

    def predict_chain(chain: tuple[int, int], lane: Team) -> None:
        kernel, fold = chain
        rows = (folds == fold).nonzero()[0]
        training = examples._replace(weights=examples.weights * (folds != fold))
        machines[0].check_feasible(training.class_totals())
        X = examples.X[rows]
        for position, finish in enumerate(grid.fit_chain(kernels(kernel), training, rows, lane)):
            fit = finish()
            if warning := shortfall(fit.report, limits.tol):
                shortfalls.append(warning)
            predictor = Predictor(fit.model, (X, fit.held_out_values))
            predictions[kernel, position, rows] = (
                predictor.winners(X, lane)
                if machines[0].classifies
                else predictor.values(X, lane)[:, 0]
            )

    team.map(predict_chain, grid.chains, grid.at_once)
    return predictions, shortfalls
