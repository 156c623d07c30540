cimport cython
from libc.stdint cimport int8_t

from svmcore._runtime.memory cimport Arena, Buffer
from svmcore._solver.dual cimport Dual, Extremes, ExtremesRoutines

cpdef enum:
    MAX_MEMBERS = 5


cdef struct Member:
    Dual dual
    double tolerance
    # If positive, the gap is measured in units of the spread: half the distance between the two
    # groups' offsets. A spread under this value counts as none.
    double least_spread
    double error  # in the scores that it started with; see `Verifier`
    Py_ssize_t n_steps
    # As last measured:
    Extremes extremes
    double target  # the gap that meets `tolerance`


@cython.final
cdef class Bundle:
    # Problems on the same rows, such as the folds of a cross-validation, that go through the same
    # rounds, so that each kernel value serves them all. A plain fit is a bundle of one.
    cdef Member[MAX_MEMBERS] members
    cdef int size
    cdef const Dual* shape  # any member's, for its rows and variables

    # Set by `measure`. Gaps and urges are in the units of the member furthest from its target.
    cdef const Member* worst
    cdef double gap, target
    cdef Py_ssize_t n_free  # in the member that has most
    # Set by `find_urges`, for each variable: the most that any member gains by moving it, which is
    # negative if its bound suits them all; and for that member, 2 * its group + whether it falls.
    cdef double* urges
    cdef int8_t* piles

    cdef const ExtremesRoutines* routines
    cdef Arena arena
    # A line of gradients for each member and group, by position among the variables measured:
    # infinitely low in `rises` where it may not rise, and high in `falls` where it may not fall.
    cdef Buffer room
    cdef double* rises
    cdef double* falls
    cdef Py_ssize_t n_measured

    cdef int measure(self, const Py_ssize_t* rows, Py_ssize_t count) except -1 nogil
    cdef void find_urges(self, const Py_ssize_t* rows) noexcept nogil  # those just measured
    # How many more of the variables just measured have that urge in any member than in one.
    cdef double excess(self, double least_urge) noexcept nogil
    cdef double largest_norm(self) noexcept nogil  # of a member's coefficients
    cdef bint has_collapsed(self) noexcept nogil  # whether a member's spread counts as none
