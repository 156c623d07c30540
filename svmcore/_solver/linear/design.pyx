"""Products with X and its constant column, dense or sparse, in place."""

cimport cython
from libc.string cimport memset

from svmcore._runtime.backend cimport routines
from svmcore._runtime.matrix cimport Row, column_at, value_at
from svmcore._runtime.memory cimport Buffer, ceil_div, data_of
from svmcore._runtime.team cimport Task

import numpy as np

cdef enum:
    BATCH = 256  # rows handed to a loop at once
    CYCLES_PER_CHUNK = 50_000


cdef struct Job:
    void* design
    void* team
    const Py_ssize_t* rows
    Py_ssize_t count, chunk  # rows in all, and in each task
    const double* given
    double* result
    double* parts
    Py_ssize_t n_models


@cython.final
cdef class Design:
    """X with a last column of `bias`, unless that is 0. Copies X only if its rows are strided."""

    def __init__(self, X, double bias):
        if isinstance(X, np.ndarray) and X.strides[1] != X.itemsize:
            X = np.ascontiguousarray(X)
        cdef Matrix matrix = Matrix(X)
        self.matrix = matrix
        self.layout = Layout(
            matrix.first_row, matrix.row_stride, matrix.row_starts, matrix.n_columns, bias
        )
        self.layout.first_row.stride = X.dtype.itemsize  # NumPy's is arbitrary for one column.
        self.size = matrix.n_columns + (bias != 0)
        self.row_cycles = 15 + (2 if matrix.is_sparse else 0.7) * matrix.n_stored / matrix.n_rows
        self.loops = <const Loops*> routines("svmcore._solver.linear.loops_simd", sizeof(double))

    def scores(self, weights, Team team not None):
        """`X @ weights.T`, for C-ordered weights of shape (n_models, size)."""
        result = np.empty((self.matrix.n_rows, len(weights)))
        cdef Job job = new_job(self, team, NULL, self.matrix.n_rows)
        job.n_models = len(weights)
        job.given = <double*> data_of(weights, job.n_models * self.size, sizeof(double))
        job.result = <double*> data_of(result, result.size, sizeof(double))
        job.chunk = min(job.chunk, BATCH)
        with nogil:
            run(score_chunk, &job, job.n_models)
        return result

    def squared_norms(self, Team team not None):
        """The squared length of each row."""
        result = np.empty(self.matrix.n_rows)
        cdef Job job = new_job(self, team, NULL, self.matrix.n_rows)
        job.result = <double*> data_of(result, result.size, sizeof(double))
        with nogil:
            run(measure_chunk, &job, 1)
        return result

    cdef int multiply(
        self, Team team, const Py_ssize_t* rows, Py_ssize_t count, const double* weights,
        double* scores,
    ) except -1 nogil:
        cdef Job job = new_job(self, team, rows, count)
        job.given, job.result = weights, scores
        return run(multiply_chunk, &job, 1)

    cdef int combine(
        self, Team team, const Py_ssize_t* rows, Py_ssize_t count, const double* factors,
        double* total,
    ) except -1 nogil:
        cdef Py_ssize_t part, n_parts = part_count(count * self.row_cycles, self.size)
        cdef Job job = new_job(self, team, rows, count)
        job.given, job.result, job.chunk = factors, total, ceil_div(count, n_parts)
        job.parts = <double*> team.shared.reserve((n_parts - 1) * spaced(self), sizeof(double))
        team.run(combine_part, &job, n_parts, count * self.row_cycles)
        for part in range(n_parts - 1):
            self.loops.add(job.parts + part * spaced(self), 1, total, self.size)
        return 0

    cdef Py_ssize_t entries(
        self, Py_ssize_t row, Py_ssize_t* columns, double* values
    ) noexcept nogil:
        cdef Row stored = self.matrix.row(row)
        cdef Py_ssize_t k, count = 0
        for k in range(stored.count):
            columns[count], values[count] = column_at(&stored, k), value_at(&stored, k)
            count += values[count] != 0
        columns[count], values[count] = self.layout.n_features, self.layout.bias
        return count + (self.layout.bias != 0)


cdef inline Py_ssize_t spaced(Design design) noexcept nogil:
    """Room for one part, such that no two share a cache line or a prefetched neighbour."""
    return design.size + 64


cdef Job new_job(Design design, Team team, const Py_ssize_t* rows, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t chunk = 1 + <Py_ssize_t> (CYCLES_PER_CHUNK / design.row_cycles)
    return Job(<void*> design, <void*> team, rows, count, chunk, NULL, NULL, NULL, 1)


cdef int run(Task task, Job* job, Py_ssize_t passes) except -1 nogil:
    cdef double cycles = passes * job.count * (<Design> job.design).row_cycles
    return (<Team> job.team).run(task, job, ceil_div(job.count, job.chunk), cycles)


cdef int multiply_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Job* job = <Job*> context
    cdef Py_ssize_t first = index * job.chunk
    (<Design> job.design).loops.multiply(
        &(<Design> job.design).layout, job.rows + first, min(job.chunk, job.count - first),
        job.given, job.result + first,
    )
    return 0


cdef int combine_part(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Job* job = <Job*> context
    cdef double* total = job.result
    if index:
        total = job.parts + (index - 1) * spaced(<Design> job.design)
        memset(total, 0, (<Design> job.design).size * sizeof(double))
    cdef Py_ssize_t[BATCH] rows
    cdef double[BATCH] factors
    cdef Py_ssize_t k, count = 0, last = min((index + 1) * job.chunk, job.count)
    for k in range(index * job.chunk, last):
        rows[count], factors[count] = job.rows[k], job.given[k]
        count += factors[count] != 0
        if count == BATCH or k == last - 1:
            (<Design> job.design).loops.combine(
                &(<Design> job.design).layout, rows, count, factors, total
            )
            (<Team> job.team).monitor.poll()
            count = 0
    return 0


cdef int score_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Job* job = <Job*> context
    cdef Py_ssize_t[BATCH] rows
    cdef double[BATCH] scores
    cdef Py_ssize_t model, k, count = min(job.chunk, job.count - index * job.chunk)
    for k in range(count):
        rows[k] = index * job.chunk + k
    for model in range(job.n_models):
        (<Design> job.design).loops.multiply(
            &(<Design> job.design).layout, rows, count,
            job.given + model * (<Design> job.design).size, scores,
        )
        for k in range(count):
            job.result[rows[k] * job.n_models + model] = scores[k]
    return 0


cdef int measure_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Job* job = <Job*> context
    cdef Row row
    cdef double total
    cdef Py_ssize_t i, k
    for i in range(index * job.chunk, min((index + 1) * job.chunk, job.count)):
        row = (<Design> job.design).matrix.row(i)
        total = (<Design> job.design).layout.bias * (<Design> job.design).layout.bias
        if row.single:
            for k in range(row.count):
                total += value_at(&row, k) * value_at(&row, k)
        else:
            total += (<Design> job.design).loops.dot(
                <const double*> row.values, <const double*> row.values, row.count
            )
        job.result[i] = total
    return 0
