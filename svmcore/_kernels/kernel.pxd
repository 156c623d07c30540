from svmcore._runtime.team cimport Team


cdef struct Terms:
    # Some rows, and one or more lines of weights for them. Line k starts at weights[k * stride].
    const Py_ssize_t* rows
    Py_ssize_t count
    const double* weights
    Py_ssize_t n_lines, stride


cdef class Kernel:
    # The kernel matrix of the training rows: all that the solver knows about the data. A kernel
    # never changes, so solvers on several threads can share it.

    cdef readonly Py_ssize_t n_rows
    cdef readonly Py_ssize_t itemsize  # of the values in a block: 4 or 8
    cdef readonly Kernel exact  # the same kernel in float64, or None if this one is
    # The same kernel on quantised rows, or None: faster, and about 1e-5 off. It is only for sums.
    cdef readonly Kernel rough
    cdef readonly double cycles_per_value  # a rough cost
    cdef readonly double largest_value, typical_value  # rough sizes of |K|
    cdef readonly double far_share  # of the rows: those too large for this precision's fast path
    cdef readonly bint falls_with_distance  # from 1 towards 0, so that it tells which rows are near
    cdef readonly bint sums_many  # whether `add_sums` takes several lines, for little more than one
    cdef readonly bint runs_python  # if so, use it from the calling thread only

    # Writes K(rows[i], rows[j]) to out[i * stride + j] for first <= i < count and j <= i. It may
    # also write to the rest of those rows, up to column `count`.
    cdef int block(
        self, const Py_ssize_t* rows, Py_ssize_t first, Py_ssize_t count, void* out,
        Py_ssize_t stride, Team team,
    ) except -1 nogil

    # sums[t * n_lines + k] += the sum over s of line k's weight s * K(targets[t], terms.rows[s])
    cdef int add_sums(
        self, const Py_ssize_t* targets, Py_ssize_t n_targets, Terms terms, double* sums, Team team
    ) except -1 nogil

    # Roughly what `add_sums` costs for each target.
    cdef double cycles_per_sum(self, Py_ssize_t n_sources) noexcept nogil

    # In proportion to the rounding error of the row's values, for comparing one row with another.
    cdef double roughness(self, Py_ssize_t row) noexcept nogil
