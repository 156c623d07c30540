"""Keeps track of how far off each score may be, from the errors seen in others like it."""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.string cimport memset

from svmcore._tuning import kernel as tuning

cdef double ERROR_MARGIN = tuning.ERROR_MARGIN
cdef double LIKELY_ERROR = tuning.LIKELY_ERROR


@cython.final
cdef class Doubts:
    def __init__(
        self, Kernel kernel not None, Bundle bundle not None, Progress progress not None,
        Py_ssize_t max_rows,
    ):
        self.kernel, self.bundle, self.progress, self.arena = kernel, bundle, progress, Arena()
        self.grades = <uint8_t*> self.arena.take(max_rows, sizeof(uint8_t))

    cdef void reset(self, bint fresh) noexcept nogil:
        cdef int k
        memset(self.errors, 0, sizeof(self.errors))
        for k in range(0 if fresh else self.bundle.size):
            self.errors[CARRIED] = max(self.errors[CARRIED], self.bundle.members[k].error)
        self.travel_then = INFINITY
        memset(self.grades, CARRIED, self.bundle.shape.n_rows)

    cdef void note(self, Py_ssize_t row, double error, int grade) noexcept nogil:
        error /= self.kernel.roughness(self.bundle.shape.kernel_rows[row])
        self.errors[self.grades[row]] = max(self.errors[self.grades[row]], error)
        self.grades[row] = grade

    cdef void allow_for_moves(self) noexcept nogil:
        cdef double travel = self.progress.squared_travel
        self.travel_then = min(self.travel_then, travel)
        cdef double share = min(1, sqrt(travel - self.travel_then) / self.bundle.largest_norm())
        self.errors[EXACT] = max(self.errors[EXACT], share * self.errors[CARRIED])

    cdef void age_row(self, Py_ssize_t row) noexcept nogil:
        if self.grades[row] == EXACT:
            self.grades[row] = AGED

    cdef void age_errors(self) noexcept nogil:
        self.errors[AGED], self.errors[EXACT] = self.error_of(AGED), 0
        self.travel_then = self.progress.squared_travel

    cdef double likely_error(self) noexcept nogil:
        return LIKELY_ERROR * self.kernel.typical_value * self.bundle.largest_norm()

    cdef double error_of(self, int grade) noexcept nogil:
        cdef double total = 0
        cdef int later
        for later in range(grade, N_GRADES):
            total += self.errors[later]
        return total

    cdef double about(self, Py_ssize_t row) noexcept nogil:
        cdef double error = self.error_of(self.grades[row])
        return ERROR_MARGIN * error * self.kernel.roughness(self.bundle.shape.kernel_rows[row])
