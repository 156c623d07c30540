"""Sums the scores of chosen rows again, more exactly, and sees how far off they were."""

cimport cython
from libc.math cimport fabs
from libc.string cimport memset

from svmcore._solver.bundle cimport MAX_MEMBERS
from svmcore._solver.doubts cimport CARRIED, EXACT, RESCORED
from svmcore._solver.dual cimport Dual, row_of
from svmcore._solver.subproblem cimport Subproblem


@cython.final
cdef class Recomputation:
    def __init__(
        self, Kernel exact not None, Rounds rounds not None, Doubts doubts not None, int max_members
    ):
        self.exact, self.rounds, self.doubts = exact, rounds, doubts
        self.bundle, self.update, self.arena = rounds.bundle, rounds.update, Arena()
        cdef Py_ssize_t max_variables = rounds.cache.max_variables
        self.listed = <int*> self.arena.take(max_variables, sizeof(int))
        self.rows = <Py_ssize_t*> self.arena.take(max_variables, sizeof(Py_ssize_t))
        self.before = <double*> self.arena.take(max_variables, max_members * sizeof(double))

    cdef void begin(self) noexcept nogil:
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

    cdef int run(self) except -1 nogil:
        if self.count == 0:
            return 0
        self.start_afresh(self.exact)
        return self.note_errors(EXACT)

    cdef bint rescore_cached(self) except -1 nogil:
        cdef const Dual* shape = self.bundle.shape
        cdef const int* slots = self.rounds.cache.slots
        cdef const double* own
        cdef double* scores
        cdef double[MAX_MEMBERS] b
        cdef Py_ssize_t i, k, v
        if not self.rounds.is_rough() or self.rounds.count == 0:
            return False
        self.begin()
        self.update.begin()
        for v in range(shape.n_rows * shape.copies):
            if slots[v] < 0:
                for k in range(self.bundle.size):
                    b[k] = self.bundle.members[k].dual.b[v]
                self.update.add(row_of(shape, v), b)
            elif self.doubts.grades[row_of(shape, v)] == CARRIED:
                self.list_row(row_of(shape, v))
        if self.count == 0:
            return False
        self.start_afresh(self.rounds.kernel)
        for k in range(self.bundle.size):
            own = (<Subproblem> self.rounds.subproblems.each[k]).own_scores()
            scores = self.bundle.members[k].dual.scores
            for i in range(self.count):
                v = self.rows[i] * shape.copies
                scores[self.rows[i]] += own[max(slots[v], slots[v + shape.copies - 1])]
        self.note_errors(RESCORED)
        return True

    cdef int start_afresh(self, Kernel kernel) except -1 nogil:
        """Remember the listed rows' scores, and replace them by the sums of `update`."""
        cdef Py_ssize_t i, k, size = self.bundle.size
        cdef double* scores
        for k in range(size):
            scores = self.bundle.members[k].dual.scores
            for i in range(self.count):
                self.before[i * size + k], scores[self.rows[i]] = scores[self.rows[i]], 0
        return self.update.apply(kernel, self.rows, self.count)

    cdef int note_errors(self, int grade) except -1 nogil:
        cdef Py_ssize_t i, k, size = self.bundle.size
        cdef const double* scores
        cdef double error
        self.last_error = 0
        for i in range(self.count):
            error = 0
            for k in range(size):
                scores = self.bundle.members[k].dual.scores
                error = max(error, fabs(scores[self.rows[i]] - self.before[i * size + k]))
            self.last_error = max(self.last_error, error)
            self.doubts.note(self.rows[i], error, grade)
        self.count = 0
        return self.rounds.measure()
