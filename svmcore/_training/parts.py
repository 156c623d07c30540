"""Splits a fit into its problems: one for each pair of classes, or a single one without classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from svmcore._runtime.types import Floats, Integers

# Above any labelled data set that one-against-one can serve: this many make 8 million pairs.
MAX_CLASSES = 4096


@dataclass(frozen=True)
class Parts:
    """The rows of several problems, end to end."""

    pairs: Integers  # each problem's place among the class pairs
    starts: Integers
    rows: Integers
    targets: Floats  # +1 for the lower class and -1 for the higher, or the regression target
    opponents: Integers  # the line of the model's coefficients that each row's belongs on

    @cached_property
    def sizes(self) -> Integers:
        return self.starts[1:] - self.starts[:-1]

    def sum(self, values: Floats) -> Floats:
        """The sum over each problem's rows."""
        return np.add.reduceat(values, self.starts[:-1])

    def spread(self, values: Floats) -> Floats:
        """Each problem's value, for each of its rows."""
        return values.repeat(self.sizes)

    def only(self, kept: Integers) -> "Parts":
        """With just these rows, in rising order."""
        starts = np.searchsorted(kept, self.starts)
        return Parts(self.pairs, starts, self.rows[kept], self.targets[kept], self.opponents[kept])

    def repeated(self, times: int) -> "Parts":
        if times == 1:
            return self
        starts = np.concatenate([[0], np.tile(self.sizes, times).cumsum()])
        pairs, rows = np.tile(self.pairs, times), np.tile(self.rows, times)
        targets, opponents = np.tile(self.targets, times), np.tile(self.opponents, times)
        return Parts(pairs, starts, rows, targets, opponents)


def class_pairs(n_classes: int) -> tuple[Integers, Integers]:
    """The lower and higher class of each pair: (0, 1), (0, 2), ..., (1, 2), ..."""
    classes = np.arange(n_classes)
    lower, higher = (classes[:, np.newaxis] < classes).nonzero()
    return lower, higher


def pair_numbers(n_classes: int) -> Integers:
    """Entry (c, r) is the pair of class c with its r-th opponent. One class stands for none."""
    if n_classes <= 2:
        return np.zeros((n_classes, 1), np.intp)
    lower, higher = class_pairs(n_classes)
    numbers = np.empty((n_classes, n_classes - 1), np.intp)
    numbers[lower, higher - 1] = numbers[higher, lower] = np.arange(len(lower))
    return numbers


def single_part(rows: Integers, targets: Floats) -> Parts:
    zero = np.zeros(1, np.intp)
    return Parts(zero, np.array([0, len(rows)]), rows, targets[rows], zero.repeat(len(rows)))


def pair_parts(
    rows: Integers, labels: Integers, n_classes: int, batch_rows: int
) -> Iterator[Parts]:
    """The pairs of classes that both occur in `rows`, about `batch_rows` rows at a time."""
    by_class = rows[labels[rows].argsort(kind="stable")]
    counts = np.bincount(labels[rows], minlength=n_classes)
    class_starts = counts.cumsum() - counts
    lower, higher = class_pairs(n_classes)
    live = (counts[lower] * counts[higher]).nonzero()[0]
    batch_numbers = (counts[lower[live]] + counts[higher[live]]).cumsum() // batch_rows
    cuts = (batch_numbers[1:] != batch_numbers[:-1]).nonzero()[0] + 1
    for first, end in zip([0, *cuts], [*cuts, len(live)], strict=True):
        pairs = live[first:end]
        # A side is one class of one pair.
        sides, opponents = np.empty((2, 2 * len(pairs)), np.intp)
        sides[0::2], sides[1::2] = lower[pairs], higher[pairs]
        opponents[0::2], opponents[1::2] = sides[1::2] - 1, sides[0::2]
        sizes = counts[sides]
        edges = np.concatenate([[0], sizes.cumsum()])
        positions = np.arange(edges[-1]) + (class_starts[sides] - edges[:-1]).repeat(sizes)
        signs = np.where(opponents < sides, -1.0, 1.0).repeat(sizes)
        yield Parts(pairs, edges[::2].copy(), by_class[positions], signs, opponents.repeat(sizes))
