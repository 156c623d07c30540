"""The float64 check, which makes the reported gap the true one.

Scores built from float32 kernel values are slightly off. Those of the rows nearest the extremes
are recomputed in float64, which also measures the error. So is then every score that several times
that error could carry to an extreme.
"""

cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.stdint cimport uint8_t
from libc.string cimport memset

from svmcore._solver.bundle cimport MAX_MEMBERS
from svmcore._solver.dual cimport (
    MAX_GROUPS, Dual, coefficient, coefficient_norm, gradient, may_fall, may_rise, row_of,
    squared_norm, unless,
)
from svmcore._solver.selection cimport select_violators
from svmcore._solver.subproblem cimport Subproblem

from svmcore._tuning import kernel as tuning

cdef Py_ssize_t FIRST_CHECKED = tuning.FIRST_CHECKED
cdef Py_ssize_t FEW_CHECKED = tuning.FEW_CHECKED
cdef double NEGLIGIBLE_ERROR = tuning.NEGLIGIBLE_ERROR
cdef double REFRESH_PATIENCE = tuning.REFRESH_PATIENCE
cdef double REFRESH_SPACING = tuning.REFRESH_SPACING
cdef double ERROR_MARGIN = tuning.ERROR_MARGIN
cdef double REFRESH_GAP = tuning.REFRESH_GAP
cdef double LIKELY_ERROR = tuning.LIKELY_ERROR
cdef double HELD_OUT_DOUBT = tuning.HELD_OUT_DOUBT
cdef double HARMLESS_DOUBT = tuning.HARMLESS_DOUBT


@cython.final
cdef class Verifier:
    def __init__(self, Kernel kernel not None, Rounds rounds not None, int max_members):
        self.kernel, self.rounds, self.arena = kernel, rounds, Arena()
        self.active, self.update, self.bundle = rounds.active, rounds.update, rounds.bundle
        cdef Py_ssize_t max_variables = rounds.cache.max_variables
        self.grades = <uint8_t*> self.arena.take(max_variables, sizeof(uint8_t))
        self.listed = <int*> self.arena.take(max_variables, sizeof(int))
        self.rows = <Py_ssize_t*> self.arena.take(max_variables, sizeof(Py_ssize_t))
        self.rounded = <double*> self.arena.take(max_variables, max_members * sizeof(double))
        self.candidates = <Candidate*> self.arena.take(
            4 * MAX_GROUPS * FIRST_CHECKED, sizeof(Candidate)
        )

    cdef double worst_error(self) noexcept nogil:
        return self.error_of(CARRIED)

    cdef void reset(self, bint fresh) noexcept nogil:
        cdef int k
        memset(self.errors, 0, sizeof(self.errors))
        for k in range(0 if fresh else self.bundle.size):
            self.errors[CARRIED] = max(self.errors[CARRIED], self.bundle.members[k].error)
        self.cycles_then, self.travel_then = 0, INFINITY
        memset(self.grades, CARRIED, self.bundle.shape.n_rows)

    cdef bint rescore(self) except -1 nogil:
        cdef const Dual* shape = self.bundle.shape
        cdef const int* slots = self.rounds.cache.slots
        cdef const double* own
        cdef double* scores
        cdef double[MAX_MEMBERS] b
        cdef Py_ssize_t i, k, v
        if not self.rounds.is_rough() or self.rounds.count == 0:
            return False
        self.begin_list()
        self.update.begin()
        for v in range(shape.n_rows * shape.copies):
            if slots[v] < 0:
                for k in range(self.bundle.size):
                    b[k] = self.bundle.members[k].dual.b[v]
                self.update.add(row_of(shape, v), b)
            elif self.grades[row_of(shape, v)] == CARRIED:
                self.list_row(row_of(shape, v))
        if self.count == 0:
            return False
        self.start_afresh(self.kernel)
        for k in range(self.bundle.size):
            own = (<Subproblem> self.rounds.subproblems.each[k]).own_scores()
            scores = self.bundle.members[k].dual.scores
            for i in range(self.count):
                v = self.rows[i] * shape.copies
                scores[self.rows[i]] += own[max(slots[v], slots[v + shape.copies - 1])]
        self.note_errors(RESCORED)
        return True

    cdef bint is_overdue(self) noexcept nogil:
        cdef double cost = self.bundle.shape.n_rows * self.kernel.cycles_per_sum(self.bundle.n_free)
        # The waits grow, so that a fit which float32 cannot finish gets to fail its checks.
        cdef double wait = max(REFRESH_PATIENCE * cost, REFRESH_SPACING * self.cycles_then)
        return self.active.cycles - self.cycles_then > wait and (
            self.bundle.target < self.bundle.gap < self.likely_error()
        )

    cdef int refresh(self, double accuracy) except -1 nogil:
        cdef Py_ssize_t i, row, v, copies = self.bundle.shape.copies
        cdef double doubt
        self.cycles_then = self.active.cycles
        if self.likely_error() < accuracy:
            return 0
        self.sample(FIRST_CHECKED)
        cdef double reach = min(self.bundle.gap, REFRESH_GAP * self.bundle.target)
        for i in range(self.active.count):
            row = self.active.rows[i]
            doubt = self.doubt(row)
            for v in range(row * copies, (row + 1) * copies):
                if self.bundle.urges[v] > -doubt - reach and doubt > HARMLESS_DOUBT * accuracy:
                    self.list_row(row)
        if self.count:
            self.recompute()
            self.age_the_rest()
        return 0

    cdef void age_the_rest(self) noexcept nogil:
        """Only the rows that were not just listed still have the errors of the moves so far."""
        cdef Py_ssize_t row
        for row in range(self.bundle.shape.n_rows):
            if self.grades[row] == EXACT and not self.is_listed(row):
                self.grades[row] = AGED
        self.errors[AGED], self.errors[EXACT] = self.error_of(AGED), 0
        self.travel_then = self.rounds.progress.squared_travel

    cdef int verify(self) except -1 nogil:
        cdef int k
        cdef bint glance = self.likely_error() < self.bundle.target
        if glance:
            self.sample(FEW_CHECKED)
        if not glance or self.last_error > NEGLIGIBLE_ERROR * self.bundle.target:
            self.sample(FIRST_CHECKED)
        while True:
            for k in range(self.bundle.size):
                self.list_doubtful(&self.bundle.members[k])
            if self.count == 0:
                return 0
            self.recompute()

    cdef int sharpen_objectives(self, double share, double spare_cycles) except -1 nogil:
        cdef const Dual* dual
        cdef double harmless
        cdef Py_ssize_t k, row, n_support = self.update.n_sources
        if n_support * self.kernel.cycles_per_sum(n_support) > spare_cycles:
            return 0
        for k in range(self.bundle.size):
            dual = &self.bundle.members[k].dual
            harmless = share * fabs(squared_norm(dual)) / coefficient_norm(dual)
            for row in range(dual.n_rows):
                if coefficient(dual, row) != 0 and self.error_of(self.grades[row]) > harmless:
                    self.list_row(row)
        return self.recompute()

    cdef int sharpen_held_out(self) except -1 nogil:
        cdef const Dual* dual
        cdef Py_ssize_t k, row
        for k in range(self.bundle.size):
            dual = &self.bundle.members[k].dual
            for row in range(dual.n_rows):
                if dual.lower[row * dual.copies] == dual.upper[row * dual.copies] and (
                    self.doubt(row) > HELD_OUT_DOUBT * self.bundle.target
                ):
                    self.list_row(row)
        return self.recompute()

    cdef double likely_error(self) noexcept nogil:
        return LIKELY_ERROR * self.kernel.typical_value * self.bundle.largest_norm()

    cdef double error_of(self, int grade) noexcept nogil:
        cdef double total = 0
        cdef int later
        for later in range(grade, N_GRADES):
            total += self.errors[later]
        return total

    cdef double doubt(self, Py_ssize_t row) noexcept nogil:
        cdef double error = self.error_of(self.grades[row])
        return ERROR_MARGIN * error * self.kernel.roughness(self.bundle.shape.kernel_rows[row])

    cdef int sample(self, Py_ssize_t each) except -1 nogil:
        """Begin a check with the rows nearest the extremes."""
        cdef const Dual* shape = self.bundle.shape
        cdef Py_ssize_t i
        self.begin_list()
        self.bundle.find_urges(self.active.rows)
        for i in range(
            select_violators(
                self.bundle, self.active.rows, self.active.count, self.listed, -INFINITY,
                each, False, self.candidates, self.rows,
            )
        ):
            self.list_row(row_of(shape, self.rows[i]))
        self.list_of_each_grade(each)
        self.update.begin()
        self.update.add_all()
        self.recompute()
        self.allow_for_moves()
        return 0

    cdef void allow_for_moves(self) noexcept nogil:
        """A few large moves can leave errors in too few rows for a sample to find."""
        cdef double travel = self.rounds.progress.squared_travel, norm = self.bundle.largest_norm()
        self.travel_then = min(self.travel_then, travel)
        self.errors[EXACT] = max(
            self.errors[EXACT], self.errors[CARRIED] * min(1, sqrt(travel - self.travel_then) / norm)
        )

    cdef void list_of_each_grade(self, Py_ssize_t each) noexcept nogil:
        """A grade that the list lacks would have its error go unmeasured."""
        cdef Py_ssize_t[N_GRADES] counts
        cdef Py_ssize_t i, row
        memset(counts, 0, sizeof(counts))
        for i in range(self.count):
            counts[self.grades[self.rows[i]]] += 1
        for i in range(self.active.count):
            row = self.active.rows[i]
            if counts[self.grades[row]] < each and not self.is_listed(row):
                counts[self.grades[row]] += 1
                self.list_row(row)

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
                if self.doubt(row) >= min(
                    below_highest + unless(may_rise(dual, v)),
                    above_lowest + unless(may_fall(dual, v)),
                ):
                    self.list_row(row)

    cdef void begin_list(self) noexcept nogil:
        memset(self.listed, -1, self.bundle.shape.n_rows * self.bundle.shape.copies * sizeof(int))
        self.count = 0

    cdef bint is_listed(self, Py_ssize_t row) noexcept nogil:
        return self.listed[row * self.bundle.shape.copies] >= 0

    cdef void list_row(self, Py_ssize_t row) noexcept nogil:
        cdef int copies = self.bundle.shape.copies
        if not self.is_listed(row):
            memset(self.listed + row * copies, 0, copies * sizeof(int))
            self.rows[self.count] = row
            self.count += 1

    cdef int recompute(self) except -1 nogil:
        if self.count == 0:
            return 0
        if self.kernel.exact is None:
            self.start_afresh(self.kernel)
        else:
            self.start_afresh(self.kernel.exact)
        return self.note_errors(EXACT)

    cdef int start_afresh(self, Kernel kernel) except -1 nogil:
        """Remember the listed rows' scores, and replace them by the sums of `update`."""
        cdef Py_ssize_t i, k, size = self.bundle.size
        cdef double* scores
        for k in range(size):
            scores = self.bundle.members[k].dual.scores
            for i in range(self.count):
                self.rounded[i * size + k], scores[self.rows[i]] = scores[self.rows[i]], 0
        return self.update.apply(kernel, self.rows, self.count)

    cdef int note_errors(self, int grade) except -1 nogil:
        """See how far the listed rows' scores were off, and measure the bundle again."""
        cdef Py_ssize_t i, k, row, size = self.bundle.size
        cdef const double* scores
        cdef double error
        self.last_error = 0
        for i in range(self.count):
            row, error = self.rows[i], 0
            for k in range(size):
                scores = self.bundle.members[k].dual.scores
                error = max(error, fabs(scores[row] - self.rounded[i * size + k]))
            self.last_error = max(self.last_error, error)
            error /= self.kernel.roughness(self.bundle.shape.kernel_rows[row])
            self.errors[self.grades[row]] = max(self.errors[self.grades[row]], error)
            self.grades[row] = grade
        self.count = 0
        return self.bundle.measure(self.active.rows, self.active.count)
