"""A solution as the model reads it, and as a start for its neighbours."""

from dataclasses import dataclass, replace

import numpy as np

from svmcore._kernels.kernel import Kernel
from svmcore._runtime.types import Floats, Integers
from svmcore._solver.problems import Problems, Solutions, Start
from svmcore._training.formulations import Machine
from svmcore._training.parts import Parts


@dataclass(frozen=True)
class Solved:
    """Problems and their solutions, read in the units of the model."""

    kernel: Kernel
    machine: Machine
    parts: Parts
    problems: Problems
    solutions: Solutions

    @property
    def units(self) -> Floats:
        return self.machine.units(self.solutions)

    @property
    def intercepts(self) -> Floats:
        return self.machine.offsets(self.problems, self.solutions) / self.units

    @property
    def coefficients(self) -> Floats:
        return self._in_units(self.solutions.coefficients)

    @property
    def decision_values(self) -> Floats:
        """For each row of each problem, held out or not."""
        values = self.parts.spread(self.intercepts)
        values += self._in_units(self.solutions.scores)
        return values

    def _in_units(self, values: Floats) -> Floats:
        units = self.units
        return values if (units == 1).all() else values / self.parts.spread(units)

    def only(self, kept: Integers) -> "Solved":
        """With just these rows, in rising order, which must include the support vectors."""
        b, scores = self.solutions.b[kept], self.solutions.scores[kept]
        return replace(
            self,
            parts=self.parts.only(kept),
            problems=self.problems.only(kept),
            solutions=replace(self.solutions, b=b, scores=scores),
        )

    def each_fold(self, parts: Parts) -> list["Solved"]:
        """Apart again, if these are `parts` repeated."""
        if parts is self.parts:
            return [self]
        size, starts = len(parts.pairs), self.parts.starts
        return [
            replace(
                self,
                parts=parts,
                problems=self.problems.between(first, first + size),
                solutions=self.solutions.between(first, first + size, starts),
            )
            for first in range(0, len(self.parts.pairs), size)
        ]

    def start_for(
        self, kernel: Kernel, machine: Machine, parts: Parts, problems: Problems
    ) -> Start:
        """For the same rows, or folds of them, under other parameters. The scores come along."""
        solutions, times = self.solutions, len(parts.rows) // len(self.parts.rows)
        b, growth = np.tile(solutions.b, (times, 1)), machine.C / self.machine.C
        if kernel is not self.kernel:  # Scores from float32 would taint float64.
            return Start.from_guess(b, growth)
        known = solutions.coefficients if times == 1 else np.tile(solutions.coefficients, times)
        scores, errors = np.tile(solutions.scores, times), np.tile(solutions.errors, times)
        return Start(b, known, scores, errors, growth)
