"""Looks for NaN and infinity on all threads: on a large matrix this is a real share of a fit."""

from svmcore._runtime.matrix cimport Matrix, Row, value_at
from svmcore._runtime.memory cimport Buffer
from svmcore._runtime.team cimport Team

ctypedef fused stored:
    float
    double

cdef enum:
    CHAINS = 16  # independent sums, which the compiler turns into vectors


cdef class Scan:
    cdef Matrix matrix
    cdef bint found


cdef bint run_is_finite(const stored* values, Py_ssize_t count) noexcept nogil:
    cdef stored[CHAINS] sums
    cdef stored total = 0
    cdef Py_ssize_t block, k
    for k in range(CHAINS):
        sums[k] = 0
    for block in range(count // CHAINS):
        for k in range(CHAINS):  # x - x is 0 for a finite x, and NaN otherwise.
            sums[k] += values[block * CHAINS + k] - values[block * CHAINS + k]
    for k in range(count - count % CHAINS, count):
        total += values[k] - values[k]
    for k in range(CHAINS):
        total += sums[k]
    return total == 0


cdef bint row_is_finite(const Row* row) noexcept nogil:
    cdef Py_ssize_t k
    if row.single and row.stride == sizeof(float):
        return run_is_finite(<const float*> row.values, row.count)
    if not row.single and row.stride == sizeof(double):
        return run_is_finite(<const double*> row.values, row.count)
    for k in range(row.count):
        if value_at(row, k) - value_at(row, k) != 0:
            return False
    return True


cdef int scan_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Py_ssize_t i, first, end
    first, end = (<Scan> context).matrix.chunk(index)
    cdef Row row = (<Scan> context).matrix.row(first)
    if (<Scan> context).matrix.row_stride == row.count * row.stride:  # The rows form one run.
        row.count *= end - first
        end = first + 1
    for i in range(first, end):
        if i > first:
            row = (<Scan> context).matrix.row(i)
        if not row_is_finite(&row):
            (<Scan> context).found = True
    return 0


def all_finite(array, Team team not None):
    """Whether a non-empty 2-D float array holds no NaN or infinity."""
    cdef Scan scan = Scan()
    scan.matrix = Matrix(array.T if array.flags.f_contiguous else array)
    with nogil:
        team.run(scan_chunk, <void*> scan, scan.matrix.n_chunks(), scan.matrix.n_stored)
    return not scan.found
