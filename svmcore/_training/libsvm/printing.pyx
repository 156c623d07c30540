"""From arrays to lines of `number ... index:value ...`."""

from libc.stdint cimport int32_t, int64_t

from svmcore._runtime.memory cimport Buffer
from svmcore._training.libsvm.decimals cimport LONGEST_DECIMAL, write_decimal, write_digits

import numpy as np

cdef enum:
    LONGEST_INDEX = 24  # characters, with the colon and a space


def print_table(table, int first_precision=0, int precision=0, bint trailing_space=False):
    """The lines of a `Table`, with one precision for each line's first number and one for the rest.

    A precision is that of "%g", or 0 for as many digits as it takes to read back the same.
    """
    if not (0 <= first_precision <= 17 and 0 <= precision <= 17):
        raise ValueError("A precision must be from 0 to 17.")
    cdef const double[:, :] leading = np.asarray(table.leading, np.float64)
    cdef const int64_t[:] starts = np.asarray(table.starts, np.int64)
    cdef const int32_t[:] indices = np.asarray(table.indices, np.int32)
    cdef const double[:] values = np.asarray(table.values, np.float64)
    cdef Py_ssize_t row, k, n_fields = table.leading.size + len(values) + len(leading)
    cdef Buffer buffer = Buffer()
    cdef char* start = <char*> buffer.reserve(n_fields + 1, LONGEST_INDEX + LONGEST_DECIMAL)
    cdef char* at = start
    cdef char* line
    for row in range(leading.shape[0]):
        line = at
        for k in range(leading.shape[1]):
            at = write_decimal(at, leading[row, k], precision if k else first_precision)
            at = append(at, c" ")
        for k in range(starts[row], starts[row + 1]):
            at = append(write_digits(at, indices[k], 1), c":")
            at = append(write_decimal(at, values[k], precision), c" ")
        at = append(at - (at > line and not trailing_space), c"\n")
    return start[: at - start].decode("ascii")


cdef inline char* append(char* text, char character) noexcept:
    text[0] = character
    return text + 1
