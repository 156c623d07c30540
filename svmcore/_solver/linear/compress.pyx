"""Copies a dense matrix that is mostly zeros to CSR, on all threads."""

from libc.stdint cimport int32_t
from libc.string cimport memcpy

from svmcore._runtime.matrix cimport Matrix, Row, value_at
from svmcore._runtime.memory cimport Buffer, ceil_div, data_of
from svmcore._runtime.team cimport Team

import numpy as np
import scipy.sparse as sp

from svmcore._tuning import linear as tuning

cdef enum:
    VALUES_PER_CHUNK = 1 << 16
    SAMPLED_ROWS = 32


cdef struct Job:
    void* matrix
    Py_ssize_t chunk
    int32_t* starts
    int32_t* columns  # NULL while the rows' entries are only counted
    double* values


def compressed(X, Team team not None):
    """X as CSR if that makes it much smaller, or else X itself."""
    if not isinstance(X, np.ndarray) or X.size < tuning.FEWEST_COMPRESSED_VALUES:
        return X
    density = tuning.MOST_COMPRESSED_DENSITY * X.itemsize / sizeof(double)
    sample = X[::ceil_div(len(X), SAMPLED_ROWS)]
    if np.count_nonzero(sample) > density * sample.size:
        return X

    cdef Matrix matrix = Matrix(X)
    starts = np.zeros(len(X) + 1, np.int32)
    cdef Py_ssize_t chunk = ceil_div(VALUES_PER_CHUNK, matrix.n_columns)
    cdef Job job = Job(<void*> matrix, chunk, NULL, NULL, NULL)
    job.starts = <int32_t*> data_of(starts, len(starts), sizeof(int32_t))
    with nogil:
        team.run(scan_chunk, &job, ceil_div(matrix.n_rows, job.chunk), matrix.n_stored)
    total = starts.sum(dtype=np.int64)
    if not 0 < total <= min(density * X.size, 2**31 - 1):
        return X
    np.cumsum(starts, out=starts)
    columns, values = np.empty(total, np.int32), np.empty(total)
    job.columns = <int32_t*> data_of(columns, total, sizeof(int32_t))
    job.values = <double*> data_of(values, total, sizeof(double))
    with nogil:
        team.run(scan_chunk, &job, ceil_div(matrix.n_rows, job.chunk), matrix.n_stored)
    return sp.csr_array((values, columns, starts), shape=X.shape)


cdef int scan_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Job* job = <Job*> context
    cdef Row row = (<Matrix> job.matrix).first_row
    cdef int32_t* columns = <int32_t*> scratch.reserve(row.count, sizeof(int32_t))
    cdef Py_ssize_t i, k, count
    for i in range(index * job.chunk, min((index + 1) * job.chunk, (<Matrix> job.matrix).n_rows)):
        row, count = (<Matrix> job.matrix).row(i), 0
        for k in range(row.count):
            columns[count] = k
            count += value_at(&row, k) != 0
        if job.columns == NULL:
            job.starts[i + 1] = count
            continue
        count = job.starts[i + 1] - job.starts[i]
        memcpy(job.columns + job.starts[i], columns, count * sizeof(int32_t))
        for k in range(count):
            job.values[job.starts[i] + k] = value_at(&row, columns[k])
    return 0
