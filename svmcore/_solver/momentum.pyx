"""Nesterov's extrapolation between sweeps of SMO.

At a large C the free variables creep the same way for many sweeps. Moving them further that way
costs no kernel rows, since the gradient is linear in them, and SMO soon mends what it overdoes.
"""

cimport cython
from libc.string cimport memcpy

from svmcore._solver.block cimport is_free
from svmcore._solver.dual cimport MAX_GROUPS

from svmcore._tuning import kernel as tuning

cdef double MOMENTUM_DELAY = tuning.MOMENTUM_DELAY


cdef inline void extrapolate(
    double* values, double* earlier, double share, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        values[k], earlier[k] = values[k] + share * (values[k] - earlier[k]), values[k]


@cython.final
cdef class Momentum:
    def __init__(self, Py_ssize_t capacity):
        self.arena = Arena()
        self.b = <double*> self.arena.take(capacity, sizeof(double))
        self.gradient = <double*> self.arena.take(capacity, sizeof(double))
        self.corrected = <Py_ssize_t*> self.arena.take(capacity, sizeof(Py_ssize_t))
        self.corrections = <double*> self.arena.take(capacity, sizeof(double))

    cdef void stop(self) noexcept nogil:
        self.n_sweeps = 0

    cdef bint is_pushing(self) noexcept nogil:
        return self.n_sweeps > 1

    cdef void push(self, Block* block, const BlockRoutines* routines) noexcept nogil:
        cdef double share = self.n_sweeps / (self.n_sweeps + MOMENTUM_DELAY)
        cdef double[MAX_GROUPS] excess = [0, 0]
        cdef Py_ssize_t slot
        cdef int group
        self.n_sweeps += 1
        if not self.is_pushing():
            memcpy(self.b, block.b, block.size * sizeof(double))
            memcpy(self.gradient, block.gradient, block.size * sizeof(double))
            return
        extrapolate(block.b, self.b, share, block.size)
        extrapolate(block.gradient, self.gradient, share, block.size)

        self.n_corrected = 0
        for slot in range(block.size):
            if (block.b[slot] < block.lower[slot]) | (block.b[slot] > block.upper[slot]):
                excess[block.group[slot]] -= self.move(block, slot, 0)
        for group in range(block.n_groups):
            if not self.hand_on(block, group, excess[group]):
                self.go_back(block)
                return
        routines.combine(
            block, self.corrected, self.corrections, self.n_corrected, 0, block.size, block.gradient
        )

    cdef bint undo_loss(self, Block* block) noexcept nogil:
        cdef double twice_gain = 0
        cdef Py_ssize_t k
        if not self.is_pushing():
            return False
        for k in range(block.size):
            twice_gain += (block.b[k] - self.b[k]) * (block.gradient[k] + self.gradient[k])
        if twice_gain > 0:
            return False
        self.go_back(block)
        return True

    cdef bint hand_on(self, Block* block, int group, double excess) noexcept nogil:
        """Restore the group's sum through its free variables. Whether they had room."""
        cdef Py_ssize_t slot
        for slot in range(block.size):
            if excess == 0:
                break
            if block.group[slot] == group and is_free(block, slot):
                excess -= self.move(block, slot, excess)
                if is_free(block, slot):
                    return True
        return excess == 0

    cdef double move(self, Block* block, Py_ssize_t slot, double change) noexcept nogil:
        """To the nearest place within its bounds. Returns how far that was."""
        cdef double before = block.b[slot]
        block.b[slot] = min(max(before + change, block.lower[slot]), block.upper[slot])
        self.corrected[self.n_corrected] = slot
        self.corrections[self.n_corrected] = before - block.b[slot]
        self.n_corrected += 1
        return block.b[slot] - before

    cdef void go_back(self, Block* block) noexcept nogil:
        memcpy(block.b, self.b, block.size * sizeof(double))
        memcpy(block.gradient, self.gradient, block.size * sizeof(double))
        self.stop()
