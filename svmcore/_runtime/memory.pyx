"""Working memory for compiled code."""

cimport cython
from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.string cimport memcpy

from numpy import empty, uint8

cdef Py_ssize_t ALIGNMENT = 64


@cython.final
cdef class Buffer:
    cdef void* reserve(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL nogil:
        if self.data == NULL or count > self.size // itemsize:
            with gil:
                self.allocate(count, itemsize, False)
        return self.data

    cdef void* extend(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL nogil:
        if self.data == NULL or count > self.size // itemsize:
            with gil:
                self.allocate(count + count // 2, itemsize, True)
        return self.data

    cdef int allocate(self, Py_ssize_t count, Py_ssize_t itemsize, bint keep) except -1:
        if count > (PY_SSIZE_T_MAX - ALIGNMENT) // itemsize:
            raise MemoryError(f"cannot allocate {count} items of {itemsize} bytes")
        if not keep:
            self.array, self.data, self.size = None, NULL, 0
        cdef Py_ssize_t size = count * itemsize
        array = empty(size + ALIGNMENT, uint8)
        cdef char* data = <char*> data_of(array, size + ALIGNMENT, 1)
        data += -<size_t> data & (ALIGNMENT - 1)
        if self.size:
            memcpy(data, self.data, self.size)
        self.array, self.data, self.size = array, data, size
        return 0


@cython.final
cdef class Arena:
    def __cinit__(self):
        self.buffers = []

    cdef void* take(self, Py_ssize_t count, Py_ssize_t itemsize) except NULL:
        cdef Buffer buffer = Buffer()
        buffer.allocate(count, itemsize, False)
        self.buffers.append(buffer)
        return buffer.data


cdef void* data_of(object array, Py_ssize_t count, Py_ssize_t itemsize) except? NULL:
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS)
    cdef void* data = view.buf
    cdef bint fits = view.itemsize == itemsize and view.len == count * itemsize
    PyBuffer_Release(&view)
    if not fits:
        raise ValueError(
            f"expected {count} items of {itemsize} bytes, got {array.size} of type {array.dtype}"
        )
    return data
