"""A kernel matrix that the caller holds, read in place."""

from libc.math cimport fabs, sqrt

from svmcore._kernels.kernel cimport Kernel, Terms
from svmcore._runtime.matrix cimport Matrix, Row, value_at
from svmcore._runtime.memory cimport Buffer, ceil_div, set_real
from svmcore._runtime.team cimport Team

from svmcore._tuning import kernel as tuning

cdef enum:
    BLOCK_ROWS_PER_CHUNK = 16
    TARGETS_PER_CHUNK = 1024
    STREAMS = 8  # rows read together, so that their cache misses overlap


cdef struct Reading:
    void* matrix
    const Py_ssize_t* targets
    Py_ssize_t first, end
    const Py_ssize_t* sources
    const double* weights
    Py_ssize_t n_sources
    void* out
    Py_ssize_t stride, itemsize


cdef int copy_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Reading job = (<Reading*> context)[0]
    cdef Py_ssize_t i, j, first = job.first + index * BLOCK_ROWS_PER_CHUNK
    cdef Row row
    for i in range(first, min(first + BLOCK_ROWS_PER_CHUNK, job.end)):
        row = (<Matrix> job.matrix).row(job.targets[i])
        for j in range(i + 1):
            set_real(job.out, job.itemsize, i * job.stride + j, value_at(&row, job.targets[j]))
    return 0


cdef int sum_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Reading job = (<Reading*> context)[0]
    cdef Py_ssize_t s = 0, t, k, first = index * TARGETS_PER_CHUNK
    cdef const char* rows[STREAMS]
    cdef double[STREAMS] weights
    cdef double total
    cdef Row row = (<Matrix> job.matrix).row(0)
    while s < job.n_sources:
        for k in range(STREAMS):
            rows[k] = (<Matrix> job.matrix).row(job.sources[min(s + k, job.n_sources - 1)]).values
            weights[k] = job.weights[s + k] if s + k < job.n_sources else 0
        for t in range(first, min(first + TARGETS_PER_CHUNK, job.end)):
            total = 0
            for k in range(STREAMS):
                row.values = rows[k]
                total += weights[k] * value_at(&row, job.targets[t])
            (<double*> job.out)[t] += total
        s += STREAMS
    return 0


cdef class PrecomputedKernel(Kernel):
    """A square, symmetric float32 or float64 array, which may be a table of another kernel."""

    cdef Matrix matrix

    def __init__(self, array, Py_ssize_t itemsize):
        # By symmetry, read along whichever axis is closer together in memory.
        self.matrix = Matrix(array.T if abs(array.strides[0]) < abs(array.strides[1]) else array)
        self.n_rows, self.itemsize = len(array), itemsize
        self.cycles_per_value = tuning.STORED_VALUE_CYCLES
        if itemsize == 4:
            self.exact = PrecomputedKernel(array, 8)
        # An indefinite matrix may have a small diagonal, so a row is looked at too.
        diagonal = abs(array.diagonal())
        self.largest_value = max(diagonal.max(), abs(array[0]).max())
        self.typical_value = diagonal.mean(dtype=float) or self.largest_value

    cdef int block(
        self, const Py_ssize_t* rows, Py_ssize_t first, Py_ssize_t count, void* out,
        Py_ssize_t stride, Team team,
    ) except -1 nogil:
        cdef Reading job = Reading(
            <void*> self.matrix, rows, first, count, NULL, NULL, 0, out, stride, self.itemsize
        )
        return team.run(
            copy_chunk, &job, ceil_div(count - first, BLOCK_ROWS_PER_CHUNK),
            (count - first) * self.cycles_per_sum(count),
        )

    cdef int add_sums(
        self, const Py_ssize_t* targets, Py_ssize_t n_targets, Terms terms, double* sums, Team team
    ) except -1 nogil:
        cdef Reading job = Reading(
            <void*> self.matrix, targets, 0, n_targets, terms.rows, terms.weights, terms.count,
            sums, 1, 8,
        )
        return team.run(
            sum_chunk, &job, ceil_div(n_targets, TARGETS_PER_CHUNK),
            n_targets * self.cycles_per_sum(terms.count),
        )

    cdef double roughness(self, Py_ssize_t row) noexcept nogil:
        cdef Row entries = self.matrix.row(row)
        return sqrt(fabs(value_at(&entries, row)) + self.typical_value)
