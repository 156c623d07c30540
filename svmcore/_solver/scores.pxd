cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._runtime.memory cimport Arena
from svmcore._runtime.team cimport Team
from svmcore._solver.bundle cimport Bundle


@cython.final
cdef class ScoreUpdate:
    # Carries changes of some rows' coefficients to other rows' scores, in every member of the
    # bundle: `begin`, any number of `add`, then `apply`.
    cdef Py_ssize_t n_computed  # kernel values so far
    cdef Bundle bundle
    cdef Team team
    cdef Arena arena
    cdef Py_ssize_t n_sources, max_sources
    cdef Py_ssize_t* sources
    cdef double* weights  # a line of `max_sources` for each member
    cdef Py_ssize_t* targets
    cdef double* sums

    cdef void begin(self) noexcept nogil
    cdef void add(self, Py_ssize_t row, const double* changes) noexcept nogil  # one for each member
    # Adds every row's whole coefficient: the change from b = 0.
    cdef void add_all(self) noexcept nogil
    # `rows` may be NULL for the first `count`.
    cdef int apply(self, Kernel kernel, const Py_ssize_t* rows, Py_ssize_t count) except -1 nogil
