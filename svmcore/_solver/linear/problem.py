"""What the linear solvers take and give."""

import math
from typing import NamedTuple

from svmcore._runtime.types import Floats, Integers
from svmcore._solver.linear.design import Design


class Form(NamedTuple):
    """Which objective. The penalty is |w|^2 / 2 unless `l1`."""

    squared: bool  # the loss
    l1: bool  # the sum of |w|; needs `squared`
    joint: bool  # a `JointProblem`; excludes the others


class Problem(NamedTuple):
    """Minimise penalty(w) + sum of costs * distance(x . w, [lower, upper]), or its square.

    A hinge has one infinite end. Each array has an entry for each of `rows`. Costs are above 0.
    """

    design: Design
    rows: Integers
    lower: Floats
    upper: Floats
    costs: Floats
    form: Form


class JointProblem(NamedTuple):
    """Crammer and Singer's: each row pays its cost times its worst margin against another class."""

    design: Design
    rows: Integers
    labels: Integers
    costs: Floats
    n_classes: int


class Solution(NamedTuple):
    """Where a solver stopped. Any one of the right shape is a valid start for any problem."""

    weights: Floats
    duals: Floats | None = None  # divided by the costs
    sharpness: float = 0.0  # of Newton's smoothing; 0 if that has not begun
    gap: float = math.inf  # the relative duality gap; NaN after overflow
    n_iter: int = 0


class Goal(NamedTuple):
    """When to stop. Gaps are relative to the objective, or to `ceiling` if that is smaller."""

    tol: float  # the gap that counts as converged
    aim: float  # a smaller one, to go on to if that comes easily
    max_iter: int
    ceiling: float = math.inf
