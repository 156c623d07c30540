"""The interface between the solver and the data; `kernel.pxd` has the contract."""

from svmcore._runtime.memory cimport data_of

import numpy as np


cdef class Kernel:
    cdef int block(
        self, const Py_ssize_t* rows, Py_ssize_t first, Py_ssize_t count, void* out,
        Py_ssize_t stride, Team team,
    ) except -1 nogil:
        raise NotImplementedError

    cdef int add_sums(
        self, const Py_ssize_t* targets, Py_ssize_t n_targets, Terms terms, double* sums, Team team
    ) except -1 nogil:
        raise NotImplementedError

    cdef double cycles_per_sum(self, Py_ssize_t n_sources) noexcept nogil:
        return self.cycles_per_value * n_sources

    cdef double roughness(self, Py_ssize_t row) noexcept nogil:
        return 1

    def tabulate(self, Team team not None):
        """The whole matrix."""
        rows = np.arange(self.n_rows, dtype=np.intp)
        matrix = np.empty((self.n_rows, self.n_rows), f"f{self.itemsize}")
        cdef void* row_data = data_of(rows, self.n_rows, sizeof(Py_ssize_t))
        cdef void* out = data_of(matrix, matrix.size, self.itemsize)
        with nogil:
            self.block(<Py_ssize_t*> row_data, 0, self.n_rows, out, self.n_rows, team)
        for row in range(self.n_rows):
            matrix[:row, row] = matrix[row, :row]
        return matrix

    def times(self, weights, Team team not None):
        """The matrix times each line of `weights`, a column each: `add_sums` for trying alone."""
        cdef Py_ssize_t n = self.n_rows, n_lines = len(weights)
        if n_lines > 1 and not self.sums_many:
            raise ValueError("this kernel sums one line of weights at a time")
        rows, sums = np.arange(n, dtype=np.intp), np.zeros((n, n_lines))
        cdef Py_ssize_t* row_data = <Py_ssize_t*> data_of(rows, n, sizeof(Py_ssize_t))
        cdef double* weight_data = <double*> data_of(weights, n_lines * n, sizeof(double))
        cdef double* sum_data = <double*> data_of(sums, sums.size, sizeof(double))
        with nogil:
            self.add_sums(row_data, n, Terms(row_data, n, weight_data, n_lines, n), sum_data, team)
        return sums
