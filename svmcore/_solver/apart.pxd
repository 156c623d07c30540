cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._solver.bundle cimport MAX_MEMBERS
from svmcore._solver.progress cimport Status
from svmcore._solver.rounds cimport Rounds
from svmcore._solver.verification cimport Patience


@cython.final
cdef class Apart:
    cdef Kernel kernel
    cdef Rounds together
    cdef Py_ssize_t cache_bytes  # for each member
    cdef list owned  # a `Rounds` for each member, made when first needed
    cdef void* each[MAX_MEMBERS]  # the same, for use without the GIL
    cdef Status[MAX_MEMBERS] statuses
    cdef double gap_share
    cdef Patience patience

    # Right after a round together: whether the members would have done its work sooner apart.
    cdef bint would_pay(self) noexcept nogil
    # Brings each member's gap over the active rows within `gap_share` times its target, unless
    # `patience` runs out, and leaves those rows' scores current. Returns RUNNING, or an obstacle
    # that a member met.
    cdef Status solve(self, double gap_share, Patience patience) except Status.RAISED nogil
    cdef int prepare(self) except -1
