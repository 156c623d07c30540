cimport cython

from svmcore._runtime.memory cimport Arena
from svmcore._solver.bundle cimport Bundle
from svmcore._solver.cache cimport KernelCache
from svmcore._solver.dual cimport Dual
from svmcore._solver.neighbourhood cimport Neighbourhoods
from svmcore._solver.selection cimport Candidate
from svmcore._solver.shrinking cimport ActiveSet


@cython.final
cdef class WorkingSet:
    cdef bint is_neighbourhood  # as last renewed
    cdef KernelCache cache
    cdef Neighbourhoods neighbourhoods
    cdef Arena arena
    cdef Py_ssize_t* newcomers
    cdef Candidate* candidates
    cdef double* arrivals  # variable -> the round in which it last entered

    cdef void reset(self) noexcept nogil  # for a new problem
    # Changes the cache's variables for a new round. The most violating pair is always among them.
    cdef int renew(
        self, Bundle bundle, ActiveSet active, double least_urge, Py_ssize_t round_number
    ) except -1 nogil
    cdef int admit(self, const Dual* dual, Py_ssize_t count) except -1 nogil  # the newcomers
    # These write to `newcomers`, and return how many there are.
    cdef Py_ssize_t list_all_if_most_will_enter(
        self, Bundle bundle, ActiveSet active, double least_urge
    ) noexcept nogil
    cdef Py_ssize_t add_extremes(self, Bundle bundle, Py_ssize_t count) noexcept nogil
    cdef Py_ssize_t choose_newcomers(
        self, Bundle bundle, ActiveSet active, double least_urge
    ) noexcept nogil
    cdef int make_room(self, Bundle bundle, double least_urge, Py_ssize_t n_new) except -1 nogil
