cimport cython
from libc.stdint cimport uint8_t

from svmcore._kernels.kernel cimport Kernel
from svmcore._runtime.memory cimport Arena
from svmcore._solver.bundle cimport Bundle
from svmcore._solver.progress cimport Progress


cdef enum:  # Grades: how a score was last summed in full. Moves since were added to that.
    CARRIED  # never
    RESCORED  # in float32
    AGED  # in float64, but before the last refresh
    EXACT
    N_GRADES


@cython.final
cdef class Doubts:
    cdef uint8_t* grades  # for each row

    cdef Kernel kernel  # It knows each row's roughness.
    cdef Bundle bundle
    cdef Progress progress
    cdef Arena arena
    cdef double[N_GRADES] errors  # the worst seen at each grade, for each unit of roughness
    cdef double travel_then  # squared, when the first of the EXACT scores was made so

    # Scores taken over from another solution are exact near its extremes and rough elsewhere, so a
    # sample would miss their error. It is taken from the members, unless the scores are `fresh`.
    cdef void reset(self, bint fresh) noexcept nogil
    # A row's score proved to be off by `error`, and is now of that grade.
    cdef void note(self, Py_ssize_t row, double error, int grade) noexcept nogil
    # After each sample. A few large moves can leave errors in too few rows for it to find.
    cdef void allow_for_moves(self) noexcept nogil
    # After a refresh. Only the rows that it left out, each to be aged, keep the moves' errors.
    cdef void age_row(self, Py_ssize_t row) noexcept nogil
    cdef void age_errors(self) noexcept nogil

    cdef double likely_error(self) noexcept nogil  # on the high side, from the coefficients alone
    cdef double error_of(self, int grade) noexcept nogil
    cdef double about(self, Py_ssize_t row) noexcept nogil  # how far off the row's score may be
