cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._runtime.memory cimport Arena
from svmcore._runtime.team cimport Team
from svmcore._solver.bundle cimport Bundle
from svmcore._solver.cache cimport KernelCache
from svmcore._solver.scores cimport ScoreUpdate
from svmcore._solver.shrinking cimport ActiveSet
from svmcore._solver.subproblem cimport Subproblems
from svmcore._solver.verification cimport Verifier
from svmcore._solver.working_set cimport WorkingSet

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


cdef struct Goal:
    Py_ssize_t max_steps  # for each member
    bint shrinking
    bint checked
    bint scores_held_out


cdef struct Progress:
    # Tells slow progress from none.
    double best_gap, best_verified_gap, gain_since, total_gain
    Py_ssize_t idle_rounds, failed_checks


@cython.final
cdef class Solver:
    # One thread's solver, which can take one bundle after another.
    cdef Bundle bundle  # The caller fills in the members. After `solve`: measured over all rows.
    cdef KernelCache cache
    cdef ScoreUpdate update

    cdef Kernel first_kernel
    cdef Kernel kernel  # that, or its exact twin once float32 has failed
    cdef Team team
    cdef bint same_rows
    cdef ActiveSet active
    cdef WorkingSet working_set
    cdef Verifier verifier
    cdef Subproblems subproblems
    cdef Arena arena
    cdef Py_ssize_t* outsiders
    cdef Goal goal
    cdef Progress progress
    cdef Py_ssize_t n_rounds
    cdef bint better_apart
    cdef double travel  # the sum of all |changes| to the scores' terms, which bounds their rounding
    cdef double largest_b

    # Takes each member's `b` from a feasible start, with its scores, to the optimum. However it
    # ends, `b` is feasible and all scores are current. A bundle of several stops at the first
    # obstacle that any member meets, and its status then says nothing about the others.
    cdef Status solve(self, Goal goal) except RAISED nogil
    cdef int use(self, Kernel kernel) except -1 nogil
    cdef void show_gap(self) noexcept nogil
    cdef bint catch_up(self) except -1 nogil
    cdef Status obstacle(self) noexcept nogil
    cdef Status check(self) except RAISED nogil
    cdef Status go_apart(self) except RAISED nogil
    cdef int run_round(self) except -1 nogil
    cdef int update_outsiders(self) except -1 nogil
    cdef int start_over_exactly(self) except -1 nogil
