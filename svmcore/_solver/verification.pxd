cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._runtime.memory cimport Arena
from svmcore._solver.dual cimport Dual, Extremes
from svmcore._solver.scores cimport ScoreUpdate
from svmcore._solver.selection cimport Candidate


@cython.final
cdef class Verifier:
    cdef double worst_error  # seen in this problem, for each unit of roughness; the solver resets it
    cdef Arena arena
    cdef int* checked  # variable -> 0 if its row's score is exact, else -1
    cdef Py_ssize_t* rows
    cdef double* rounded
    cdef Candidate* candidates

    # Makes exact every score that could decide the gap. All rows must be active.
    # `kernel` is the one that knows each row's roughness.
    cdef int verify(
        self, Dual* dual, Extremes extremes, Kernel kernel, ScoreUpdate update
    ) except -1 nogil
    cdef Py_ssize_t add_row(self, const Dual* dual, Py_ssize_t row, Py_ssize_t count) noexcept nogil
    cdef Py_ssize_t list_doubtful(
        self, const Dual* dual, const Extremes* extremes, Kernel kernel
    ) noexcept nogil
