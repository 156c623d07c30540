cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._runtime.memory cimport Arena
from svmcore._solver.bundle cimport Bundle
from svmcore._solver.doubts cimport Doubts
from svmcore._solver.rounds cimport Rounds
from svmcore._solver.scores cimport ScoreUpdate


@cython.final
cdef class Recomputation:
    cdef int* listed  # variable -> 0 if its row has been listed since `begin`, else -1
    cdef Py_ssize_t* rows  # listed, and not yet summed
    cdef Py_ssize_t count
    cdef double last_error  # the worst among the rows last summed

    cdef Kernel exact
    cdef Rounds rounds
    cdef Bundle bundle
    cdef ScoreUpdate update
    cdef Doubts doubts
    cdef Arena arena
    cdef double* before

    cdef void begin(self) noexcept nogil
    cdef bint is_listed(self, Py_ssize_t row) noexcept nogil
    cdef void list_row(self, Py_ssize_t row) noexcept nogil
    # Sums the listed rows in float64, over the terms in `update`, and measures the bundle again.
    cdef int run(self) except -1 nogil
    # Where moves were carried through the rough kernel: sums again, mostly from the cache, the
    # scores of the cached rows that still have its error. Returns whether there were any.
    cdef bint rescore_cached(self) except -1 nogil

    cdef int start_afresh(self, Kernel kernel) except -1 nogil
    cdef int note_errors(self, int grade) except -1 nogil
