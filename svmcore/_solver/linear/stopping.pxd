cimport cython

from svmcore._runtime.monitor cimport Monitor


@cython.final
cdef class Stopping:
    cdef Monitor monitor
    cdef double tol, aim, ceiling
    cdef Py_ssize_t first_iter, max_iter
    cdef Py_ssize_t n_iter  # counted by the solver
    cdef double gap  # the latest, relative

    cdef object weight_array, best_array
    cdef double least_gap
    cdef double marked_gap, marked_merit  # where each last showed progress
    cdef Py_ssize_t idle  # iterations since either did

    # What the gap is relative to.
    cdef double scale(self, double objective) noexcept nogil
    # Takes the absolute gap before each iteration. `merit` is a value that the solver drives down.
    cdef bint is_due(self, double gap, double objective, double merit) except -1 nogil
    cdef object solution(self, duals, double sharpness)
