"""The float64 check, which makes the reported gap the true one.

Scores built from float32 kernel values are slightly off. Those of the rows nearest the extremes
are recomputed in float64, which also measures the error. So is then every score that several times
that error could carry to an extreme.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memset

from svmcore._solver.dual cimport (
    MAX_GROUPS, coefficient, coefficient_norm, gradient, may_fall, may_rise, row_of, unless, urge,
)
from svmcore._solver.selection cimport find_extremes, select_violators

from svmcore import _tuning as tuning

cdef Py_ssize_t FIRST_CHECKED = tuning.FIRST_CHECKED
cdef double ERROR_MARGIN = tuning.ERROR_MARGIN
cdef double REFRESH_GAP = tuning.REFRESH_GAP
cdef double LIKELY_ERROR = tuning.LIKELY_ERROR
cdef double OBJECTIVE_ERROR = tuning.OBJECTIVE_ERROR
cdef double HARMLESS_DOUBT = tuning.HARMLESS_DOUBT


@cython.final
cdef class Verifier:
    def __init__(self, Py_ssize_t max_variables):
        self.arena = Arena()
        self.was_exact = <char*> self.arena.take(max_variables, sizeof(char))
        self.listed = <int*> self.arena.take(max_variables, sizeof(int))
        self.rows = <Py_ssize_t*> self.arena.take(max_variables, sizeof(Py_ssize_t))
        self.rounded = <double*> self.arena.take(max_variables, sizeof(double))
        self.candidates = <Candidate*> self.arena.take(
            4 * MAX_GROUPS * FIRST_CHECKED, sizeof(Candidate)
        )

    cdef void reset(self, const Dual* dual) noexcept nogil:
        self.errors[0] = self.errors[1] = 0
        self.refreshed = False
        memset(self.was_exact, 0, dual.n_rows)

    cdef bint is_due(self, Kernel kernel, double gap, double tolerance) noexcept nogil:
        return kernel.itemsize == 4 and not self.refreshed and gap <= REFRESH_GAP * tolerance

    cdef int refresh(
        self, Dual* dual, Extremes extremes, ActiveSet active, Kernel kernel, ScoreUpdate update,
        double tolerance,
    ) except -1 nogil:
        cdef Py_ssize_t i, row, v
        cdef double doubt
        cdef bint in_play
        self.refreshed = True
        if LIKELY_ERROR * kernel.typical_value * coefficient_norm(dual) < tolerance:
            return 0
        self.sample(dual, &extremes, active, kernel, update)
        for i in range(active.count):
            row = active.rows[i]
            doubt = self.doubt(dual, kernel, row)
            for v in range(row * dual.copies, (row + 1) * dual.copies):
                in_play = urge(dual, &extremes, v) > -doubt - extremes.gap
                if in_play and doubt > HARMLESS_DOUBT * tolerance:
                    self.list_row(dual, row)
        return self.recompute(dual, kernel, update)

    cdef int verify(
        self, Dual* dual, Extremes extremes, ActiveSet active, Kernel kernel, ScoreUpdate update
    ) except -1 nogil:
        cdef Py_ssize_t i, row, v, group
        self.sample(dual, &extremes, active, kernel, update)
        while True:
            extremes = find_extremes(dual, active.rows, active.count)
            for i in range(active.count):
                row = active.rows[i]
                for v in range(row * dual.copies, (row + 1) * dual.copies):
                    group = dual.group[v]
                    if self.doubt(dual, kernel, row) >= min(
                        extremes.highest[group] - gradient(dual, v) + unless(may_rise(dual, v)),
                        gradient(dual, v) - extremes.lowest[group] + unless(may_fall(dual, v)),
                    ):
                        self.list_row(dual, row)
            if self.count == 0:
                return 0
            self.recompute(dual, kernel, update)

    cdef int sharpen_objective(
        self, Dual* dual, Kernel kernel, ScoreUpdate update, double spare_cycles
    ) except -1 nogil:
        cdef Py_ssize_t row, n_support = update.n_sources
        cdef double squared_norm = 0
        if n_support * kernel.cycles_per_sum(n_support) > spare_cycles:
            return 0
        for row in range(dual.n_rows):
            squared_norm += coefficient(dual, row) * dual.scores[row]
        if self.errors[0] * coefficient_norm(dual) > OBJECTIVE_ERROR * fabs(squared_norm):
            for row in range(dual.n_rows):
                if coefficient(dual, row) != 0:
                    self.list_row(dual, row)
        return self.recompute(dual, kernel, update)

    cdef int sample(
        self, Dual* dual, const Extremes* extremes, ActiveSet active, Kernel kernel,
        ScoreUpdate update,
    ) except -1 nogil:
        """Begin a check with the rows nearest the extremes."""
        cdef Py_ssize_t i
        memset(self.listed, -1, dual.n_rows * dual.copies * sizeof(int))
        self.count = 0
        for i in range(
            select_violators(
                dual, extremes, active.rows, active.count, self.listed, -INFINITY, FIRST_CHECKED,
                False, self.candidates, self.rows,
            )
        ):
            self.list_row(dual, row_of(dual, self.rows[i]))
        update.begin(dual)
        update.add_all()
        return self.recompute(dual, kernel, update)

    cdef void list_row(self, const Dual* dual, Py_ssize_t row) noexcept nogil:
        if self.listed[row * dual.copies] < 0:
            memset(self.listed + row * dual.copies, 0, dual.copies * sizeof(int))
            self.rows[self.count] = row
            self.count += 1

    cdef int recompute(self, Dual* dual, Kernel kernel, ScoreUpdate update) except -1 nogil:
        cdef Py_ssize_t i, row, kind
        cdef double error
        for i in range(self.count):
            self.rounded[i], dual.scores[self.rows[i]] = dual.scores[self.rows[i]], 0
        if kernel.exact is None:
            update.apply(kernel, self.rows, self.count)
        else:
            update.apply(kernel.exact, self.rows, self.count)
        for i in range(self.count):
            row = self.rows[i]
            error = fabs(dual.scores[row] - self.rounded[i])
            error /= kernel.roughness(dual.kernel_rows[row])
            kind = self.was_exact[row]
            self.errors[kind] = max(self.errors[kind], error)
            self.was_exact[row] = True
        self.count = 0
        return 0

    cdef double doubt(self, const Dual* dual, Kernel kernel, Py_ssize_t row) noexcept nogil:
        cdef double error = self.errors[1] + (0 if self.was_exact[row] else self.errors[0])
        return ERROR_MARGIN * error * kernel.roughness(dual.kernel_rows[row])
