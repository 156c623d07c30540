"""A built-in kernel function on the rows of a dense or sparse matrix."""

from libc.math cimport fabs, pow, sqrt

from svmcore._kernels.kernel cimport Terms
from svmcore._kernels.rows cimport Scheme
from svmcore._kernels.sweep cimport Sources, Targets, pack_slab, sources_of, sweep, targets_of
from svmcore._kernels.tiles cimport LINEAR, POLY, RBF, SIGMOID, Plan
from svmcore._runtime.matrix cimport Matrix
from svmcore._runtime.team cimport Team

from svmcore._kernels.rows import quantising_pays
from svmcore._tuning import kernel as tuning

cdef double SLAB_BYTES = tuning.SLAB_BYTES


cdef int sweep_slabs(Sources sources, const Targets* targets, Team team) except -1 nogil:
    while sources.end < sources.count:
        pack_slab(&sources, team.shared, SLAB_BYTES, team)
        sweep(&sources, targets, team)
    return 0


cdef double diagonal_bound(const Plan* plan, double half_norm) noexcept nogil:
    if plan.kind == LINEAR:
        return 2 * half_norm
    if plan.kind == POLY:
        return pow(2 * half_norm + fabs(plan.coef0), plan.degree)
    return 1


cdef class FeatureKernel(Kernel):
    """With a `team`, the rows are staged once and measured. Without, on each use."""

    def __init__(self, Matrix matrix, formula, layout, Py_ssize_t precision, Team team=None):
        self.rows = Rows(Scheme(formula, layout, precision), matrix)
        self.n_rows, self.itemsize = matrix.n_rows, self.rows.scheme.itemsize
        self.cycles_per_value = self.rows.scheme.cycles_per_value
        self.falls_with_distance = self.rows.scheme.plan.kind == RBF
        self.sums_many = self.rows.scheme.plan.kind != LINEAR  # which `LinearKernel` sums through w
        if precision == 4:
            self.exact = type(self)(matrix, formula, layout, 8)
        # Only dear values keep the support vectors in the cache, which mends their rough scores.
        is_large = self.n_rows > tuning.UNTRIED_ROWS and self.cycles_per_value > tuning.DEAR_CYCLES
        if precision == 4 and is_large and self.sums_many and quantising_pays(layout):
            self.rough = FeatureKernel(matrix, formula, layout, 2, team)
        if team is None:
            return
        # Keeping float32 input as float64 would be a copy of twice its size.
        widens = precision > matrix.source.dtype.itemsize
        self.rows.survey(team, not widens or matrix.n_stored * precision <= SLAB_BYTES)
        if self.exact is not None:
            (<FeatureKernel> self.exact).rows.surveyed = self.rows.surveyed

        cdef const Plan* plan = &self.rows.scheme.plan
        cdef double half_norm, largest = 0, total = 0
        cdef Py_ssize_t i, n_far = 0
        for i in range(self.n_rows):
            half_norm = self.rows.staged[i].half_norm
            largest = max(largest, half_norm)
            total += sqrt(half_norm)
            n_far += plan.kind in (RBF, SIGMOID) and half_norm > plan.far_half_norm
        self.largest_value = diagonal_bound(plan, largest)
        self.typical_value = diagonal_bound(plan, (total / self.n_rows) ** 2)
        self.far_share = n_far / <double> self.n_rows

    cdef int block(
        self, const Py_ssize_t* rows, Py_ssize_t first, Py_ssize_t count, void* out,
        Py_ssize_t stride, Team team,
    ) except -1 nogil:
        cdef Targets targets = targets_of(self.rows, rows, first, count, stride)
        targets.block = out
        return sweep_slabs(sources_of(self.rows, rows, count, NULL, 0, 0), &targets, team)

    cdef int add_sums(
        self, const Py_ssize_t* targets, Py_ssize_t n_targets, Terms terms, double* sums, Team team
    ) except -1 nogil:
        cdef Targets summed = targets_of(self.rows, targets, 0, n_targets, terms.n_lines)
        summed.sums = sums
        cdef Sources sources = sources_of(
            self.rows, terms.rows, terms.count, terms.weights, terms.n_lines, terms.stride
        )
        return sweep_slabs(sources, &summed, team)

    cdef double roughness(self, Py_ssize_t row) noexcept nogil:
        cdef const Plan* plan = &self.rows.scheme.plan
        cdef double half_norm = self.rows.staged[row].half_norm
        if plan.kind == RBF:
            return 1 + min(half_norm, plan.far_half_norm)
        if plan.kind == SIGMOID:
            return sqrt(1 + 2 * half_norm)
        return sqrt(diagonal_bound(plan, half_norm) + self.typical_value)
