cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._runtime.memory cimport Arena, Buffer
from svmcore._runtime.team cimport Team


# The variables that a cache of `budget` bytes can hold.
cdef Py_ssize_t capacity_for(Py_ssize_t budget, Py_ssize_t itemsize) noexcept nogil


@cython.final
cdef class KernelCache:
    # The kernel values among the variables of the working set, as one square block. A variable
    # keeps its entries for as long as it stays. Slots 0..size-1 are in use, without holes.
    cdef readonly Py_ssize_t size, capacity
    cdef Py_ssize_t most_slots  # the capacity at the lowest precision
    cdef readonly Py_ssize_t n_computed, n_reused
    cdef Py_ssize_t* variables  # slot -> variable
    cdef int* slots  # variable -> slot, or -1
    # Entry (i, j) is values[i * stride + j]. Rows are zero from `size` to the next multiple of
    # PADDING. Valid until the next `evict` or `fill`.
    cdef void* values
    cdef Py_ssize_t stride, itemsize
    cdef void* diagonal  # a copy, padded like a row
    cdef bint diagonal_varies  # by more than rounding

    cdef Kernel kernel
    cdef Team team
    cdef Arena arena
    cdef Buffer storage, outgrown
    cdef Py_ssize_t budget, max_variables
    cdef Py_ssize_t n_filled  # slots from here on have no entries yet
    cdef Py_ssize_t* kernel_rows  # slot -> row of the kernel
    cdef Py_ssize_t* moves  # during `evict`: pairs of slots, from and to
    cdef Py_ssize_t n_moves

    # Empties the cache. The capacity follows the kernel's precision.
    cdef int reset(self, Kernel kernel) except -1 nogil
    cdef void admit(self, Py_ssize_t variable, Py_ssize_t kernel_row) noexcept nogil
    # Marks a variable for the next `evict`, which must come before the next `admit`.
    cdef void dismiss(self, Py_ssize_t slot) noexcept nogil
    cdef int evict(self) except -1 nogil
    # Computes the entries of the variables admitted since last time.
    cdef int fill(self) except -1 nogil
    # The same, where each such variable v has its row's other one, v ^ 1, in the cache already.
    cdef int fill_from_twins(self) except -1 nogil
    cdef int finish(self) except -1 nogil
    cdef void review_diagonal(self) noexcept nogil
    cdef int widen(self) except -1 nogil
    cdef char* row(self, Py_ssize_t slot) noexcept nogil
