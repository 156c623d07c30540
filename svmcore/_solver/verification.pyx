"""The float64 check, which makes the reported gap the true one.

Scores built from float32 kernel values are slightly off. Those of the rows nearest the extremes
are recomputed in float64, which also measures the error. So is then every score that several times
that error could carry to an extreme.
"""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memset

from svmcore._solver.doubts cimport N_GRADES
from svmcore._solver.dual cimport (
    MAX_GROUPS, Dual, coefficient, coefficient_norm, gradient, may_fall, may_rise, row_of,
    squared_norm, unless,
)
from svmcore._solver.rounds cimport Rounds
from svmcore._solver.selection cimport select_violators

from svmcore._tuning import kernel as tuning

cdef Py_ssize_t FIRST_CHECKED = tuning.FIRST_CHECKED
cdef Py_ssize_t FEW_CHECKED = tuning.FEW_CHECKED
cdef double NEGLIGIBLE_ERROR = tuning.NEGLIGIBLE_ERROR
cdef double REFRESH_PATIENCE = tuning.REFRESH_PATIENCE
cdef double REFRESH_SPACING = tuning.REFRESH_SPACING
cdef double REFRESH_GAP = tuning.REFRESH_GAP
cdef double HELD_OUT_DOUBT = tuning.HELD_OUT_DOUBT
cdef double SWAMPING_ERROR = tuning.SWAMPING_ERROR
cdef int FUTILE_REFRESHES = tuning.FUTILE_REFRESHES
cdef double HARMLESS_DOUBT = tuning.HARMLESS_DOUBT


@cython.final
cdef class Verifier:
    def __init__(self, Kernel kernel not None, Rounds rounds not None, int max_members):
        self.kernel, self.arena = kernel, Arena()
        self.active, self.update, self.bundle = rounds.active, rounds.update, rounds.bundle
        self.doubts = Doubts(kernel, self.bundle, rounds.progress, rounds.cache.max_variables)
        self.again = Recomputation(kernel.exact or kernel, rounds, self.doubts, max_members)
        self.candidates = <Candidate*> self.arena.take(
            4 * MAX_GROUPS * FIRST_CHECKED, sizeof(Candidate)
        )

    cdef void reset(self, bint fresh) noexcept nogil:
        self.cycles_then, self.least_error, self.n_futile, self.is_swamped = 0, INFINITY, 0, False
        self.doubts.reset(fresh)

    cdef Patience patience(self) noexcept nogil:
        cdef double cost = self.bundle.shape.n_rows * self.kernel.cycles_per_sum(self.bundle.n_free)
        # The waits grow, so that a fit which float32 cannot finish gets to fail its checks.
        cdef double wait = max(REFRESH_PATIENCE * cost, REFRESH_SPACING * self.cycles_then)
        return Patience(wait, self.doubts.likely_error())

    cdef bint is_overdue(self) noexcept nogil:
        return has_run_out(self.patience(), self.active.cycles - self.cycles_then, self.bundle)

    cdef int refresh(self, double accuracy) except -1 nogil:
        cdef Py_ssize_t i, row, v, copies = self.bundle.shape.copies
        cdef double doubt
        self.cycles_then = self.active.cycles
        if self.doubts.likely_error() < accuracy:
            return 0
        self.sample(FIRST_CHECKED)
        cdef double reach = min(self.bundle.gap, REFRESH_GAP * self.bundle.target)
        for i in range(self.active.count):
            row = self.active.rows[i]
            doubt = self.doubts.about(row)
            for v in range(row * copies, (row + 1) * copies):
                if self.bundle.urges[v] > -doubt - reach and doubt > HARMLESS_DOUBT * accuracy:
                    self.again.list_row(row)
        if self.again.count:
            self.again.run()
            for row in range(self.bundle.shape.n_rows):
                if not self.again.is_listed(row):
                    self.doubts.age_row(row)
            self.doubts.age_errors()
        self.judge_refresh(self.again.last_error)
        return 0

    cdef void judge_refresh(self, double error) noexcept nogil:
        """Errors grow with the moves since the last refresh, so they fall as a fit converges."""
        cdef bint is_futile = error > max(self.bundle.target, self.least_error / 2)
        self.least_error = min(self.least_error, error)
        self.n_futile = self.n_futile + 1 if is_futile else 0
        self.is_swamped = is_futile and (
            self.n_futile >= FUTILE_REFRESHES or error > SWAMPING_ERROR * self.bundle.gap
        )

    cdef int verify(self) except -1 nogil:
        cdef int k
        cdef bint glance = self.doubts.likely_error() < self.bundle.target
        if glance:
            self.sample(FEW_CHECKED)
        if not glance or self.again.last_error > NEGLIGIBLE_ERROR * self.bundle.target:
            self.sample(FIRST_CHECKED)
        while True:
            for k in range(self.bundle.size):
                self.list_doubtful(&self.bundle.members[k])
            if self.again.count == 0:
                return 0
            self.again.run()

    cdef int sharpen_objectives(self, double share, double spare_cycles) except -1 nogil:
        cdef const Dual* dual
        cdef double harmless, error
        cdef Py_ssize_t k, row, n_support = self.update.n_sources
        if n_support * self.kernel.cycles_per_sum(n_support) > spare_cycles:
            return 0
        for k in range(self.bundle.size):
            dual = &self.bundle.members[k].dual
            harmless = share * fabs(squared_norm(dual)) / coefficient_norm(dual)
            for row in range(dual.n_rows):
                error = self.doubts.error_of(self.doubts.grades[row])
                if coefficient(dual, row) != 0 and error > harmless:
                    self.again.list_row(row)
        return self.again.run()

    cdef int sharpen_held_out(self) except -1 nogil:
        cdef const Dual* dual
        cdef Py_ssize_t k, row
        for k in range(self.bundle.size):
            dual = &self.bundle.members[k].dual
            for row in range(dual.n_rows):
                if dual.lower[row * dual.copies] == dual.upper[row * dual.copies] and (
                    self.doubts.about(row) > HELD_OUT_DOUBT * self.bundle.target
                ):
                    self.again.list_row(row)
        return self.again.run()

    cdef int sample(self, Py_ssize_t each) except -1 nogil:
        """Begin a check with the rows nearest the extremes."""
        cdef const Dual* shape = self.bundle.shape
        cdef Py_ssize_t i
        self.again.begin()
        self.bundle.find_urges(self.active.rows)
        for i in range(
            select_violators(
                self.bundle, self.active.rows, self.active.count, self.again.listed, -INFINITY,
                each, False, self.candidates, self.again.rows,
            )
        ):
            self.again.list_row(row_of(shape, self.again.rows[i]))
        self.list_of_each_grade(each)
        self.update.begin()
        self.update.add_all()
        self.again.run()
        self.doubts.allow_for_moves()
        return 0

    cdef void list_of_each_grade(self, Py_ssize_t each) noexcept nogil:
        """A grade that the list lacks would have its error go unmeasured."""
        cdef Py_ssize_t[N_GRADES] counts
        cdef Py_ssize_t i, row
        memset(counts, 0, sizeof(counts))
        for i in range(self.again.count):
            counts[self.doubts.grades[self.again.rows[i]]] += 1
        for i in range(self.active.count):
            row = self.active.rows[i]
            if counts[self.doubts.grades[row]] < each and not self.again.is_listed(row):
                counts[self.doubts.grades[row]] += 1
                self.again.list_row(row)

    cdef void list_doubtful(self, const Member* member) noexcept nogil:
        """List the rows that their error could carry to an extreme."""
        cdef const Dual* dual = &member.dual
        cdef Py_ssize_t i, row, v
        cdef double below_highest, above_lowest
        for i in range(self.active.count):
            row = self.active.rows[i]
            for v in range(row * dual.copies, (row + 1) * dual.copies):
                below_highest = member.extremes.highest[dual.group[v]] - gradient(dual, v)
                above_lowest = gradient(dual, v) - member.extremes.lowest[dual.group[v]]
                if self.doubts.about(row) >= min(
                    below_highest + unless(may_rise(dual, v)),
                    above_lowest + unless(may_fall(dual, v)),
                ):
                    self.again.list_row(row)
