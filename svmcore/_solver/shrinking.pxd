cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._runtime.memory cimport Arena, Buffer
from svmcore._solver.bundle cimport Bundle
from svmcore._solver.scores cimport ScoreUpdate


cdef struct Remembered:  # A row has one for each member of the bundle, side by side.
    Py_ssize_t row
    double coefficient


cdef struct Span:
    Py_ssize_t* rows
    Py_ssize_t count


cdef struct Batch:
    Py_ssize_t end  # in `rows`; it starts where the next batch, or the active rows, end
    Py_ssize_t first_remembered
    Py_ssize_t n_seen  # of those remembered, by `work_ahead`
    double cycles_then  # the solver's work when it left


@cython.final
cdef class ActiveSet:
    # `rows` is a permutation of the problem's rows: `count` active ones, then the batches that
    # were set aside, latest first. A batch's scores are as they were when it left. It remembers
    # the coefficients of the rows that were still active then, since only those can have moved.
    cdef Py_ssize_t* rows
    cdef Py_ssize_t count
    cdef Py_ssize_t n_batches
    cdef double cycles  # the work done so far, which the solver adds to

    cdef Arena arena
    cdef Buffer batches, remembered
    cdef Py_ssize_t n_remembered
    cdef Py_ssize_t* leaving

    # Makes just these rows active, with no batches. NULL is the first `count`.
    cdef void reset(self, const Py_ssize_t* rows, Py_ssize_t count) noexcept nogil
    # Sets aside the rows whose variables all have less urge than `least_urge` and no cache slot,
    # if they are enough to be worth it.
    cdef int shrink(self, Bundle bundle, double least_urge, const int* slots) except -1 nogil
    # Whether so much work has been done without the latest batch that it should be looked at again.
    cdef bint is_overdue(self, double cycles_per_row) noexcept nogil
    # Does part of a later `restore` now, for a bundle of one: adds to `update` some moves that seem
    # final, and returns the batch to apply them to. They come in multiples of `unit` while there
    # are that many, for about `n_values` kernel values. There may be none.
    cdef Span work_ahead(
        self, Bundle bundle, const int* slots, ScoreUpdate update, Py_ssize_t unit, double n_values
    ) noexcept nogil
    # Makes the latest batch active again, with current scores.
    cdef int restore(self, Bundle bundle, Kernel kernel, ScoreUpdate update) except -1 nogil
