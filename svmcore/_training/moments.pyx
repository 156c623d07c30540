"""The pooled variance behind `gamma="scale"`, in one pass and with no copy of the data."""

from svmcore._runtime.matrix cimport Matrix, Row, value_at
from svmcore._runtime.memory cimport Buffer, ceil_div, data_of
from svmcore._runtime.team cimport Team

import numpy as np

cdef enum:
    CHAINS = 4


cdef struct Pass:
    void* matrix
    double origin
    double* sums
    double* squares


cdef int sum_rows(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Pass job = (<Pass*> context)[0]
    cdef Py_ssize_t i, k, chain, n_zeros, first, end
    cdef double[CHAINS] sums, squares
    cdef double deviation
    cdef Row row
    first, end = (<Matrix> job.matrix).chunk(index)
    for i in range(first, end):
        row = (<Matrix> job.matrix).row(i)
        n_zeros = (<Matrix> job.matrix).n_columns - row.count
        job.sums[i], job.squares[i] = -n_zeros * job.origin, n_zeros * job.origin * job.origin
        for chain in range(CHAINS):
            sums[chain] = squares[chain] = 0
        for k in range(ceil_div(row.count, CHAINS)):
            for chain in range(CHAINS):
                if k * CHAINS + chain < row.count:
                    deviation = value_at(&row, k * CHAINS + chain) - job.origin
                    sums[chain] += deviation
                    squares[chain] += deviation * deviation
        for chain in range(CHAINS):
            job.sums[i] += sums[chain]
            job.squares[i] += squares[chain]
    return 0


def pooled_variance(Matrix matrix not None, weights, Team team not None):
    """The variance of all entries together, each row counted as often as its weight."""
    cdef Py_ssize_t n_rows = matrix.n_rows
    moments = np.empty((2, n_rows))
    cdef double* sums = <double*> data_of(moments, 2 * n_rows, sizeof(double))
    # Measured from one of the entries, a large common offset cancels exactly.
    cdef Row heaviest = matrix.row(weights.argmax())
    cdef double origin = value_at(&heaviest, 0) if heaviest.count == matrix.n_columns else 0
    cdef Pass job = Pass(<void*> matrix, origin, sums, sums + n_rows)
    with nogil:
        team.run(sum_rows, &job, matrix.n_chunks(), matrix.n_stored)
    moments[:, weights == 0] = 0
    cdef double mean, mean_square
    mean, mean_square = np.einsum("mr,r->m", moments, weights / weights.sum()) / matrix.n_columns
    return mean_square - mean * mean
