cimport cython

from svmcore._runtime.memory cimport Arena, Buffer
from svmcore._runtime.team cimport Team
from svmcore._solver.block cimport Block, BlockRoutines
from svmcore._solver.bundle cimport MAX_MEMBERS, Bundle, Member
from svmcore._solver.cache cimport KernelCache
from svmcore._solver.momentum cimport Momentum


@cython.final
cdef class Subproblem:
    # Optimises one member's variables in the cache: `load`, `advance` until finished, `write_back`.
    cdef Block block
    cdef Py_ssize_t n_steps  # since `load`
    cdef bint finished
    cdef double* carried  # for each slot, b as the rows outside the cache know it
    cdef double gain  # of the objective, after `write_back`

    cdef Member* member
    cdef KernelCache cache
    cdef Momentum momentum
    cdef double tolerance
    cdef Py_ssize_t max_steps, n_free
    cdef double smo_cycles  # spent since a block was last solved
    cdef Py_ssize_t last_basis
    cdef const BlockRoutines* routines
    cdef const BlockRoutines* routines_by_precision[2]
    # The slots that have moved since `load`, by how much, and what that does to each slot's score.
    cdef Py_ssize_t n_moved
    cdef Py_ssize_t* moved
    cdef double* changes
    cdef double* effects
    cdef Team team
    cdef Arena arena
    cdef Buffer room

    cdef void reset(self, Member* member) noexcept nogil
    cdef void load(self, double tolerance, Py_ssize_t max_steps) noexcept nogil
    # Takes at least `n_steps` more, or finishes. It uses no threads and writes only to itself.
    cdef int advance(self, Py_ssize_t n_steps) except -1 nogil
    cdef bint is_creeping(self) noexcept nogil  # whether the quick early gains are behind it
    # Updates the member's `b` and the scores of the rows in the cache, but no other row's.
    cdef int write_back(self) except -1 nogil
    # After that: for each slot, the part of its score that comes from the variables in the cache.
    cdef const double* own_scores(self) except NULL nogil

    cdef int sweep(self, Py_ssize_t wanted) except -1 nogil
    cdef bint pivoting_is_due(self) noexcept nogil
    cdef int finish_exactly(self, Py_ssize_t n_free) except -1 nogil
    cdef int run_pivots(self, double tolerance, Py_ssize_t most) except -1 nogil
    cdef void list_moves(self, bint from_zero) noexcept nogil
    cdef int find_effects(self) except -1 nogil


@cython.final
cdef class Subproblems:
    # One for each member of a bundle. They read the same cache, side by side.
    cdef Py_ssize_t n_steps  # after `finish`, over all the members
    cdef double gain

    cdef Bundle bundle
    cdef KernelCache cache
    cdef list owned
    cdef void* each[MAX_MEMBERS]  # the same, for use without the GIL

    cdef void reset(self) noexcept nogil
    # Each member is to bring its gap within the cache down to `gap_share` times its target.
    cdef void load(self, double gap_share, Py_ssize_t max_steps) noexcept nogil
    cdef int finish(self) except -1 nogil
    # Writes how far the slot's variable has moved in each member since this was last asked.
    cdef void take_changes(self, Py_ssize_t slot, double* changes) noexcept nogil
