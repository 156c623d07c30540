"""Brings scores up to date through the kernel, for rows that the cache does not hold."""

cimport cython

from svmcore._solver.dual cimport coefficient


@cython.final
cdef class ScoreUpdate:
    def __init__(self, Py_ssize_t max_variables, Team team not None):
        self.team, self.arena = team, Arena()
        self.sources = <Py_ssize_t*> self.arena.take(max_variables + 1, sizeof(Py_ssize_t))
        self.weights = <double*> self.arena.take(max_variables + 1, sizeof(double))
        self.targets = <Py_ssize_t*> self.arena.take(max_variables, sizeof(Py_ssize_t))
        self.sums = <double*> self.arena.take(max_variables, sizeof(double))

    cdef void begin(self, Dual* dual) noexcept nogil:
        self.dual, self.n_sources = dual, 0

    cdef void add(self, Py_ssize_t row, double change) noexcept nogil:
        self.sources[self.n_sources] = self.dual.kernel_rows[row]
        self.weights[self.n_sources] = change
        self.n_sources += change != 0

    cdef void add_all(self) noexcept nogil:
        cdef Py_ssize_t row
        for row in range(self.dual.n_rows):
            self.add(row, coefficient(self.dual, row))

    cdef int apply(self, Kernel kernel, const Py_ssize_t* rows, Py_ssize_t count) except -1 nogil:
        cdef Py_ssize_t i
        if self.n_sources == 0 or count == 0:
            return 0
        for i in range(count):
            self.targets[i], self.sums[i] = self.dual.kernel_rows[i if rows == NULL else rows[i]], 0
        kernel.add_sums(
            self.targets, count, self.sources, self.weights, self.n_sources, self.sums, self.team
        )
        for i in range(count):
            self.dual.scores[i if rows == NULL else rows[i]] += self.sums[i]
        self.n_computed += count * self.n_sources
        return 0
