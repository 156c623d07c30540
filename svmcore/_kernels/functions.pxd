# The kernel functions, for training and prediction alike. Each takes the argument that
# `products.pxd` gives it: x.z, gamma x.z + coef0, or for RBF -gamma |x - z|^2 in powers of two.

from libc.math cimport M_LOG2E

from svmcore._kernels.tiles cimport POLY, RBF, SIGMOID, Plan
from svmcore._runtime.simd cimport (
    LANES, MANTISSA_BITS, REAL_BITS, load, real, scale_by_power_of_two, splat, store, vmax, vmin,
    vreal,
)


cdef inline vreal exp2(vreal x) noexcept nogil:
    """2**x, to the last bit or two. The floor keeps later products clear of slow subnormals."""
    x = vmax(x, splat(-64 if REAL_BITS == 32 else -900))
    cdef vreal shift = splat(1.5 * (<long long> 1 << MANTISSA_BITS))
    cdef vreal rounded = x + shift
    cdef vreal f = x - (rounded - shift)
    cdef vreal p
    # Chebyshev fits of (2**f - 1) / f on [-1/2, 1/2].
    if REAL_BITS == 32:
        p = splat(0.0013381302537320797) * f + splat(0.009666368515385448)
        p = p * f + splat(0.05550381013796457)
        p = p * f + splat(0.2402234903802036)
    else:
        p = splat(4.4549605981865186e-10) * f + splat(7.072585949269223e-09)
        p = p * f + splat(1.0178062445845774e-07)
        p = p * f + splat(1.321544258792169e-06)
        p = p * f + splat(1.525273382983612e-05)
        p = p * f + splat(0.0001540353044173605)
        p = p * f + splat(0.0013333558146416936)
        p = p * f + splat(0.009618129107606888)
        p = p * f + splat(0.0555041086648216)
        p = p * f + splat(0.24022650695910097)
    p = p * f + splat(0.6931471805599453)
    return scale_by_power_of_two(p * f + splat(1), rounded)


cdef inline vreal tanh(vreal x) noexcept nogil:
    cdef vreal grown = exp2(vmin(x * splat(2 * M_LOG2E), splat(60)))
    return (grown - splat(1)) / (grown + splat(1))


cdef inline vreal power(vreal x, int degree) noexcept nogil:
    cdef vreal result = x if degree & 1 else splat(1)
    while degree > 1:
        degree >>= 1
        x = x * x
        if degree & 1:
            result = result * x
    return result


cdef inline void apply(const Plan* plan, void* tile, Py_ssize_t size) noexcept nogil:
    cdef real* values = <real*> tile
    cdef int degree = plan.degree
    cdef Py_ssize_t v
    if plan.kind == RBF:
        for v in range(size // LANES):
            store(values + v * LANES, exp2(load(values + v * LANES)))
    elif plan.kind == POLY:
        for v in range(size // LANES):
            store(values + v * LANES, power(load(values + v * LANES), degree))
    elif plan.kind == SIGMOID:
        for v in range(size // LANES):
            store(values + v * LANES, tanh(load(values + v * LANES)))
