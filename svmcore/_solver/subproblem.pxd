cimport cython

from svmcore._runtime.memory cimport Arena, Buffer
from svmcore._runtime.team cimport Team
from svmcore._solver.block cimport Block, BlockRoutines
from svmcore._solver.cache cimport KernelCache
from svmcore._solver.dual cimport Dual


@cython.final
cdef class Subproblem:
    # After `solve`: the slots that moved and by how much, and how the objective rose.
    cdef Py_ssize_t n_moved
    cdef Py_ssize_t* moved
    cdef double* changes
    cdef double gain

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
