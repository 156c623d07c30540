# Vector arithmetic for `*_simd.pyx` modules. Cython is told that a vector is a float, so ordinary
# operators become vector instructions. Always `splat` a scalar before mixing it with a vector.

from cpython.pycapsule cimport PyCapsule_New

from svmcore._runtime.memory cimport real_at

cdef extern from "simd.h" nogil:
    enum:
        REAL_BITS
        MANTISSA_BITS
        LANES
        VECTOR_BYTES
        PAIRS_ARE_FAST

    ctypedef double real  # float or double, by REAL_BITS
    ctypedef double vreal  # LANES reals
    ctypedef int vwhole  # LANES integers

    vreal load(const real* source)
    void store(real* destination, vreal v)
    vreal splat(real x)
    real first_lane(vreal v)
    vwhole lane_numbers()
    vreal exchange(vreal v, int bit)
    vreal if_lane_has(int bit, vreal yes, vreal no)
    vreal if_greater(vreal a, vreal b, vreal yes, vreal no)
    vreal vmax(vreal a, vreal b)
    vreal vmin(vreal a, vreal b)
    vreal scale_by_power_of_two(vreal x, vreal rounded)
    vwhole whole_zeros()
    vreal to_reals(vwhole v)
    vwhole add_pair_products(vwhole sums, const real* pair, vreal pairs)


ctypedef vreal (*Join)(vreal a, vreal b) noexcept nogil


cdef inline real join_lanes(vreal v, Join join) noexcept nogil:
    """As a tree. It is written out, since compilers leave a loop's shuffles to run time."""
    if LANES > 8:
        v = join(v, exchange(v, 8))
    if LANES > 4:
        v = join(v, exchange(v, 4))
    if LANES > 2:
        v = join(v, exchange(v, 2))
    return first_lane(join(v, exchange(v, 1)))


cdef inline vreal add(vreal a, vreal b) noexcept nogil:
    return a + b


cdef inline real lane_sum(vreal v) noexcept nogil:
    return join_lanes(v, add)


cdef inline real lane_max(vreal v) noexcept nogil:
    return join_lanes(v, vmax)


cdef inline vreal load_from(const void* array, Py_ssize_t itemsize, Py_ssize_t k) noexcept nogil:
    """From float32 or float64 values, starting at the k-th."""
    cdef real[LANES] values
    cdef int i
    if itemsize == sizeof(real):
        return load(<const real*> array + k)
    for i in range(LANES):
        values[i] = real_at(array, itemsize, k + i)
    return load(values)


cdef inline real mixed_dot(
    const void* a, Py_ssize_t itemsize, const real* b, Py_ssize_t count
) noexcept nogil:
    """`itemsize` is that of `a`."""
    cdef vreal even = splat(0), odd = splat(0)
    cdef real rest = 0
    cdef Py_ssize_t i, k = 0
    while k + 2 * LANES <= count:
        even += load_from(a, itemsize, k) * load(b + k)
        odd += load_from(a, itemsize, k + LANES) * load(b + k + LANES)
        k += 2 * LANES
    if k + LANES <= count:
        even += load_from(a, itemsize, k) * load(b + k)
        k += LANES
    for i in range(LANES - 1):
        if k + i < count:
            rest += <real> real_at(a, itemsize, k + i) * b[k + i]
    return lane_sum(even + odd) + rest


cdef inline real dot(const real* a, const real* b, Py_ssize_t count) noexcept nogil:
    return mixed_dot(a, sizeof(real), b, count)


cdef inline object exported(void* table):
    """A module's table of function pointers, as `backend.routines` expects to find it."""
    return PyCapsule_New(table, NULL, NULL)
