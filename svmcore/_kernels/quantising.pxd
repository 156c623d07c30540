# Wide dense rows as 16-bit integers, of which x86 multiplies twice as many at a time as of floats.
#
# A row is cut into stretches of STRETCH features. Each is a float32, its step, and then its values
# as whole numbers of steps, two to 32 bits. Only the float32 routines are asked for this.

from libc.math cimport INFINITY, isnan, sqrt
from libc.stdint cimport int16_t, int32_t
from libc.string cimport memcpy, memset

from svmcore._kernels.tiles cimport STRETCH, STRETCH_SIZE, Plan, Staged
from svmcore._runtime.simd cimport LANES, dot, lane_max, load, real, splat, vmax, vreal

cdef enum:
    # In steps. The product of two stretches this long is within 32 bits, even after rounding.
    LARGEST_NORM = 46330
    LARGEST_VALUE = 32760


cdef inline real finest_step(const real* values) noexcept nogil:
    cdef vreal largest = splat(0)
    cdef int k
    for k in range(STRETCH // LANES):
        largest = vmax(vmax(load(values + k * LANES), -load(values + k * LANES)), largest)
    return max(
        sqrt(dot(values, values, STRETCH)) / LARGEST_NORM, lane_max(largest) / LARGEST_VALUE,
        1e-18,  # Finer, the squares above could have underflowed.
    )


cdef inline int16_t nearest_whole(float x) noexcept nogil:
    """Unlike a cast, this is also defined for the NaN of a row that overflows float32."""
    cdef float shifted = x + <float> (3 << 22)
    cdef int32_t bits
    memcpy(&bits, &shifted, sizeof(float))
    return <int16_t> bits


cdef inline double quantise_stretch(const real* values, Py_ssize_t count, real* out) noexcept nogil:
    """`values` is padded with zeros. Returns the squared norm of what is written."""
    cdef real step = finest_step(values), scale = 1 / step
    cdef int16_t[STRETCH] wholes
    cdef real[STRETCH] rounded, rest
    cdef int32_t k, squares = 0
    for k in range(STRETCH):
        wholes[k] = nearest_whole(values[k] * scale)
        rounded[k] = wholes[k]
        rest[k] = values[k] - step * rounded[k]
        squares += wholes[k] * wholes[k]
    # Equal values all round the same way. The least-squares step takes that error out.
    out[0] = step + dot(rest, rounded, STRETCH) / max(squares, 1)
    memcpy(out + 1, wholes, (count + count % 2) * sizeof(int16_t))
    return <double> out[0] * out[0] * squares


cdef inline void quantise(const Plan* plan, const double* common, Staged* staged) noexcept nogil:
    cdef real[STRETCH] values
    cdef real* out = <real*> staged.values
    cdef Py_ssize_t k, count, first = 0
    cdef double squares = 0
    while first < plan.n_common:
        count = min(<Py_ssize_t> STRETCH, plan.n_common - first)
        memset(values, 0, sizeof(values))
        for k in range(count):
            values[k] = (common[first + k] - plan.centre[first + k]) * plan.scale
        squares += quantise_stretch(values, count, out)
        first += STRETCH
        out += STRETCH_SIZE
    staged.count, staged.half_norm = plan.row_size, INFINITY if isnan(squares) else squares / 2
