cimport cython

from svmcore._runtime.matrix cimport Matrix
from svmcore._runtime.team cimport Team
from svmcore._solver.linear.loops cimport Layout, Loops


@cython.final
cdef class Design:
    # Never changes, so problems on different threads share one.
    cdef readonly Matrix matrix
    cdef readonly Py_ssize_t size  # the number of weights: features, and 1 for an intercept
    cdef readonly double row_cycles  # the rough cost of one product with a row
    cdef Layout layout
    cdef const Loops* loops

    # `Loops.multiply` and `Loops.combine` on all threads. The second skips factors of 0.
    cdef int multiply(
        self, Team team, const Py_ssize_t* rows, Py_ssize_t count, const double* weights,
        double* scores,
    ) except -1 nogil
    cdef int combine(
        self, Team team, const Py_ssize_t* rows, Py_ssize_t count, const double* factors,
        double* total,
    ) except -1 nogil

    # Writes a row's entries that are not 0, the intercept's included, and returns their number.
    # Both arrays need room for `matrix.longest_row + 1`.
    cdef Py_ssize_t entries(
        self, Py_ssize_t row, Py_ssize_t* columns, double* values
    ) noexcept nogil


cdef enum:
    MOST_PARTS = 16


# A sum over rows is made in parts, which are then added in order. Their number never depends on the
# thread count, so neither does the rounding.
cdef inline Py_ssize_t part_count(double cycles, Py_ssize_t values_in_sum) noexcept nogil:
    return <Py_ssize_t> max(1, min(cycles / (1e5 + 20 * values_in_sum), MOST_PARTS))
