"""What goes into the solver and what comes out. `dual.pxd` states the problem.

Many problems travel together, end to end in the same arrays, so that a thousand tiny class pairs
cost no more Python than one.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from svmcore._runtime.types import Floats, Integers

_BY_ROW = "kernel_rows", "linear", "lower", "upper", "group"
_BY_PROBLEM = "totals", "gap_unit", "least_spread"


@dataclass(frozen=True)
class Problems:
    starts: Integers  # problem i has the rows from starts[i] up to starts[i + 1]
    kernel_rows: Integers  # each row's number in the kernel
    # One line for each row, one column for each of its variables:
    linear: Floats
    lower: Floats
    upper: Floats
    group: NDArray[np.int8]
    # One line for each problem:
    totals: Floats  # one column for each group
    gap_unit: Floats  # `tol` is a multiple of this
    least_spread: Floats  # see `Member` in bundle.pxd

    def only(self, kept: Integers) -> "Problems":
        """With just these rows, in rising order. The others are as if held at 0."""
        subsets = {name: getattr(self, name)[kept] for name in _BY_ROW}
        return replace(self, starts=np.searchsorted(kept, self.starts), **subsets)

    def between(self, first: int, end: int) -> "Problems":
        """The problems from `first` up to `end`."""
        rows, problems = slice(self.starts[first], self.starts[end]), slice(first, end)
        return Problems(
            starts=self.starts[first : end + 1] - rows.start,
            **{name: getattr(self, name)[rows] for name in _BY_ROW},
            **{name: getattr(self, name)[problems] for name in _BY_PROBLEM},
        )


class Start(NamedTuple):
    """A guess at the solution, feasible or not, and any point whose scores are known.

    Solving uses it up: the guess and the scores become the solution's.
    """

    guess: Floats  # as `Problems.linear`
    known_coefficients: Floats  # for each row
    known_scores: Floats
    errors: Floats | float = 0.0  # in those scores, as `Solutions.errors`
    growth: float = 1.0  # of the bounds since the guess was made; the solver scales all the above

    @classmethod
    def from_guess(cls, guess: Floats, growth: float = 1.0) -> "Start":
        return cls(guess, np.zeros(len(guess)), np.zeros(len(guess)), growth=growth)


class Limits(NamedTuple):
    tol: float
    max_iter: int  # for each problem; -1 for no limit
    cache_size: float  # megabytes
    shrinking: bool
    checked: bool = True  # whether the gap is confirmed in float64
    scores_held_out: bool = False  # whether the scores of rows held at 0 must be within `tol` too


@dataclass(frozen=True)
class Solutions:
    b: Floats  # as `Problems.linear`
    scores: Floats  # K b for each row, held-out ones included
    # One line for each problem:
    offsets: Floats  # one column for each group
    gaps: Floats
    errors: Floats  # the worst seen in a score, for each unit of its row's roughness
    linear_terms: Floats  # the objective is this, less half the squared norm
    squared_norms: Floats
    n_steps: Integers
    statuses: Integers
    kernel_counts: Integers  # values computed, and values read from the cache

    @property
    def coefficients(self) -> Floats:
        return self.b[:, 0] if self.b.shape[1] == 1 else self.b[:, 0] + self.b[:, 1]

    def between(self, first: int, end: int, starts: Integers) -> "Solutions":
        """Those of the problems from `first` up to `end`, whose rows begin at `starts`."""
        rows, problems = slice(starts[first], starts[end]), slice(first, end)
        spans = {"b": rows, "scores": rows}
        return Solutions(
            **{name: array[spans.get(name, problems)] for name, array in vars(self).items()}
        )
