"""Whether a CSR matrix can be read as it stands. SciPy's own checks cost more than a small fit."""

from svmcore._runtime.matrix cimport integer_at
from svmcore._runtime.memory cimport data_of


def is_canonical(csr):
    """Whether its arrays are plain and fit together, and each row's columns rise within range."""
    values, columns, starts = csr.data, csr.indices, csr.indptr
    cdef Py_ssize_t n_rows, n_columns
    n_rows, n_columns = csr.shape
    if not (
        columns.dtype == starts.dtype
        and columns.dtype in ("i4", "i8")
        and columns.shape == values.shape == (values.size,)
        and starts.shape == (n_rows + 1,)
        and all([array.flags.c_contiguous and array.flags.aligned for array in (columns, starts)])
    ):
        return False

    cdef Py_ssize_t row, column, previous, end, k = 0, count = values.size
    cdef const void* column_data = data_of(columns, count, columns.itemsize)
    cdef const void* start_data = data_of(starts, n_rows + 1, starts.itemsize)
    cdef bint wide = columns.itemsize == 8, sound = integer_at(start_data, wide, 0) == 0
    with nogil:
        for row in range(n_rows):
            end, previous = integer_at(start_data, wide, row + 1), -1
            sound &= k <= end <= count
            if not sound:
                break
            while k < end:
                column = integer_at(column_data, wide, k)
                sound &= column > previous
                previous = column
                k += 1
            sound &= previous < n_columns
    return sound and k == count
