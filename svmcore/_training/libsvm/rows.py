"""Reads and writes the lines that data files and the end of a model file consist of."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import IO

import numpy as np

from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats, Integers, Mask
from svmcore._training.libsvm.faults import field_fault
from svmcore._training.libsvm.printing import print_table
from svmcore._training.libsvm.scanning import BadField, scan_text
from svmcore._training.libsvm.streams import FilePath, FormatError, format_error, reading
from svmcore._training.libsvm.table import Table, joined, plain_table, row_blocks, table_of

BLOCK_CHARACTERS = 2**19
BLOCKS_AT_ONCE = 32
BLOCKS_PER_THREAD = 4  # Fewer are scanned before a thread pays for itself.


@dataclass(frozen=True)
class FileRows:
    """A table that knows where its rows came from."""

    table: Table
    path: FilePath
    lines: Integers  # of each row, from 1
    ends_in_newline: bool

    @property
    def labels(self) -> Floats:
        return self.table.leading[:, 0]

    def error(self, row: int | np.integer, cause: str) -> FormatError:
        return format_error(self.path, self.lines[row], cause)

    def refuse_entries(self, refused: Mask, cause: str) -> None:
        """Raise for the first marked entry, whose index takes the place of {} in `cause`."""
        if refused.any():
            entry = refused.argmax()
            raise self.error(self.table.row_of(entry), cause.format(self.table.indices[entry]))

    def refuse_index_zero(self) -> None:
        self.refuse_entries(
            self.table.indices == 0,
            "index 0 is unexpected, since indices start at 1. If they start at 0 in this file, "
            "pass zero_based=True.",
        )


def read_data_file(path: FilePath, team: Team) -> FileRows:
    with reading(path) as file:
        rows = read_rows(file, path, team)
    if not rows.table.n_rows:
        raise format_error(path, None, "the file holds no rows of data")
    return rows


def read_rows(
    file: IO[str],
    path: FilePath,
    team: Team,
    first_line: int = 1,
    leading_name: str = "label",
    n_leading: int = 1,
) -> FileRows:
    """The rest of the file, a few blocks at a time, so that its text is never all in memory."""

    def scan(text: str, _: Team) -> tuple[Table, Integers, int] | BadField:
        try:
            arrays, lines, n_lines, rising = scan_text(text, n_leading)
        except BadField as bad:
            return bad  # Its line's number is known only once the blocks before it are counted.
        return Table(*arrays) if rising else _sorted(Table(*arrays)), lines, n_lines

    tables = [plain_table(np.zeros((0, n_leading)))]
    lines: list[Integers] = [np.zeros(0, np.int64)]
    blocks, ends_in_newline = _blocks(file), True
    while texts := list(islice(blocks, BLOCKS_AT_ONCE)):
        ends_in_newline = texts[-1].endswith("\n")
        for scanned in team.map(scan, texts, max(len(texts) // BLOCKS_PER_THREAD, 1)):
            if isinstance(scanned, BadField):
                line, before, after = scanned.args
                cause = field_fault(before, after, leading_name, n_leading)
                raise format_error(path, first_line + line, cause)
            table, block_lines, n_lines = scanned
            block = FileRows(table, path, first_line + block_lines, True)
            block.refuse_entries(_repeats(table), "the index {} is repeated")
            tables.append(table)
            lines.append(block.lines)
            first_line += n_lines
    return FileRows(joined(tables), path, np.concatenate(lines), ends_in_newline)


def _blocks(file: IO[str]) -> Iterator[str]:
    while text := file.read(BLOCK_CHARACTERS):
        yield text + file.readline()


def _sorted(table: Table) -> Table:
    order = (table.row_of_entries().astype(np.int64) << 32 | table.indices).argsort()
    return table._replace(indices=table.indices[order], values=table.values[order])


def _repeats(table: Table) -> Mask:
    repeats = np.zeros(len(table.indices) + 1, bool)
    repeats[1:-1] = table.indices[1:] == table.indices[:-1]
    repeats[table.starts] = False
    return repeats[:-1]


def write_rows(file: IO[str], leading: Floats, X: Features, first_index: int) -> None:
    """A line for each row of X, with values that read back exactly."""
    for span in row_blocks(len(leading), leading.size + X.size):
        file.write(print_table(table_of(leading[span], X[span], first_index)))
