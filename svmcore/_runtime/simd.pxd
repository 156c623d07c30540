# Vector arithmetic for `*_simd.pyx` modules. Cython is told that a vector is a float, so ordinary
# operators become vector instructions. Always `splat` a scalar before mixing it with a vector.

from cpython.pycapsule cimport PyCapsule_New

cdef extern from "simd.h" nogil:
    enum:
        REAL_BITS
        MANTISSA_BITS
        LANES
        VECTOR_REGISTERS

    ctypedef double real  # float or double, by REAL_BITS
    ctypedef double vreal  # LANES reals

    vreal load(const real* source)
    void store(real* destination, vreal v)
    vreal splat(real x)
    real lane(vreal v, int index)
    vreal if_greater(vreal a, vreal b, vreal yes, vreal no)
    vreal vmax(vreal a, vreal b)
    vreal vmin(vreal a, vreal b)
    vreal scale_by_power_of_two(vreal x, vreal rounded)


cdef inline real lane_sum(vreal v) noexcept nogil:
    cdef real[LANES] parts
    cdef int i, level
    store(parts, v)
    for level in range(1, 5):
        for i in range(LANES >> level):
            parts[i] += parts[i + (LANES >> level)]
    return parts[0]


cdef inline real lane_max(vreal v) noexcept nogil:
    cdef real largest = lane(v, 0)
    cdef int i
    for i in range(1, LANES):
        largest = max(largest, lane(v, i))
    return largest


cdef inline object exported(void* table):
    """A module's table of function pointers, as `backend.routines` expects to find it."""
    return PyCapsule_New(table, NULL, NULL)
