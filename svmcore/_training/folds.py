"""Solves problems again under other weights or parameters, starting from a neighbour's solution."""

from dataclasses import dataclass

import numpy as np

from svmcore._kernels.kernel import Kernel
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats
from svmcore._solver.problems import Limits, Problems, Solutions, Start
from svmcore._solver.scheduling import solve
from svmcore._training.formulations import Machine
from svmcore._training.parts import Parts


@dataclass(frozen=True)
class Solved:
    """Problems and their solutions, read in the units of the model."""

    machine: Machine
    parts: Parts
    problems: Problems
    solutions: Solutions

    @property
    def units(self) -> Floats:
        return self.machine.units(self.solutions)

    @property
    def intercepts(self) -> Floats:
        return self.solutions.offsets.sum(axis=1) / (self.solutions.offsets.shape[1] * self.units)

    @property
    def coefficients(self) -> Floats:
        return self.solutions.coefficients / self.parts.spread(self.units)

    @property
    def decision_values(self) -> Floats:
        """For each row of each problem, held out or not."""
        spread = self.parts.spread
        return self.solutions.scores / spread(self.units) + spread(self.intercepts)

    def as_start(self, copies: int = 1, scale: float = 1.0) -> Start:
        b, scores = self.solutions.b, self.solutions.scores
        return Start(
            np.tile(b * scale, (copies, 1)),
            np.tile(self.solutions.coefficients * scale, copies),
            np.tile(scores * scale, copies),
        )


def solve_folds(
    kernel: Kernel,
    machine: Machine,
    parts: Parts,
    fold_weights: Floats,
    start: Start | None,
    limits: Limits,
    team: Team,
) -> Solved:
    """The problems of `parts` once for each line of `fold_weights`, which is 0 on held-out rows."""
    repeated = parts.repeated(len(fold_weights))
    weights = fold_weights[:, parts.rows].ravel()
    problems = machine.problems(repeated, weights, kernel.typical_value)
    return Solved(machine, repeated, problems, solve(kernel, problems, start, limits, team))
