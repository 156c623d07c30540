cimport cython

from svmcore._solver.bundle cimport Bundle

cpdef enum Status:
    RAISED  # an exception is pending
    RUNNING
    CONVERGED
    OUT_OF_STEPS
    OUT_OF_TIME
    STALLED  # float64 cannot resolve the tolerance
    UNBOUNDED
    OVERFLOWED
    COLLAPSED  # the spread that the gap is measured against has vanished


@cython.final
cdef class Progress:
    cdef double typical_value  # of the kernel
    cdef double travel  # the sum of all |changes| to the scores' terms, which bounds their rounding
    cdef double squared_travel  # the sum of their squares, for the average member
    cdef double largest_unbounded  # of the variables that have no bound
    cdef double best_gap, best_checked_gap, gain_since, total_gain
    cdef Py_ssize_t idle_rounds, failed_checks

    cdef void reset(self) noexcept nogil  # for a new problem
    cdef void renew_patience(self) noexcept nogil  # for a new try at the same one
    cdef void note_move(self, Bundle bundle, Py_ssize_t variable, double* changes) noexcept nogil
    cdef void note_gain(self, double gain) noexcept nogil
    # Before a round: RUNNING, or why more would be useless. It takes `rounds_a_sweep` to visit all
    # the active rows.
    cdef Status outlook(self, Bundle bundle, Py_ssize_t rounds_a_sweep) noexcept nogil
    # After the gap has been measured over all rows: how the fit has ended, or RUNNING.
    cdef Status verdict(self, Bundle bundle, double norm) noexcept nogil
