"""Brings scores up to date through the kernel, for rows that the cache does not hold."""

cimport cython
from libc.string cimport memset

from svmcore._kernels.kernel cimport Terms
from svmcore._solver.bundle cimport MAX_MEMBERS
from svmcore._solver.dual cimport coefficient


@cython.final
cdef class ScoreUpdate:
    def __init__(
        self, Bundle bundle not None, Py_ssize_t max_variables, int max_members, Team team not None
    ):
        self.bundle, self.team, self.arena = bundle, team, Arena()
        self.max_sources = max_variables + 1
        self.sources = <Py_ssize_t*> self.arena.take(self.max_sources, sizeof(Py_ssize_t))
        self.weights = <double*> self.arena.take(self.max_sources, max_members * sizeof(double))
        self.targets = <Py_ssize_t*> self.arena.take(max_variables, sizeof(Py_ssize_t))
        self.sums = <double*> self.arena.take(max_variables, max_members * sizeof(double))

    cdef void begin(self) noexcept nogil:
        self.n_sources = 0

    cdef void add(self, Py_ssize_t row, const double* changes) noexcept nogil:
        cdef bint moved = False
        cdef int k
        self.sources[self.n_sources] = self.bundle.shape.kernel_rows[row]
        for k in range(self.bundle.size):
            self.weights[k * self.max_sources + self.n_sources] = changes[k]
            moved |= changes[k] != 0
        self.n_sources += moved

    cdef void add_all(self) noexcept nogil:
        cdef double[MAX_MEMBERS] coefficients
        cdef Py_ssize_t row, k
        for row in range(self.bundle.shape.n_rows):
            for k in range(self.bundle.size):
                coefficients[k] = coefficient(&self.bundle.members[k].dual, row)
            self.add(row, coefficients)

    cdef int apply(self, Kernel kernel, const Py_ssize_t* rows, Py_ssize_t count) except -1 nogil:
        cdef Py_ssize_t i, k, size = self.bundle.size
        cdef double* scores
        if self.n_sources == 0 or count == 0:
            return 0
        for i in range(count):
            self.targets[i] = self.bundle.shape.kernel_rows[i if rows == NULL else rows[i]]
        memset(self.sums, 0, size * count * sizeof(double))
        kernel.add_sums(
            self.targets, count,
            Terms(self.sources, self.n_sources, self.weights, size, self.max_sources),
            self.sums, self.team,
        )
        for k in range(size):
            scores = self.bundle.members[k].dual.scores
            for i in range(count):
                scores[i if rows == NULL else rows[i]] += self.sums[i * size + k]
        self.n_computed += count * self.n_sources
        return 0
