"""Turns any guess into a feasible start: zeros, an earlier model, or a neighbouring solution."""

from libc.math cimport INFINITY, fabs, pow

from svmcore._solver.dual cimport may_fall, may_rise, moved_within

from svmcore._tuning import kernel as tuning

cdef double FOLLOWING_MASS = tuning.FOLLOWING_MASS
cdef double STAYING_MASS = tuning.STAYING_MASS

cdef enum:
    N_PASSES = 3


cdef double share_at_bounds(const Dual* dual, double growth) noexcept nogil:
    """Of the mass of `b`, as the bounds were before."""
    cdef double mass, total = 1e-300, at_bounds = 0, shrinkage = (1 - 1e-9) / growth
    cdef Py_ssize_t v
    for v in range(dual.n_rows * dual.copies):
        mass = fabs(dual.b[v])
        total += mass
        at_bounds += mass * (mass >= (dual.upper[v] - dual.lower[v]) * shrinkage)
    return at_bounds / total


cdef double follow_bounds(Dual* dual, double growth) noexcept nogil:
    # Coefficients at a bound should follow it, and free ones hardly change. Scaling just some would
    # upset the gradient more than either, so all follow as far as their mass is at the bounds.
    if not 0 < growth < INFINITY or growth == 1:
        return 1
    cdef double scale = growth, share = share_at_bounds(dual, growth)
    cdef Py_ssize_t i
    if growth > 1 and share <= FOLLOWING_MASS:
        scale = pow(growth, max(share - STAYING_MASS, 0) / (1 - STAYING_MASS))
    for i in range(dual.n_rows * dual.copies):
        dual.b[i] *= scale
    for i in range(dual.n_rows):
        dual.scores[i] *= scale
    return scale


cdef inline bint takes_part(const Dual* dual, Py_ssize_t variable, int sweep) noexcept nogil:
    """First the free variables, then other support vectors: the fewest rows change sides."""
    if sweep == 0:
        return may_rise(dual, variable) and may_fall(dual, variable)
    return sweep == N_PASSES - 1 or dual.b[variable] != 0


cdef Py_ssize_t coprime_step(Py_ssize_t count) noexcept nogil:
    """A step that visits every position and spreads out at once, however the rows are sorted."""
    cdef Py_ssize_t a = 0, b, step = <Py_ssize_t> (0.618 * count)
    while a != 1:
        step += 1
        a, b = count, step
        while b:
            a, b = b, a % b
    return step % count


cdef void make_feasible(Dual* dual, const double* totals) noexcept nogil:
    cdef Py_ssize_t _visit, v, count = dual.n_rows * dual.copies, step = coprime_step(count)
    cdef int group, sweep
    cdef double missing, mass, before
    for group in range(dual.n_groups):
        missing, mass = totals[group], fabs(totals[group])
        for v in range(count):
            if dual.group[v] == group:
                before = min(max(dual.b[v], dual.lower[v]), dual.upper[v])
                dual.b[v] = moved_within(0, before, dual.lower[v], dual.upper[v])
                missing -= dual.b[v]
                mass += fabs(dual.b[v])
        v = 0
        for sweep in range(N_PASSES):
            for _visit in range(count):
                if fabs(missing) <= 1e-13 * mass:
                    break
                if dual.group[v] == group and takes_part(dual, v, sweep):
                    before = dual.b[v]
                    dual.b[v] = moved_within(before, missing, dual.lower[v], dual.upper[v])
                    missing -= dual.b[v] - before
                v = v + step if v + step < count else v + step - count
