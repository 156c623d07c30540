"""The five machines, each as bounds, a linear term and group totals for the one dual problem.

See Chang and Lin, "LIBSVM: a library for support vector machines", section 2. Our variable is
their y * alpha. A row of weight 0 is held at 0: it gets a score but has no say.
"""

from dataclasses import dataclass

import numpy as np

from svmcore._runtime.types import Floats
from svmcore._solver.problems import Problems, Solutions
from svmcore._training.parts import Parts
from svmcore._tuning import kernel as tuning


class Machine:
    classifies = False
    sums_to_zero = True  # so that moving the origin changes only the intercept
    C: float  # a row's bound for each unit of its weight

    def problems(self, parts: Parts, weights: Floats, typical_value: float) -> Problems:
        """`weights` has one entry for each of `parts.rows`."""
        raise NotImplementedError

    def check_feasible(self, class_totals: Floats) -> None:
        """Raise ValueError if no solution can exist for classes of these total weights."""

    def units(self, solutions: Solutions) -> Floats:
        """What each problem's solution is divided by to give the model."""
        return np.ones(len(solutions.gaps))

    def gaps(self, solutions: Solutions) -> Floats:
        """Each problem's gap, in those units."""
        return solutions.gaps

    def offsets(self, problems: Problems, solutions: Solutions) -> Floats:
        """Each problem's intercept, before that division."""
        return solutions.offsets.sum(axis=1) / solutions.offsets.shape[1]

    def guess(self, coefficients: Floats, parts: Parts, problems: Problems) -> Floats:
        """Variables that give a model's coefficients, once they are within their bounds."""
        return coefficients[:, np.newaxis].repeat(problems.linear.shape[1], axis=1)

    def _bounds(self, weights: Floats) -> Floats:
        return np.multiply(self.C, weights, out=np.zeros(len(weights)), where=weights > 0)


def _problems(
    parts: Parts,
    linear: Floats,
    signed_bounds: Floats,
    totals: Floats,
    gap_unit: Floats | None = None,
    least_spread: Floats | None = None,
) -> Problems:
    """Each variable lies between 0 and its signed bound. Two totals are for the two signs."""
    shape, n_problems = (len(parts.rows), -1), len(parts.pairs)
    totals = totals.reshape(n_problems, -1)
    signed_bounds = signed_bounds.reshape(shape)
    return Problems(
        starts=parts.starts,
        kernel_rows=parts.rows,
        linear=linear.reshape(shape),
        lower=np.minimum(signed_bounds, 0),
        upper=np.maximum(signed_bounds, 0),
        group=((signed_bounds < 0) & (totals.shape[1] == 2)).view(np.int8),
        totals=totals,
        gap_unit=np.ones(n_problems) if gap_unit is None else gap_unit,
        least_spread=np.zeros(n_problems) if least_spread is None else least_spread,
    )


def _both_signs(values: Floats) -> Floats:
    return values[:, np.newaxis] * np.array([1.0, -1.0])


@dataclass(frozen=True)
class CSVC(Machine):
    C: float
    classifies = True

    def problems(self, parts: Parts, weights: Floats, typical_value: float) -> Problems:
        bounds = self._bounds(weights)
        bounds *= parts.targets
        return _problems(parts, parts.targets, bounds, np.zeros(len(parts.pairs)))


@dataclass(frozen=True)
class NuSVC(Machine):
    nu: float
    C = 1.0
    classifies = True

    def problems(self, parts: Parts, weights: Floats, typical_value: float) -> Problems:
        bounds = parts.targets * weights
        total, excess = parts.sum(weights), abs(parts.sum(bounds))
        # The minimum matters only in a calibration fold, which may have lost a class's slack.
        each_side = np.minimum(self.nu * total, total - excess) / 2
        least_margin = (
            tuning.LEAST_NU_MARGIN * typical_value * np.minimum(each_side, total / parts.sizes)
        )
        linear = np.zeros(len(weights))
        return _problems(parts, linear, bounds, _both_signs(each_side), None, least_margin + 1e-300)

    def check_feasible(self, class_totals: Floats) -> None:
        lightest, heaviest = class_totals[class_totals > 0].min(), class_totals.max()
        largest = 2 * lightest / (lightest + heaviest)
        if self.nu > largest * (1 + 1e-12):
            digits = 10.0 ** (5 - np.floor(np.log10(largest)))
            raise ValueError(
                f"specified nu is infeasible: with classes of total weight {lightest:g} and "
                f"{heaviest:g}, the largest feasible nu is {np.floor(largest * digits) / digits:g}."
            )

    def units(self, solutions: Solutions) -> Floats:
        margins = self._margins(solutions)
        return np.where(margins > 0, margins, 1.0)

    def gaps(self, solutions: Solutions) -> Floats:
        margins = self._margins(solutions)
        infinite = np.full(len(margins), np.inf)
        return np.divide(solutions.gaps, margins, out=infinite, where=margins > 0)

    def _margins(self, solutions: Solutions) -> Floats:
        """0 where one is too small to divide by."""
        margins = (solutions.offsets[:, 1] - solutions.offsets[:, 0]) / 2
        return np.where(margins > 1e-200, margins, 0.0)

    def guess(self, coefficients: Floats, parts: Parts, problems: Problems) -> Floats:
        masses = parts.sum(abs(coefficients))
        margins = 2 * problems.totals[:, 0] / np.where(masses > 0, masses, 1)
        return super().guess(coefficients * parts.spread(margins), parts, problems)


@dataclass(frozen=True)
class OneClass(Machine):
    nu: float
    C = 1.0
    sums_to_zero = False

    def problems(self, parts: Parts, weights: Floats, typical_value: float) -> Problems:
        totals = self.nu * parts.sum(weights)
        # Scores are in proportion to the total, so a fixed tolerance would swallow a small one.
        return _problems(parts, np.zeros(len(weights)), weights, totals, np.minimum(totals, 1))

    def offsets(self, problems: Problems, solutions: Solutions) -> Floats:
        # Any offset within the gap is optimal. This one puts the rows on the boundary just inside,
        # where otherwise rounding would decide.
        gradients = np.where((solutions.b < problems.upper)[:, 0], -solutions.scores, -np.inf)
        highest = np.maximum.reduceat(gradients, problems.starts[:-1])
        return np.maximum(highest * (1 + 1e-12 * np.sign(highest)), solutions.offsets[:, 0])


@dataclass(frozen=True)
class EpsilonSVR(Machine):
    C: float
    epsilon: float

    def problems(self, parts: Parts, weights: Floats, typical_value: float) -> Problems:
        linear = parts.targets[:, np.newaxis] + np.array([-self.epsilon, self.epsilon])
        bounds = _both_signs(self._bounds(weights))
        return _problems(parts, linear, bounds, np.zeros(len(parts.pairs)))


@dataclass(frozen=True)
class NuSVR(Machine):
    C: float
    nu: float

    def problems(self, parts: Parts, weights: Floats, typical_value: float) -> Problems:
        bounds = self._bounds(weights)
        totals = _both_signs(self.nu * parts.sum(bounds) / 2)
        return _problems(parts, parts.targets.repeat(2), _both_signs(bounds), totals)
