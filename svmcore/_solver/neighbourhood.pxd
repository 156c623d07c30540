cimport cython

from svmcore._kernels.kernel cimport Kernel, Terms
from svmcore._runtime.memory cimport Buffer
from svmcore._runtime.team cimport Team
from svmcore._solver.bundle cimport Bundle
from svmcore._solver.selection cimport Candidate
from svmcore._solver.shrinking cimport ActiveSet


@cython.final
cdef class Neighbourhoods:
    cdef Team team
    cdef Buffer room
    cdef bint measured, is_local  # whether the kernel is narrow, and yet rows have neighbours
    # The variables in play, as last listed:
    cdef Py_ssize_t count
    cdef Candidate* candidates
    cdef Py_ssize_t* kernel_rows
    cdef double* sums

    cdef void reset(self) noexcept nogil
    # Whether a round should take a neighbourhood in place of all the free variables.
    cdef bint suit(self, Bundle bundle, ActiveSet active, Kernel kernel) except -1 nogil
    # Writes to `chosen` the worst pair and the variables nearest to it, of those with at least
    # `least_urge`. Returns their number, which is at most `capacity`.
    cdef Py_ssize_t choose(
        self, Bundle bundle, ActiveSet active, Kernel kernel, double least_urge,
        Py_ssize_t capacity, Py_ssize_t* chosen,
    ) except -1 nogil
    cdef bint finds_locality(self, Bundle bundle, ActiveSet active, Kernel kernel) except -1 nogil
    cdef int sum_terms(self, Kernel kernel, Terms terms) except -1 nogil  # for those listed
    cdef int list_in_play(self, Bundle bundle, ActiveSet active, double least_urge) except -1 nogil
