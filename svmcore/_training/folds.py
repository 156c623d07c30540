"""Solves the same problems under several weightings of their rows, for searches and calibration.

A row that a fold holds out has weight 0 in it. It is carried along, and so gets a decision value.
"""

from typing import Protocol

import numpy as np

from svmcore._kernels.kernel import Kernel
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers
from svmcore._solver.bundle import MAX_MEMBERS
from svmcore._solver.problems import Limits, Problems, Start
from svmcore._solver.scheduling import Solvers, solve
from svmcore._training.formulations import Machine
from svmcore._training.parts import Parts
from svmcore._training.solved import Solved


class Neighbour(Protocol):
    def start_for(
        self, kernel: Kernel, machine: Machine, parts: Parts, problems: Problems
    ) -> Start: ...


def fold_groups(n_folds: int, n_rows: int, most_rows: int) -> list[Integers]:
    """The folds in groups that can be solved together, with about `most_rows` between them."""
    most = min(max(int(most_rows / n_rows + 0.2), 1), MAX_MEMBERS)
    return np.array_split(np.arange(n_folds), -(-n_folds // most))


def solve_folds(
    kernel: Kernel,
    machine: Machine,
    folds: Parts,
    weights: Floats,
    neighbour: Neighbour | None,
    limits: Limits,
    team: Team,
    solvers: Solvers | None = None,
    kept: Integers | None = None,
) -> Solved:
    """`folds` are the same parts, repeated, and `weights` has a line for each time.

    If only some of the rows are `kept`, the others count towards the totals but stay at 0.
    """
    problems = machine.problems(folds, weights.ravel(), kernel.typical_value)
    if kept is not None:
        kept = (kept + weights.shape[1] * np.arange(len(weights))[:, np.newaxis]).ravel()
        folds, problems = folds.only(kept), problems.only(kept)
    start = neighbour.start_for(kernel, machine, folds, problems) if neighbour else None
    solutions = solve(kernel, problems, start, limits, team, solvers, len(weights))
    return Solved(kernel, machine, folds, problems, solutions)
