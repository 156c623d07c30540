"""The float64 check at convergence, which makes the reported gap the true one.

Scores built from float32 kernel values are slightly off. Those of the rows nearest the extremes
are recomputed in float64, which also measures the error. So is then every score that several times
that error could carry to an extreme.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memset

from svmcore._solver.dual cimport MAX_GROUPS, gradient, may_fall, may_rise, row_of, unless
from svmcore._solver.selection cimport find_extremes, select_violators

from svmcore import _tuning as tuning

cdef Py_ssize_t FIRST_CHECKED = tuning.FIRST_CHECKED
cdef double ERROR_MARGIN = tuning.ERROR_MARGIN


@cython.final
cdef class Verifier:
    def __init__(self, Py_ssize_t max_variables):
        self.arena = Arena()
        self.checked = <int*> self.arena.take(max_variables, sizeof(int))
        self.rows = <Py_ssize_t*> self.arena.take(max_variables, sizeof(Py_ssize_t))
        self.rounded = <double*> self.arena.take(max_variables, sizeof(double))
        self.candidates = <Candidate*> self.arena.take(
            4 * MAX_GROUPS * FIRST_CHECKED, sizeof(Candidate)
        )

    cdef int verify(
        self, Dual* dual, Extremes extremes, Kernel kernel, ScoreUpdate update
    ) except -1 nogil:
        cdef Py_ssize_t i, row, count = 0
        memset(self.checked, -1, dual.n_rows * dual.copies * sizeof(int))
        for i in range(
            select_violators(
                dual, &extremes, NULL, dual.n_rows, self.checked, -INFINITY, FIRST_CHECKED,
                self.candidates, self.rows,
            )
        ):
            count = self.add_row(dual, row_of(dual, self.rows[i]), count)

        update.begin(dual)
        update.add_all()
        while count:
            for i in range(count):
                self.rounded[i], dual.scores[self.rows[i]] = dual.scores[self.rows[i]], 0
            if kernel.exact is None:
                update.apply(kernel, self.rows, count)
            else:
                update.apply(kernel.exact, self.rows, count)
            for i in range(count):
                row = self.rows[i]
                self.worst_error = max(
                    self.worst_error, fabs(dual.scores[row] - self.rounded[i]) / kernel.roughness(row)
                )
            extremes = find_extremes(dual, NULL, dual.n_rows)
            count = self.list_doubtful(dual, &extremes, kernel)
        return 0

    cdef Py_ssize_t add_row(self, const Dual* dual, Py_ssize_t row, Py_ssize_t count) noexcept nogil:
        if self.checked[row * dual.copies] == 0:
            return count
        memset(self.checked + row * dual.copies, 0, dual.copies * sizeof(int))
        self.rows[count] = row
        return count + 1

    cdef Py_ssize_t list_doubtful(
        self, const Dual* dual, const Extremes* extremes, Kernel kernel
    ) noexcept nogil:
        cdef Py_ssize_t v, group, count = 0
        cdef double distance
        for v in range(dual.n_rows * dual.copies):
            group = dual.group[v]
            distance = min(
                extremes.highest[group] - gradient(dual, v) + unless(may_rise(dual, v)),
                gradient(dual, v) - extremes.lowest[group] + unless(may_fall(dual, v)),
            )
            if distance <= ERROR_MARGIN * self.worst_error * kernel.roughness(row_of(dual, v)):
                count = self.add_row(dual, row_of(dual, v), count)
        return count
