# All working memory is owned by NumPy arrays, so it is freed with its owner and a failed
# allocation is a MemoryError. It is uninitialised and aligned for any vector.

cimport cython


cdef extern from * nogil:
    void prefetch "__builtin_prefetch"(const void* address)

cdef enum:
    CACHE_LINE = 64
    BYTES_AHEAD = 2048  # of a run; the hardware follows a longer one by itself


@cython.final
cdef class Buffer:
    cdef object array
    cdef void* data
    cdef Py_ssize_t size  # bytes

    # Room for `count` items. Growing takes the GIL briefly and loses the contents.
    cdef void* reserve(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL nogil
    # The same, but the contents are kept.
    cdef void* extend(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL nogil
    cdef int allocate(self, Py_ssize_t count, Py_ssize_t itemsize, bint keep) except -1


@cython.final
cdef class Arena:
    # Fixed-size arrays that live as long as the arena.
    cdef list buffers

    cdef void* take(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL


# The data of a C-contiguous array of `count` items of `itemsize` bytes. The caller keeps it alive.
cdef void* data_of(object array, Py_ssize_t count, Py_ssize_t itemsize) except? NULL


cdef inline Py_ssize_t ceil_div(Py_ssize_t count, Py_ssize_t step) noexcept nogil:
    return (count + step - 1) // step


cdef inline Py_ssize_t round_up(Py_ssize_t count, Py_ssize_t step) noexcept nogil:
    return ceil_div(count, step) * step


cdef inline double real_at(const void* array, Py_ssize_t itemsize, Py_ssize_t k) noexcept nogil:
    return (<const float*> array)[k] if itemsize == 4 else (<const double*> array)[k]


cdef inline void set_real(
    void* array, Py_ssize_t itemsize, Py_ssize_t k, double value
) noexcept nogil:
    if itemsize == 4:
        (<float*> array)[k] = <float> value
    else:
        (<double*> array)[k] = value


cdef inline void prefetch_run(const void* start, Py_ssize_t size) noexcept nogil:
    cdef Py_ssize_t line
    for line in range(min(size, BYTES_AHEAD) // CACHE_LINE + 1):
        prefetch(<const char*> start + line * CACHE_LINE)
