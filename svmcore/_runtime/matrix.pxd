cimport cython
from libc.stdint cimport int32_t, int64_t


cdef struct Row:
    # The stored entries of one row, in rising column order.
    const char* values
    Py_ssize_t stride  # bytes between values
    const void* columns  # NULL in a dense row, whose k-th entry is column k
    Py_ssize_t count
    bint single  # float32 values, else float64
    bint wide  # 64-bit columns, else 32-bit


@cython.final
cdef class Matrix:
    cdef readonly object source
    cdef readonly Py_ssize_t n_rows, n_columns, n_stored
    cdef readonly Py_ssize_t longest_row
    cdef readonly bint is_sparse
    cdef object arrays  # keeps the memory alive
    cdef Row first_row  # CSR: where the arrays start
    cdef Py_ssize_t chunk_rows
    cdef Py_ssize_t row_stride  # dense: bytes between rows
    cdef const void* row_starts  # CSR: as wide as the columns

    cdef Row row(self, Py_ssize_t index) noexcept nogil
    # How a pass over all the values is shared among threads.
    cdef Py_ssize_t n_chunks(self) noexcept nogil
    cdef (Py_ssize_t, Py_ssize_t) chunk(self, Py_ssize_t index) noexcept nogil  # first row, and end


cdef inline double value_at(const Row* row, Py_ssize_t k) noexcept nogil:
    if row.single:
        return (<const float*> (row.values + k * row.stride))[0]
    return (<const double*> (row.values + k * row.stride))[0]


cdef inline Py_ssize_t integer_at(const void* array, bint wide, Py_ssize_t k) noexcept nogil:
    return (<const int64_t*> array)[k] if wide else (<const int32_t*> array)[k]


cdef inline Py_ssize_t column_at(const Row* row, Py_ssize_t k) noexcept nogil:
    return k if row.columns == NULL else integer_at(row.columns, row.wide, k)
