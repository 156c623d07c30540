"""The rows of a LIBSVM file, which keep its own feature indices, and their matrix forms."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from svmcore._runtime.types import Features, Floats, Integers, Mask

BLOCK_ENTRIES = 2**16  # converted and printed at a time
SMALL_MATRIX = 2**18  # entries: dense is as fast as sparse, and spares the import of SciPy


class Table(NamedTuple):
    """Row i has the entries from starts[i] up to starts[i + 1], in order of index."""

    leading: Floats  # one line for each row: its label, or a support vector's coefficients
    starts: Integers
    indices: Integers
    values: Floats

    @property
    def n_rows(self) -> int:
        return len(self.leading)

    @property
    def largest_index(self) -> int:
        return int(self.indices.max(initial=0))

    def row_of_entries(self) -> Integers:
        return np.arange(self.n_rows).repeat(np.diff(self.starts))

    def row_of(self, entry: int | np.integer) -> int:
        return int(self.starts.searchsorted(entry, side="right")) - 1

    def rows(self, span: slice) -> "Table":
        starts = self.starts[span.start : span.stop + 1]
        entries = slice(starts[0], starts[-1])
        return Table(
            self.leading[span], starts - starts[0], self.indices[entries], self.values[entries]
        )

    def only(self, kept: Mask) -> "Table":
        """The same rows, with only the entries that the mask marks."""
        entries = kept.nonzero()[0]
        starts = entries.searchsorted(self.starts)
        return Table(self.leading, starts, self.indices[entries], self.values[entries])

    def columns(self, wanted: Integers) -> "Table":
        """Only the entries with these rising indices, which become 0, 1, 2 and so on."""
        places: Integers
        if self.largest_index <= len(self.indices):  # Then a look-up is small, and much faster.
            known = np.arange(self.largest_index + 1)
            places = wanted.searchsorted(known).astype(np.int32)[self.indices]
        else:
            places = wanted.searchsorted(self.indices)
        kept = np.append(wanted, -1)[places] == self.indices
        table = self._replace(indices=places)
        return table if kept.all() else table.only(kept)

    def dense(self, n_columns: int, first_index: int = 0) -> Floats:
        matrix = np.zeros((self.n_rows, n_columns))
        for span in row_blocks(self.n_rows, len(self.values)):
            block = self.rows(span)
            matrix[span][block.row_of_entries(), block.indices - first_index] = block.values
        return matrix

    def sparse(self, n_columns: int, first_index: int = 0) -> Features:
        from scipy.sparse import csr_matrix

        columns = self.indices - first_index if first_index else self.indices
        return csr_matrix((self.values, columns, self.starts), shape=(self.n_rows, n_columns))

    def features(self, n_columns: int, first_index: int = 0) -> Features:
        dense = suits_dense(self.n_rows, n_columns, len(self.values))
        return (self.dense if dense else self.sparse)(n_columns, first_index)


def suits_dense(n_rows: int, n_columns: int, n_entries: int) -> bool:
    """Whether a dense matrix takes little more memory than a sparse one."""
    return max(n_rows, 1) * n_columns <= max(SMALL_MATRIX, 2 * n_entries)


def plain_table(leading: Floats) -> Table:
    """Rows of numbers with no indexed entries."""
    return Table(leading, np.zeros(len(leading) + 1, np.intp), np.zeros(0, np.int32), np.zeros(0))


def table_of(leading: Floats, X: Features, first_index: int) -> Table:
    """The entries of X that are not 0. X is dense, or CSR with sorted and unique indices."""
    if not isinstance(X, np.ndarray):
        return Table(leading, X.indptr, X.indices + first_index, X.data).only(X.data != 0)
    rows, columns = X.nonzero()
    starts = rows.searchsorted(np.arange(len(X) + 1))
    return Table(leading, starts, columns + first_index, X[rows, columns])


def joined(tables: list[Table]) -> Table:
    leading, starts, indices, values = zip(*tables, strict=True)
    sizes = np.concatenate([[0], *map(np.diff, starts)])
    return Table(
        np.concatenate(leading), sizes.cumsum(), np.concatenate(indices), np.concatenate(values)
    )


def row_blocks(n_rows: int, n_entries: int) -> Iterator[slice]:
    step = BLOCK_ENTRIES // (n_entries // max(n_rows, 1) + 1) + 1
    return (slice(first, min(first + step, n_rows)) for first in range(0, n_rows, step))
