"""The linear kernel, whose weighted sums go through an explicit w in one pass over the rows."""

from libc.string cimport memset

from svmcore._kernels.features cimport FeatureKernel
from svmcore._kernels.kernel cimport Terms
from svmcore._kernels.rows cimport Rows
from svmcore._kernels.tiles cimport Plan, Staged
from svmcore._runtime.memory cimport Buffer, ceil_div, set_real
from svmcore._runtime.team cimport Team

cdef enum:
    ROWS_PER_CHUNK = 256
    ROWS_AT_A_TIME = 16  # so that their cache misses overlap
    CYCLES_PER_VALUE_TO_ONE_PASS = 8  # a tile reuses what it loads; one pass over a row cannot


cdef struct Projection:
    void* rows
    const Py_ssize_t* targets
    Py_ssize_t n_targets
    const void* w
    double* sums


cdef int project_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef const Projection* job = <const Projection*> context
    cdef const Plan* plan = &(<Rows> job.rows).scheme.plan
    cdef const Staged* rows
    cdef Py_ssize_t t, count, first = index * ROWS_PER_CHUNK
    cdef Py_ssize_t end = min(first + ROWS_PER_CHUNK, job.n_targets)
    while first < end:
        count = min(ROWS_AT_A_TIME, end - first)
        rows = (<Rows> job.rows).fetch(job.targets, first, count, scratch, 0)
        for t in range(count):
            job.sums[first + t] += (<Rows> job.rows).scheme.routines.project(plan, rows + t, job.w)
        first += count
    return 0


cdef class LinearKernel(FeatureKernel):
    cdef int add_sums(
        self, const Py_ssize_t* targets, Py_ssize_t n_targets, Terms terms, double* sums, Team team
    ) except -1 nogil:
        cdef const Plan* plan = &self.rows.scheme.plan
        cdef Py_ssize_t s, k, length = plan.n_common
        if plan.common_columns != NULL:
            length += self.rows.matrix.n_columns
        if length > max(self.rows.matrix.n_stored, plan.n_common):  # w would dwarf the data.
            return FeatureKernel.add_sums(self, targets, n_targets, terms, sums, team)

        cdef double* w = <double*> team.shared.reserve(length, sizeof(double) + self.itemsize)
        memset(w, 0, length * sizeof(double))
        for s in range(terms.count):
            self.rows.scheme.routines.accumulate(
                plan, self.rows.fetch_one(terms.rows[s], team.scratch), terms.weights[s], w
            )
        for k in range(length):
            set_real(w + length, self.itemsize, k, w[k])
        cdef Projection job = Projection(<void*> self.rows, targets, n_targets, w + length, sums)
        return team.run(
            project_chunk, &job, ceil_div(n_targets, ROWS_PER_CHUNK),
            n_targets * self.cycles_per_sum(terms.count),
        )

    cdef double cycles_per_sum(self, Py_ssize_t n_sources) noexcept nogil:
        return CYCLES_PER_VALUE_TO_ONE_PASS * self.cycles_per_value
