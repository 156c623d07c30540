cimport cython

from svmcore._runtime.memory cimport Arena, Buffer
from svmcore._runtime.team cimport Team
from svmcore._solver.block cimport Block, BlockRoutines
from svmcore._solver.bundle cimport MAX_MEMBERS, Bundle
from svmcore._solver.cache cimport KernelCache
from svmcore._solver.dual cimport Dual


@cython.final
cdef class Subproblem:
    # After `solve`: the slots that moved and by how much, and how the objective rose.
    cdef Py_ssize_t n_moved
    cdef Py_ssize_t* moved
    cdef double* changes
    cdef double gain
    cdef double* changes_by_slot

    cdef Block block
    cdef double smo_cycles  # spent since a block was last solved
    cdef Py_ssize_t last_basis
    cdef const BlockRoutines* routines
    cdef const BlockRoutines* routines_by_precision[2]
    cdef double* effects
    cdef Team team
    cdef Arena arena
    cdef Buffer room

    cdef void reset(self, const Dual* dual) noexcept nogil
    # Optimises the cache's variables, at most `max_steps` steps, and returns the steps taken.
    # Updates their `b` and their rows' scores, but no other row's.
    cdef Py_ssize_t solve(
        self, Dual* dual, KernelCache cache, double tolerance, Py_ssize_t max_steps
    ) except -1 nogil
    cdef Py_ssize_t optimise(
        self, const Dual* dual, KernelCache cache, double tolerance, Py_ssize_t max_steps
    ) except -1 nogil
    cdef Py_ssize_t run_pivots(self, double tolerance, Py_ssize_t max_steps) except -1 nogil
    cdef void list_moves(self, const Dual* dual, KernelCache cache) noexcept nogil
    cdef int write_back(self, Dual* dual, KernelCache cache) except -1 nogil


@cython.final
cdef class Subproblems:
    # One for each member of a bundle. They read the same cache, side by side.
    cdef Py_ssize_t n_steps  # after `solve`, over all the members
    cdef double gain

    cdef Bundle bundle
    cdef KernelCache cache
    cdef list owned
    cdef void* each[MAX_MEMBERS]  # the same, for use without the GIL
    cdef Py_ssize_t[MAX_MEMBERS] steps_taken
    cdef double gap_share
    cdef Py_ssize_t max_steps

    cdef void reset(self) noexcept nogil
    # Brings each member's gap within the cache down to `gap_share` times its target.
    cdef int solve(self, double gap_share, Py_ssize_t max_steps) except -1 nogil
    # After `solve`: writes how far the slot's variable moved in each member.
    cdef void read_changes(self, Py_ssize_t slot, double* changes) noexcept nogil
