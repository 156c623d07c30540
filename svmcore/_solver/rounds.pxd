cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._solver.bundle cimport Bundle
from svmcore._solver.cache cimport KernelCache
from svmcore._solver.outsiders cimport Outsiders
from svmcore._solver.progress cimport Progress, Status
from svmcore._solver.scores cimport ScoreUpdate
from svmcore._solver.shrinking cimport ActiveSet
from svmcore._solver.subproblem cimport Subproblems
from svmcore._solver.working_set cimport WorkingSet


cdef struct Goal:
    Py_ssize_t max_steps  # for each member
    bint shrinking
    bint checked
    bint scores_held_out


cdef struct Cost:
    # What a round took, in cycles.
    double block  # solving the working set
    double update  # carrying its moves to the other active rows


@cython.final
cdef class Rounds:
    cdef Bundle bundle
    cdef Goal goal
    cdef Kernel kernel
    cdef KernelCache cache
    cdef WorkingSet working_set
    cdef Subproblems subproblems
    cdef ActiveSet active
    cdef ScoreUpdate update
    cdef Outsiders outsiders
    cdef Progress progress
    cdef Py_ssize_t count  # since `begin`
    cdef Cost last_cost

    # Sets the kernel, the outsiders' too, and the goal. Another kernel empties the cache.
    cdef int use(self, Kernel kernel, Goal goal) except -1 nogil
    cdef bint is_rough(self) noexcept nogil
    # Starts on the bundle with these rows active; NULL is the first `count`.
    cdef int begin(self, const Py_ssize_t* rows, Py_ssize_t count, bint keep_cache) except -1 nogil
    cdef int measure(self) except -1 nogil  # over the active rows; the methods below rely on it
    cdef Status obstacle(self) noexcept nogil  # why no further round should run, or RUNNING
    cdef double least_urge(self) noexcept nogil  # below it, a row may be set aside
    cdef int run(self) except -1 nogil  # one round
    # Makes the latest batch active again, if the rest are within `gap_share` times the target or it
    # has been out too long. Returns whether it did.
    cdef bint restore_if_due(self, double gap_share) except -1 nogil
    cdef int restore_all(self) except -1 nogil
    cdef void reset_counts(self) noexcept nogil  # of kernel values, computed and reused
    cdef Py_ssize_t n_computed(self) noexcept nogil
