# The problem restricted to the working set, and the vector routines that act on it.

from libc.float cimport DBL_EPSILON, FLT_EPSILON
from libc.math cimport fabs
from libc.stdint cimport int8_t

cdef enum:
    PADDING = 64  # rows are read up to a multiple of this: four of the widest vectors


cdef struct Block:
    # Everything is indexed by cache slot.
    Py_ssize_t size
    int n_groups
    const void* values  # the kernel values, as reals; see `KernelCache`
    Py_ssize_t stride, itemsize
    const void* diagonal  # padded reals
    bint diagonal_varies
    double* b
    double* gradient
    double* lower
    double* upper
    int8_t* group
    double ignored_drop  # taken off each drop in gradient when SMO chooses a partner
    double gap  # as last measured


cdef struct Pass:
    # What SMO's two passes read: padded arrays of reals, and rows of the block.
    Py_ssize_t size
    void* gradient
    # Infinity where a variable may only rise, minus infinity where it may only fall, 0 where it may
    # do either, and NaN where it takes no part. One array for it all helps a pass stay in L1.
    const void* freedom
    const void* diagonal  # NULL if it is constant
    const void* row_i
    const void* row_j
    double step  # first pass: how far i rose and j fell
    double highest, diagonal_i, least_curvature  # second pass: of the i now chosen


cdef struct Choice:
    Py_ssize_t slot  # the lowest of those with the largest key
    double key
    double widest  # second pass: the largest drop in gradient from i


ctypedef double (*Dot)(const void* a, const void* b, Py_ssize_t count) noexcept nogil


cdef struct BlockRoutines:
    Dot dot  # of reals
    Choice (*update_and_choose_first)(const Pass* data) noexcept nogil  # by gradient
    Choice (*choose_second)(const Pass* data) noexcept nogil  # by twice the gain

    # out[j] += the sum over k of weights[k] * K(slots[k], j), for first <= j < end
    void (*combine)(
        const Block* block, const Py_ssize_t* slots, const double* weights, Py_ssize_t count,
        Py_ssize_t first, Py_ssize_t end, double* out,
    ) noexcept nogil


cdef inline const void* row_at(const Block* block, Py_ssize_t slot) noexcept nogil:
    return <const char*> block.values + slot * block.stride * block.itemsize


cdef inline bint is_free(const Block* block, Py_ssize_t slot) noexcept nogil:
    return (block.b[slot] > block.lower[slot]) & (block.b[slot] < block.upper[slot])


cdef inline double rounding_of(double value, Py_ssize_t itemsize) noexcept nogil:
    if itemsize == sizeof(float):
        return fabs(value) * FLT_EPSILON + 1e-30
    return fabs(value) * DBL_EPSILON + 1e-280


cdef inline double least_curvature(const Block* block, double diagonal) noexcept nogil:
    """Below this a curvature is rounding noise, and the step runs to a bound."""
    return rounding_of(diagonal, block.itemsize)
