cimport cython

from svmcore._runtime.memory cimport Arena
from svmcore._solver.block cimport Block, BlockRoutines


@cython.final
cdef class Momentum:
    cdef Py_ssize_t n_sweeps  # since it last stopped
    # Where the last sweep ended, before the push.
    cdef double* b
    cdef double* gradient
    # The part of a push that the bounds turned back, and who took it up.
    cdef Py_ssize_t n_corrected
    cdef Py_ssize_t* corrected
    cdef double* corrections
    cdef Arena arena

    cdef void stop(self) noexcept nogil
    cdef bint is_pushing(self) noexcept nogil  # whether the last `push` moved the block
    # After a sweep: carries the block on the way it has been going, and keeps it feasible.
    cdef void push(self, Block* block, const BlockRoutines* routines) noexcept nogil
    # If the last push and the sweep after it lowered the objective, undoes both and says so.
    cdef bint undo_loss(self, Block* block) noexcept nogil

    cdef bint hand_on(self, Block* block, int group, double excess) noexcept nogil
    cdef double move(self, Block* block, Py_ssize_t slot, double change) noexcept nogil
    cdef void go_back(self, Block* block) noexcept nogil
