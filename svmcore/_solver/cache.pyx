"""The kernel cache."""

cimport cython
from libc.math cimport fabs, sqrt
from libc.string cimport memcpy, memmove, memset

from svmcore._runtime.memory cimport ceil_div, data_of, prefetch, real_at, round_up, set_real
from svmcore._solver.block cimport PADDING, rounding_of

import numpy as np

ctypedef fused entry:
    float
    double

cdef enum:
    STRIP = 32  # rows that a thread takes at a time
    RESERVE_AHEAD = 3  # times the width in use
    BAND = 16  # columns of a strip that are mirrored together
    SKEW = 16  # added to the stride, so that a column does not fall in one set of the CPU's cache


cdef struct Respacing:
    void* cache
    char* values  # where the rows go
    Py_ssize_t stride
    Py_ssize_t first, end


cdef inline Py_ssize_t stride_for(Py_ssize_t size) noexcept nogil:
    return round_up(size, PADDING) + SKEW


cpdef Py_ssize_t block_bytes(Py_ssize_t size, Py_ssize_t itemsize) noexcept nogil:
    """The most that a cache of `size` variables takes."""
    return stride_for(size) * stride_for(size) * itemsize


cdef Py_ssize_t capacity_for(Py_ssize_t budget, Py_ssize_t itemsize) noexcept nogil:
    return max(PADDING, (<Py_ssize_t> sqrt(budget // itemsize) - SKEW) // PADDING * PADDING)


@cython.final
cdef class KernelCache:
    """At most `budget` bytes, allocated as they are used, though never under 64 variables."""

    def __init__(self, Py_ssize_t max_variables, Py_ssize_t budget, Team team not None):
        self.budget, self.max_variables, self.team = budget, max_variables, team
        self.arena, self.storage, self.outgrown = Arena(), Buffer(), Buffer()
        cdef Py_ssize_t most = min(max_variables, capacity_for(budget, sizeof(float)))
        self.most_slots = most
        self.variables = <Py_ssize_t*> self.arena.take(most, sizeof(Py_ssize_t))
        self.kernel_rows = <Py_ssize_t*> self.arena.take(most, sizeof(Py_ssize_t))
        self.moves = <Py_ssize_t*> self.arena.take(most + 1, sizeof(Py_ssize_t))
        self.diagonal = self.arena.take(most + PADDING, sizeof(double))
        self.slots = <int*> self.arena.take(max_variables, sizeof(int))
        memset(self.slots, -1, max_variables * sizeof(int))

    cdef int reset(self, Kernel kernel) except -1 nogil:
        cdef Py_ssize_t slot
        for slot in range(self.size):
            self.slots[self.variables[slot]] = -1
        if kernel is not self.kernel:
            with gil:
                self.kernel = kernel
        self.itemsize = kernel.itemsize
        self.capacity = min(self.max_variables, capacity_for(self.budget, self.itemsize))
        self.size = self.n_filled = self.stride = 0
        return 0

    cdef char* row(self, Py_ssize_t slot) noexcept nogil:
        return <char*> self.values + slot * self.stride * self.itemsize

    cdef void admit(self, Py_ssize_t variable, Py_ssize_t kernel_row) noexcept nogil:
        self.variables[self.size], self.kernel_rows[self.size] = variable, kernel_row
        self.slots[variable] = self.size
        self.size += 1

    cdef void dismiss(self, Py_ssize_t slot) noexcept nogil:
        self.slots[self.variables[slot]] = -1

    cdef int evict(self) except -1 nogil:
        # The last of those that stay fill the holes, so the fewest entries move.
        cdef Py_ssize_t hole = 0
        self.n_moves = 0
        while hole < self.size:
            if self.slots[self.variables[hole]] >= 0:
                hole += 1
                continue
            self.size -= 1
            if self.slots[self.variables[self.size]] >= 0:
                self.variables[hole] = self.variables[self.size]
                self.kernel_rows[hole] = self.kernel_rows[self.size]
                self.slots[self.variables[hole]] = hole
                self.moves[2 * self.n_moves], self.moves[2 * self.n_moves + 1] = self.size, hole
                self.n_moves += 1
        if self.n_moves:
            self.team.run(
                move_rows, <void*> self, ceil_div(self.n_moves, STRIP), self.n_moves * self.n_filled
            )
            self.team.run(
                move_columns, <void*> self, ceil_div(self.size, STRIP), 2 * self.n_moves * self.size
            )
        self.n_filled = self.size
        return 0

    cdef int widen(self) except -1 nogil:
        """Space the rows further apart if need be. Memory is reserved ahead, touched as used."""
        if stride_for(self.size) <= self.stride:
            return 0
        cdef Py_ssize_t width = min(self.size + self.size // 2, self.capacity)
        cdef Py_ssize_t stride = stride_for(width)
        cdef char* wider = <char*> self.storage.data
        if block_bytes(width, self.itemsize) > self.storage.size:
            # While both blocks exist they must fit the budget, so the old is at most half as wide.
            width *= RESERVE_AHEAD
            if 2 * width > self.capacity:
                width = self.capacity
            wider = <char*> self.outgrown.reserve(block_bytes(width, self.itemsize), 1)
        cdef Respacing wave = Respacing(<void*> self, wider, stride, self.n_filled, self.n_filled)
        while wave.first:
            wave.end, wave.first = wave.first, 0
            if wider == self.storage.data:  # Rows move together if they land beyond all the rest.
                wave.first = min(ceil_div(wave.end * self.stride, stride), wave.end - 1)
            self.team.run(
                respace_rows, &wave, ceil_div(wave.end - wave.first, STRIP),
                (wave.end - wave.first) * self.n_filled,
            )
        self.values, self.stride = wider, stride
        if wider != self.storage.data:
            with gil:
                self.storage, self.outgrown = self.outgrown, Buffer()
        return 0

    cdef int fill(self) except -1 nogil:
        cdef Py_ssize_t n_old = self.n_filled, n_new = self.size - n_old
        self.widen()
        if n_new:
            self.kernel.block(
                self.kernel_rows, n_old, self.size, self.values, self.stride, self.team
            )
        self.n_computed += n_new * (n_old + self.size + 1) // 2
        self.n_reused += n_old * (n_old + 1) // 2
        return self.finish()

    cdef int fill_from_twins(self) except -1 nogil:
        cdef Py_ssize_t n_new = self.size - self.n_filled
        self.widen()
        self.team.run(copy_twins, <void*> self, ceil_div(n_new, STRIP), n_new * self.size)
        return self.finish()

    cdef int finish(self) except -1 nogil:
        """Complete the block from the new rows' lower triangle."""
        cdef Py_ssize_t n_new = self.size - self.n_filled
        self.team.run(finish_rows, <void*> self, ceil_div(self.size, STRIP), n_new * self.size)
        self.review_diagonal()
        self.n_filled = self.size
        return 0

    cdef void review_diagonal(self) noexcept nogil:
        cdef double first = real_at(self.diagonal, self.itemsize, 0)
        cdef double noise = 100 * rounding_of(first, self.itemsize)
        cdef Py_ssize_t slot, n_different = 0
        for slot in range(self.size):
            n_different += fabs(real_at(self.diagonal, self.itemsize, slot) - first) > noise
        # RBF's is 1, though rounding can take an outlier's further off than that.
        self.diagonal_varies = n_different > 0 and not self.kernel.falls_with_distance
        for slot in range(self.size, round_up(self.size, PADDING)):
            set_real(self.diagonal, self.itemsize, slot, 0)

    def hold(self, Kernel kernel not None, rows):
        """Make the cache hold just these rows of the kernel, and return its block in their order.

        This is one round as the solver makes it, for trying the cache alone.
        """
        if kernel is not self.kernel:
            self.reset(kernel)
        if len(set(rows)) > self.capacity or not set(rows) <= set(range(self.max_variables)):
            raise ValueError(f"the cache takes {self.capacity} of {self.max_variables} rows")
        for slot in range(self.size):
            if self.variables[slot] not in rows:
                self.dismiss(slot)
        self.evict()
        for row in rows:
            if self.slots[row] < 0:
                self.admit(row, row)
        self.fill()
        block = np.empty((self.size, self.stride), f"f{self.itemsize}")
        memcpy(data_of(block, block.size, self.itemsize), self.values, block.nbytes)
        order = [self.slots[row] for row in rows]
        return block[np.ix_(order, order)]


cdef int respace_rows(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef const Respacing* wave = <const Respacing*> context
    cdef Py_ssize_t slot, itemsize = (<KernelCache> wave.cache).itemsize
    for slot in range(wave.first + index * STRIP, min(wave.first + (index + 1) * STRIP, wave.end)):
        memmove(
            wave.values + slot * wave.stride * itemsize, (<KernelCache> wave.cache).row(slot),
            (<KernelCache> wave.cache).n_filled * itemsize,
        )
    return 0


cdef int move_rows(void* cache, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef const Py_ssize_t* moves = (<KernelCache> cache).moves
    cdef Py_ssize_t m
    for m in range(index * STRIP, min((index + 1) * STRIP, (<KernelCache> cache).n_moves)):
        memcpy(
            (<KernelCache> cache).row(moves[2 * m + 1]),
            (<KernelCache> cache).row(moves[2 * m]),
            (<KernelCache> cache).n_filled * (<KernelCache> cache).itemsize,
        )
    return 0


cdef inline void move_entries(entry* row, const Py_ssize_t* moves, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t m
    for m in range(count):
        row[moves[2 * m + 1]] = row[moves[2 * m]]


cdef int move_columns(void* cache, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef const Py_ssize_t* moves = (<KernelCache> cache).moves
    cdef Py_ssize_t slot, count = (<KernelCache> cache).n_moves
    for slot in range(index * STRIP, min((index + 1) * STRIP, (<KernelCache> cache).size)):
        if (<KernelCache> cache).itemsize == sizeof(float):
            move_entries(<float*> (<KernelCache> cache).row(slot), moves, count)
        else:
            move_entries(<double*> (<KernelCache> cache).row(slot), moves, count)
    return 0


cdef inline void copy_twin(entry* values, KernelCache cache, Py_ssize_t slot) noexcept nogil:
    cdef const entry* twin = values + cache.slots[cache.variables[slot] ^ 1] * cache.stride
    cdef entry* row = values + slot * cache.stride
    cdef Py_ssize_t j
    memcpy(row, twin, cache.n_filled * sizeof(entry))
    for j in range(cache.n_filled, slot + 1):
        row[j] = twin[cache.slots[cache.variables[j] ^ 1]]


cdef int copy_twins(void* cache, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Py_ssize_t slot, first = (<KernelCache> cache).n_filled + index * STRIP
    for slot in range(first, min(first + STRIP, (<KernelCache> cache).size)):
        if (<KernelCache> cache).itemsize == sizeof(float):
            copy_twin(<float*> (<KernelCache> cache).values, <KernelCache> cache, slot)
        else:
            copy_twin(<double*> (<KernelCache> cache).values, <KernelCache> cache, slot)
    return 0


cdef inline void transpose_band(const entry* source, entry* out, Py_ssize_t stride) noexcept nogil:
    """BAND rows of STRIP entries become STRIP rows of BAND, in loops that vectorise."""
    cdef entry[STRIP * BAND] turned
    cdef Py_ssize_t i, j
    for j in range(BAND):
        for i in range(STRIP * <int> sizeof(entry) // 64):
            prefetch(<const char*> (source + (BAND + j) * stride) + 64 * i)
    for i in range(STRIP):
        for j in range(BAND):
            turned[i * BAND + j] = source[j * stride + i]
    for i in range(STRIP):
        memcpy(out + i * stride, turned + i * BAND, BAND * sizeof(entry))
        prefetch(out + i * stride + 2 * BAND)


cdef inline void mirror(
    entry* values, KernelCache cache, Py_ssize_t first, Py_ssize_t end
) noexcept nogil:
    """Complete rows first..end-1 from the new rows below them, and pad them."""
    cdef Py_ssize_t i, j, stride = cache.stride, size = cache.size
    cdef Py_ssize_t start = max(cache.n_filled, first), stop
    while start < size:
        stop = min(start - start % BAND + BAND, size)
        if start >= end and stop - start == BAND:
            transpose_band(values + start * stride + first, values + first * stride + start, stride)
        else:
            for i in range(first, end):
                for j in range(max(start, i + 1), stop):
                    values[i * stride + j] = values[j * stride + i]
        start = stop
    for i in range(first, end):
        memset(values + i * stride + size, 0, (round_up(size, PADDING) - size) * sizeof(entry))
        (<entry*> cache.diagonal)[i] = values[i * stride + i]


cdef int finish_rows(void* cache, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef void* values = (<KernelCache> cache).values
    cdef Py_ssize_t end = min((index + 1) * STRIP, (<KernelCache> cache).size)
    if (<KernelCache> cache).itemsize == sizeof(float):
        mirror(<float*> values, <KernelCache> cache, index * STRIP, end)
    else:
        mirror(<double*> values, <KernelCache> cache, index * STRIP, end)
    return 0
