"""Finds a problem's extreme gradients, for each vector back end."""

from libc.math cimport INFINITY, NAN, isfinite

from svmcore._runtime.simd cimport (
    LANES, exported, if_greater, lane_max, lane_numbers, lane_sum, load, real, splat, store,
    to_reals, vreal,
)
from svmcore._solver.dual cimport Dual, Extremes, ExtremesRoutines, gradient, variable_at
from svmcore._solver.leaders cimport Leader, best_position, enter


cdef struct Lanes:
    real[LANES] gradient, b, lower, upper


cdef inline Py_ssize_t winner(
    const Leader* leader, const Dual* dual, const Py_ssize_t* rows
) noexcept nogil:
    cdef Py_ssize_t position = best_position(leader)
    return -1 if position < 0 else variable_at(dual, rows, position)


cdef inline double middle(double a, double b) noexcept nogil:
    """Halfway between those of the two that are finite."""
    if isfinite(a):
        return (a + b) / 2 if isfinite(b) else a
    return b if isfinite(b) else 0


cdef inline Lanes gather(
    const Dual* dual, const Py_ssize_t* rows, Py_ssize_t first, Py_ssize_t count, int group
) noexcept nogil:
    """Variables of the other group, and lanes past `count`, seem unable to move."""
    cdef Lanes lanes
    cdef Py_ssize_t i, v
    for i in range(LANES):
        v = variable_at(dual, rows, first + min(i, count - 1))
        lanes.gradient[i] = gradient(dual, v)
        lanes.lower[i], lanes.upper[i] = dual.lower[v], dual.upper[v]
        lanes.b[i] = dual.b[v]
        if i >= count or (dual.n_groups > 1 and dual.group[v] != group):
            lanes.b[i] = NAN
    return lanes


cdef void scan_group(
    Dual dual, const Py_ssize_t* rows, Py_ssize_t count, int group, double* rises, double* falls,
    Extremes* found,
) noexcept nogil:
    # `dual` is a copy, which the compiler can keep in registers.
    cdef Leader rising = Leader(splat(-INFINITY), splat(-1)), falling = rising
    cdef vreal g, b, rise, fall, is_free, positions, free_total = splat(0), n_free = splat(0)
    cdef Lanes lanes
    cdef Py_ssize_t first = 0
    positions = to_reals(lane_numbers())
    while first < count:
        lanes = gather(&dual, rows, first, min(LANES, count - first), group)
        g, b = load(lanes.gradient), load(lanes.b)
        rise = if_greater(load(lanes.upper), b, g, splat(-INFINITY))
        fall = if_greater(b, load(lanes.lower), g, splat(INFINITY))
        store(<real*> rises + first, rise)
        store(<real*> falls + first, fall)
        enter(&rising, rise, positions)
        enter(&falling, -fall, positions)
        is_free = if_greater(fall, rise, splat(0), splat(1))
        free_total += g * is_free  # Also NaN if any gradient is not finite.
        n_free += is_free
        positions += splat(LANES)
        first += LANES

    cdef double highest = lane_max(rising.key), lowest = -lane_max(falling.key)
    cdef double total = lane_sum(free_total), n = lane_sum(n_free)
    found.highest[group], found.rising[group] = highest, winner(&rising, &dual, rows)
    found.lowest[group], found.falling[group] = lowest, winner(&falling, &dual, rows)
    found.offset[group] = total / n if n else middle(highest, lowest)
    found.gap = max(found.gap, highest - lowest) if isfinite(total) else NAN
    found.n_free += <Py_ssize_t> n


cdef Extremes find_extremes(
    const Dual* dual, const Py_ssize_t* rows, Py_ssize_t count, double* rises, double* falls
) noexcept nogil:
    cdef Extremes found
    cdef int group
    found.gap, found.n_free = 0, 0
    for group in range(dual.n_groups):
        scan_group(
            dual[0], rows, count, group, rises + group * count, falls + group * count, &found
        )
    return found


cdef ExtremesRoutines table = ExtremesRoutines(find=find_extremes)
routines = exported(&table)
