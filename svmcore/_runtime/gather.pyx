"""Copies chosen rows on all threads: with few, wide rows this is a real share of a fit."""

from svmcore._runtime.matrix cimport Matrix, Row, value_at
from svmcore._runtime.memory cimport Buffer, ceil_div, data_of
from svmcore._runtime.team cimport Team

import numpy as np

cdef enum:
    VALUES_PER_CHUNK = 1 << 19  # two huge pages, so that threads seldom wait to touch the same one


cdef struct Job:
    void* matrix
    const Py_ssize_t* rows
    Py_ssize_t count, chunk_rows
    double* out


cdef int copy_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Job job = (<Job*> context)[0]
    cdef Py_ssize_t i, k
    cdef Row row
    for i in range(index * job.chunk_rows, min((index + 1) * job.chunk_rows, job.count)):
        row = (<Matrix> job.matrix).row(job.rows[i])
        for k in range(row.count):
            job.out[i * row.count + k] = value_at(&row, k)
    return 0


def gathered(array, rows, Team team not None):
    """`array[rows]` as float64, with no float32 copy on the way. The rows must be in range."""
    cdef Matrix matrix = Matrix(array)
    out = np.empty((len(rows), matrix.n_columns))
    cdef Job job = Job(
        <void*> matrix, <const Py_ssize_t*> data_of(rows, len(rows), sizeof(Py_ssize_t)), len(rows),
        ceil_div(VALUES_PER_CHUNK, matrix.n_columns), <double*> data_of(out, out.size, 8),
    )
    cdef double cycles = out.size
    with nogil:
        team.run(copy_chunk, &job, ceil_div(job.count, job.chunk_rows), cycles)
    return out
