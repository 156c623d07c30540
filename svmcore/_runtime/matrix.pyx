"""Row access to a dense or CSR matrix, in place."""

cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_GetBuffer

from svmcore._runtime.memory cimport ceil_div, data_of

import numpy as np

cdef enum:
    VALUES_PER_CHUNK = 1 << 15
    ROW_OVERHEAD = 16  # in values


@cython.final
cdef class Matrix:
    """A view of a float32 or float64 matrix: an array with any strides, or checked, sorted CSR."""

    def __init__(self, source):
        if source.dtype != np.float64 and source.dtype != np.float32:
            raise TypeError(f"expected float32 or float64 values, got {source.dtype}")
        self.source = source
        self.n_rows, self.n_columns = source.shape
        self.is_sparse = not isinstance(source, np.ndarray)
        self.first_row.single = source.dtype.itemsize == 4
        if self.is_sparse:
            view_csr(self, source)
        else:
            view_dense(self, source if source.flags.aligned else source.copy())
        self.chunk_rows = ceil_div(
            VALUES_PER_CHUNK, self.n_stored // max(self.n_rows, 1) + ROW_OVERHEAD
        )

    cdef Row row(self, Py_ssize_t index) noexcept nogil:
        cdef Row row = self.first_row
        if not self.is_sparse:
            row.values += index * self.row_stride
            return row
        cdef Py_ssize_t start = integer_at(self.row_starts, row.wide, index)
        row.count = integer_at(self.row_starts, row.wide, index + 1) - start
        row.values += start * row.stride
        row.columns = <const char*> row.columns + start * (8 if row.wide else 4)
        return row

    cdef Py_ssize_t n_chunks(self) noexcept nogil:
        return ceil_div(self.n_rows, self.chunk_rows)

    cdef (Py_ssize_t, Py_ssize_t) chunk(self, Py_ssize_t index) noexcept nogil:
        return index * self.chunk_rows, min((index + 1) * self.chunk_rows, self.n_rows)


cdef int view_dense(Matrix matrix, array) except -1:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_RECORDS_RO)
    matrix.first_row.values = <const char*> view.buf
    matrix.row_stride, matrix.first_row.stride = view.strides[0], view.strides[1]
    PyBuffer_Release(&view)
    matrix.arrays = array
    matrix.longest_row = matrix.first_row.count = matrix.n_columns
    matrix.n_stored = matrix.n_rows * matrix.n_columns
    return 0


cdef int view_csr(Matrix matrix, csr) except -1:
    index_type = np.result_type(csr.indices, csr.indptr, np.int32)
    values = np.require(csr.data, requirements="CA")
    columns = np.require(csr.indices, index_type, "CA")
    starts = np.require(csr.indptr, index_type, "CA")
    matrix.arrays = values, columns, starts
    matrix.first_row.values = <const char*> data_of(values, len(values), values.itemsize)
    matrix.first_row.columns = data_of(columns, len(values), columns.itemsize)
    matrix.first_row.stride = values.itemsize
    matrix.first_row.wide = columns.itemsize == 8
    matrix.row_starts = data_of(starts, matrix.n_rows + 1, starts.itemsize)
    matrix.longest_row = np.diff(starts).max(initial=0)
    matrix.n_stored = starts[matrix.n_rows]
    return 0
