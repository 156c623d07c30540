cimport cython

from svmcore._kernels.tiles cimport Plan, Staged, TileRoutines
from svmcore._runtime.matrix cimport Matrix
from svmcore._runtime.memory cimport Buffer
from svmcore._runtime.team cimport Team


@cython.final
cdef class Scheme:
    # A kernel function, a layout and a precision: all that two sets of rows must agree on.
    cdef Plan plan
    cdef const TileRoutines* routines
    cdef readonly Py_ssize_t itemsize
    cdef readonly double cycles_per_value
    cdef object arrays


@cython.final
cdef class Rows:
    # The rows of a matrix as the vector code reads them, staged once and kept or anew on each use.
    cdef readonly Scheme scheme
    cdef readonly Matrix matrix
    cdef Staged* staged  # after `survey`, every row's counts and norm
    cdef bint kept  # whether `staged` also has the values
    cdef Buffer headers, storage
    cdef Buffer surveyed  # `headers` once filled, or those of the same rows in another precision

    # The staged rows at `which[first:first + count]`, or at that range itself if `which` is NULL.
    # They live in `scratch`, after `reserved` bytes that are left to the caller.
    cdef Staged* fetch(
        self, const Py_ssize_t* which, Py_ssize_t first, Py_ssize_t count, Buffer scratch,
        Py_ssize_t reserved,
    ) except NULL nogil
    cdef const Staged* fetch_one(self, Py_ssize_t row, Buffer scratch) except NULL nogil
    # At least as many as the row's rare entries.
    cdef Py_ssize_t rare_bound(self, Py_ssize_t row) noexcept nogil
    cdef int survey(self, Team team, bint keep) except -1


cdef inline Py_ssize_t row_at(const Py_ssize_t* which, Py_ssize_t position) noexcept nogil:
    return position if which == NULL else which[position]
