cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._runtime.memory cimport Arena
from svmcore._solver.bundle cimport Bundle
from svmcore._solver.cache cimport KernelCache
from svmcore._solver.progress cimport Progress
from svmcore._solver.scores cimport ScoreUpdate
from svmcore._solver.shrinking cimport ActiveSet, Span
from svmcore._solver.subproblem cimport Subproblem, Subproblems


@cython.final
cdef class Outsiders:
    # The active rows that are not in the cache.
    cdef Span span
    # They need only be told from violators, so this is the rough twin of the cache's kernel if it
    # has one, unless their scores are the result.
    cdef Kernel kernel
    cdef Py_ssize_t n_carried  # moves, in this round

    cdef Bundle bundle
    cdef KernelCache cache
    cdef Subproblems subproblems
    cdef ActiveSet active
    cdef ScoreUpdate update
    cdef Progress progress
    cdef Arena arena
    # What runs side by side: these steps of SMO, and `update` on these rows.
    cdef Subproblem running
    cdef Py_ssize_t n_steps
    cdef Span targets

    cdef void begin(self) noexcept nogil  # a round, once the cache is filled
    # If the loaded subproblem is a large one and alone, runs it, and carries moves meanwhile.
    cdef int carry_during_smo(self) except -1 nogil
    cdef int carry_rest(self) except -1 nogil  # once the subproblems are finished

    cdef bint list_arrivals(self) noexcept nogil
    cdef void list_move(self, Py_ssize_t slot) noexcept nogil
