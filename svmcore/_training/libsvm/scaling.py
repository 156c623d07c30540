"""svm-scale's linear maps, and the range file that stores them."""

from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from svmcore._runtime.types import Floats, Integers
from svmcore._training.libsvm.header import finite_numbers
from svmcore._training.libsvm.scanning import MAX_INDEX
from svmcore._training.libsvm.streams import FilePath, format_error, reading
from svmcore._training.libsvm.table import Table, row_blocks, table_of


class Ranges(NamedTuple):
    """Takes each column from `least`..`most` to `lower`..`upper`."""

    lower: float
    upper: float
    least: Floats
    most: Floats

    def scaled(self, values: Floats, columns: Integers | slice = slice(None)) -> Floats:
        least, most = self.least[columns], self.most[columns]
        with np.errstate(all="ignore"):
            between = self.lower + (self.upper - self.lower) * (values - least) / (most - least)
        scaled = np.where(
            values == least, self.lower, np.where(values == most, self.upper, between)
        )
        if not np.isfinite(scaled).all():
            raise ValueError("a scaled value is too large for float64")
        return scaled


class Scaling(NamedTuple):
    indices: Integers  # rising; any other feature is left out
    features: Ranges  # a column for each of the indices
    labels: Ranges | None

    def apply(self, table: Table) -> Iterator[Table]:
        """The scaled rows, a block at a time."""
        table, width = table.columns(self.indices), len(self.indices)
        fills_in = self.features.scaled(np.zeros(width)).any()
        for span in row_blocks(
            table.n_rows, table.n_rows * width if fills_in else len(table.values)
        ):
            block = table.rows(span)
            if fills_in:
                block = table_of(block.leading, self.features.scaled(block.dense(width)), 0)
            else:
                values = self.features.scaled(block.values, block.indices)
                block = block._replace(values=values).only(values != 0)
            leading = self.labels.scaled(block.leading) if self.labels else block.leading
            yield block._replace(leading=leading, indices=self.indices[block.indices])


def measured(
    table: Table, limits: tuple[float, float], label_limits: tuple[float, float] | None
) -> Scaling:
    """The scaling that takes each feature that varies, and perhaps the labels, to their limits."""
    indices, counts = np.unique(table.indices, return_counts=True)
    columns = table.columns(indices).indices
    least = np.where(counts < table.n_rows, 0.0, np.inf)  # An omitted value is a 0.
    most = np.where(counts < table.n_rows, 0.0, -np.inf)
    np.minimum.at(least, columns, table.values)
    np.maximum.at(most, columns, table.values)
    varies, labels = least < most, None
    if label_limits:
        labels = Ranges(*label_limits, table.leading.min(axis=0), table.leading.max(axis=0))
    return Scaling(indices[varies], Ranges(*limits, least[varies], most[varies]), labels)


def write_scaling(file: IO[str], scaling: Scaling) -> None:
    indices, features, labels = scaling
    if labels:
        file.write(f"y\n{labels.lower:.17g} {labels.upper:.17g}\n")
        file.write(f"{labels.least[0]:.17g} {labels.most[0]:.17g}\n")
    file.write(f"x\n{features.lower:.17g} {features.upper:.17g}\n")
    for index, least, most in zip(indices, features.least, features.most, strict=True):
        file.write(f"{index} {least:.17g} {most:.17g}\n")


def read_scaling(path: FilePath) -> Scaling:
    with reading(path) as file:
        words = (text.partition("#")[0].split() for text in file)
        lines = [(line, found) for line, found in enumerate(words, start=1) if found]

    def numbers(position: int, layout: str) -> Floats:
        """A line that ends in the two ends of a range."""
        if position >= len(lines):
            raise format_error(path, None, f"the file ends before its line '{layout}'")
        line, found = lines[position]
        if len(found) != len(layout.split()):
            raise format_error(path, line, f"expected '{layout}'")
        values = finite_numbers(found, path, line)
        if values[-2] > values[-1]:
            raise format_error(path, line, f"in '{layout}', the range runs backwards")
        return values

    labels, position = None, 0
    if lines and lines[0][1] == ["y"]:
        (lower, upper), ends = numbers(1, "lower upper"), numbers(2, "min max")
        labels, position = Ranges(lower, upper, ends[:1], ends[1:]), 3
    if position >= len(lines) or lines[position][1] != ["x"]:
        line = lines[position][0] if position < len(lines) else None
        raise format_error(path, line, "expected the line 'x' of a range file")
    lower, upper = numbers(position + 1, "lower upper")

    ranges: dict[int, Floats] = {}
    for place in range(position + 2, len(lines)):
        index, *_ = row = numbers(place, "index min max")
        if not (index.is_integer() and 0 <= index <= MAX_INDEX) or index in ranges:
            cause = f"the index must be new, whole and from 0 to {MAX_INDEX}"
            raise format_error(path, lines[place][0], cause)
        ranges[int(index)] = row[1:]
    indices = sorted(index for index, ends in ranges.items() if ends[0] < ends[1])
    least, most = np.reshape([ranges[index] for index in indices], (-1, 2)).T
    return Scaling(np.array(indices, np.intp), Ranges(lower, upper, least, most), labels)
