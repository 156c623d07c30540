"""A solution as the model reads it, and as a start for its neighbours."""

from dataclasses import dataclass, replace

import numpy as np

from svmcore._kernels.kernel import Kernel
from svmcore._runtime.types import Floats, Integers
from svmcore._solver.problems import Problems, Solutions, Start
from svmcore._training.formulations import Machine
from svmcore._training.parts import Parts
from svmcore._tuning import kernel as tuning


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
        b, coefficients = np.tile(solutions.b, (times, 1)), np.tile(solutions.coefficients, times)
        scales = scales_for(machine.C / self.machine.C, coefficients, parts, problems)
        b *= scales[:, np.newaxis]
        if kernel is not self.kernel:  # Scores from float32 would taint float64.
            return Start.from_guess(b)
        scores = np.tile(solutions.scores, times)
        coefficients *= scales
        scores *= scales
        errors = np.tile(solutions.errors, times) * scales[parts.starts[:-1]]
        return Start(b, coefficients, scores, errors)


def scales_for(ratio: float, coefficients: Floats, parts: Parts, problems: Problems) -> Floats:
    """For each row, what to multiply a solution by when C changes by `ratio`.

    Coefficients at C should follow it, and free ones hardly change. Scaling just some would upset
    the gradient more than either, so a problem follows as far as its mass is at C.
    """
    if not 0 < ratio < np.inf or ratio == 1:
        return np.ones(len(coefficients))
    masses, old_bounds = abs(coefficients), problems.upper[:, 0] - problems.lower[:, 0]
    old_bounds *= (1 - 1e-9) / ratio
    totals = np.maximum(parts.sum(masses), 1e-300)
    masses *= masses >= old_bounds
    shares = parts.sum(masses) / totals
    powers = np.interp(shares, (tuning.STAYING_MASS, 1), (0, 1))
    powers[(shares > tuning.FOLLOWING_MASS) | (ratio < 1)] = 1
    return parts.spread(ratio**powers)
