"""From lines of `number ... index:value ...` to arrays. `faults.py` explains a line that fails."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memchr, strncmp

from svmcore._runtime.memory cimport data_of
from svmcore._training.libsvm.decimals cimport is_digit, read_decimal

import numpy as np

cdef enum:
    LARGEST_INDEX = 2_147_483_646  # so that, with index 0, the count of features fits 32 bits

MAX_INDEX = LARGEST_INDEX


class BadField(Exception):
    """Its arguments: the line's number from 0, and the line before and from the field."""


cdef struct Scan:
    const char* at
    const char* end
    Py_ssize_t n_leading, n_lines, n_rows, n_entries
    bint rising  # whether the indices have risen along every row
    double* leading
    int64_t* lines
    int64_t* starts
    int32_t* indices
    double* values


cdef inline const char* skip_blanks(const char* at) noexcept nogil:
    while at[0] == c" " or at[0] == c"\t":
        at += 1
    return at


cdef inline bint ends_row(char character) noexcept nogil:
    return character == c"\n" or character == c"#"


cdef inline bint ends_field(char character) noexcept nogil:
    return character == c" " or character == c"\t" or ends_row(character)


cdef inline const char* skip_query(const char* text) noexcept nogil:
    """Past a ranking file's `qid:number`, if there is one."""
    if text[0] != c"q" or strncmp(text, "qid:", 4) != 0 or not is_digit(text[4]):
        return text
    cdef const char* at = text + 4
    while is_digit(at[0]):
        at += 1
    return skip_blanks(at) if ends_field(at[0]) else text


cdef int scan_row(Scan* scan) except -1 nogil:
    """Returns 1 at the end of the row, or 0 at the start of a bad field."""
    cdef const char* at
    cdef const char* number
    cdef Py_ssize_t column
    cdef int64_t index, previous = -1
    for column in range(scan.n_leading):
        at = read_decimal(scan.at, &scan.leading[scan.n_rows * scan.n_leading + column])
        if at == scan.at or not ends_field(at[0]):
            return 0
        scan.at = skip_blanks(at)
    scan.at = skip_query(scan.at)

    while not ends_row(scan.at[0]):
        at, index = scan.at, 0
        while is_digit(at[0]) and index <= LARGEST_INDEX:
            index = 10 * index + (at[0] - c"0")
            at += 1
        if at == scan.at or at[0] != c":" or index > LARGEST_INDEX:
            return 0
        number = skip_blanks(at + 1)
        at = read_decimal(number, &scan.values[scan.n_entries])
        if at == number or not ends_field(at[0]):
            return 0
        scan.indices[scan.n_entries] = <int32_t> index
        scan.n_entries += 1
        scan.rising &= index > previous
        previous = index
        scan.at = skip_blanks(at)

    scan.lines[scan.n_rows] = scan.n_lines
    scan.n_rows += 1
    scan.starts[scan.n_rows] = scan.n_entries
    return 1


cdef int scan_lines(Scan* scan) except -1 nogil:
    while scan.at < scan.end:
        scan.at = skip_blanks(scan.at)
        if not ends_row(scan.at[0]) and not scan_row(scan):
            return 0
        scan.at = <const char*> memchr(scan.at, c"\n", scan.end - scan.at) + 1
        scan.n_lines += 1
    return 1


cdef Py_ssize_t count_of(char wanted, const char* text, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t run, k, total = 0
    cdef unsigned char count  # A narrow sum lets the compiler fill its vectors with bytes.
    for run in range(0, size, 224):
        count = 0
        for k in range(run, min(run + 224, size)):
            count += text[k] == wanted
        total += count
    return total


def scan_text(str text not None, Py_ssize_t n_leading):
    """The rows of `text`, each of which starts with `n_leading` plain numbers.

    Returns the arrays of a `Table`, the line of each row, the count of lines, and whether all
    indices were in order.
    """
    if not text.endswith("\n"):
        text += "\n"  # Every loop above stops at a newline.
    cdef Scan scan
    cdef Py_ssize_t size, most_rows, most_entries
    cdef const char* start = PyUnicode_AsUTF8AndSize(text, &size)
    with nogil:
        most_rows = min(count_of(c"\n", start, size), size // max(n_leading, 1) + 1)
        most_entries = count_of(c":", start, size)

    leading, lines = np.empty((most_rows, n_leading)), np.empty(most_rows, np.int64)
    starts = np.zeros(most_rows + 1, np.int64)
    indices, values = np.empty(most_entries, np.int32), np.empty(most_entries)
    scan.at, scan.end, scan.n_leading, scan.rising = start, start + size, n_leading, True
    scan.n_lines = scan.n_rows = scan.n_entries = 0
    scan.leading = <double*> data_of(leading, leading.size, 8)
    scan.lines = <int64_t*> data_of(lines, most_rows, 8)
    scan.starts = <int64_t*> data_of(starts, most_rows + 1, 8)
    scan.indices = <int32_t*> data_of(indices, most_entries, 4)
    scan.values = <double*> data_of(values, most_entries, 8)
    cdef int sound
    with nogil:
        sound = scan_lines(&scan)

    if not sound:
        before = start[: scan.at - start].decode().rpartition("\n")[2]
        after = scan.at[: scan.end - scan.at].decode().partition("\n")[0]
        raise BadField(scan.n_lines, before, after)
    rows, entries = slice(scan.n_rows), slice(scan.n_entries)
    arrays = leading[rows], starts[: scan.n_rows + 1], indices[entries], values[entries]
    return arrays, lines[rows], scan.n_lines, scan.rising
