# The table of function pointers that a `*_simd.pyx` module exports as `routines`, built for the
# chosen back end and for reals of `itemsize` bytes.
cdef const void* routines(str module, Py_ssize_t itemsize) except NULL
