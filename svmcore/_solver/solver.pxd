cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._solver.apart cimport Apart
from svmcore._solver.bundle cimport Bundle
from svmcore._solver.progress cimport Status
from svmcore._solver.rounds cimport Goal, Rounds
from svmcore._solver.verification cimport Verifier


@cython.final
cdef class Solver:
    # One thread's solver, which can take one bundle after another.
    cdef Bundle bundle  # The caller fills in the members. After `solve`: measured over all rows.
    cdef Kernel kernel  # The rounds use it, or its exact twin once float32 has failed.
    cdef Rounds rounds
    cdef Apart apart
    cdef Verifier verifier
    cdef bint same_rows
    cdef bint refreshed  # whether the stop shortly before convergence has been made
    cdef bint better_apart

    # Takes each member's `b` from a feasible start, with its scores, to the optimum. However it
    # ends, `b` is feasible and all scores are current. A bundle of several stops at the first
    # obstacle that any member meets, and its status then says nothing about the others.
    cdef Status solve(self, Goal goal) except Status.RAISED nogil
    cdef int begin(self, Kernel kernel, Goal goal) except -1 nogil
    cdef bint checks_rounding(self) noexcept nogil
    cdef bint awaits_refresh(self) noexcept nogil
    cdef double next_stop(self) noexcept nogil
    cdef bint catch_up(self) except -1 nogil
    cdef Status advance(self) except Status.RAISED nogil
    cdef Status check(self) except Status.RAISED nogil
    cdef int start_over_exactly(self) except -1 nogil
    cdef void show_gap(self) noexcept nogil
