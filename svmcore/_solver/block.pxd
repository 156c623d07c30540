# The problem restricted to the working set, and the vector routines that act on it.

from libc.stdint cimport int8_t

cdef enum:
    PADDING = 64  # rows are read up to a multiple of this: four of the widest vectors
    SMO_ARRAYS = 7


cdef struct Block:
    # Everything is indexed by cache slot.
    Py_ssize_t size
    int n_groups
    const void* values  # the kernel values, as reals; see `KernelCache`
    Py_ssize_t stride, itemsize
    double* b
    double* gradient
    double* lower
    double* upper
    int8_t* group
    void* work  # SMO_ARRAYS padded arrays of reals
    double overshoot  # the most by which SMO exceeds a pair's own best step, as a share of it
    double gap  # as last measured


cdef struct BlockRoutines:
    # Takes SMO steps until the gap is within `tolerance`, at most `max_steps`, and returns their
    # number. Reads and updates `b`, `gradient` and `gap`.
    Py_ssize_t (*smo)(Block* block, double tolerance, Py_ssize_t max_steps) noexcept nogil

    # out[j] += the sum over k of weights[k] * K(slots[k], j), for first <= j < end
    void (*combine)(
        const Block* block, const Py_ssize_t* slots, const double* weights, Py_ssize_t count,
        Py_ssize_t first, Py_ssize_t end, double* out,
    ) noexcept nogil
