cimport cython

from svmcore._runtime.memory cimport Arena, Buffer
from svmcore._runtime.team cimport Team
from svmcore._solver.linear.design cimport Design
from svmcore._solver.linear.loops cimport Terms


@cython.final
cdef class Gram:
    cdef Design design
    cdef Team team
    cdef Arena arena
    cdef Py_ssize_t size, stride, area  # the matrices are padded to `area` values

    cdef double* sums  # the upper triangle of the sum of curvature * outer(x, x)
    cdef double* peak  # the largest diagonal since `sums` was last 0, which bounds its rounding
    cdef unsigned char* held  # for each row of X, whether it is in `sums`

    # The Hessian is U' inv(diag(U)) U.
    cdef double* factor  # U
    cdef double* multipliers  # -1 / diag(U)

    # The job in hand.
    cdef Buffer row_buffer, factor_buffer
    cdef Py_ssize_t n_changes, n_parts, n_bands, panel
    cdef double* parts

    # Brings `sums` up to date. Every row with curvature must be among the terms.
    cdef int update(self, const Terms* terms, double sharpness) except -1 nogil
    # Factors ridge * I + sharpness * sums. With `support`, only where that is not 0.
    cdef int factorise(self, double ridge, double sharpness, const double* support) except -1 nogil
    # Takes one more coordinate out of the support of the factor.
    cdef void exclude(self, Py_ssize_t j) noexcept nogil
    # Multiplies by the inverse, in place.
    cdef void solve(self, double* vector) noexcept nogil
