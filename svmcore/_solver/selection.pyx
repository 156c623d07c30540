"""Finds the variables that violate the optimality conditions most."""

from libc.math cimport INFINITY, NAN, isfinite
from libc.stdint cimport uint64_t

from svmcore._solver.dual cimport MAX_GROUPS, gradient, may_fall, may_rise, unless, variable_at

from svmcore import _tuning as tuning

cdef double URGE_CEILING = tuning.URGE_CEILING
cdef double URGE_NOISE = tuning.URGE_NOISE


cdef Extremes find_extremes(
    const Dual* problem, const Py_ssize_t* rows, Py_ssize_t count
) noexcept nogil:
    cdef Dual dual = problem[0]  # A copy that the compiler can keep in registers.
    cdef Extremes found
    cdef Py_ssize_t i, v, group, rising, falling, n_free
    cdef double g, highest, lowest, free_total
    cdef bint rises, falls
    found.gap, found.n_free = 0, 0
    for group in range(dual.n_groups):
        highest, lowest, rising, falling, free_total, n_free = -INFINITY, INFINITY, -1, -1, 0, 0
        for i in range(count * dual.copies):
            v = variable_at(&dual, rows, i)
            g = gradient(&dual, v)
            rises = may_rise(&dual, v) & (dual.group[v] == group)
            falls = may_fall(&dual, v) & (dual.group[v] == group)
            if g - unless(rises) > highest:
                highest, rising = g, v
            if g + unless(falls) < lowest:
                lowest, falling = g, v
            free_total += g * (rises & falls)  # Also NaN if any gradient is not finite.
            n_free += rises & falls
        found.highest[group], found.rising[group] = highest, rising
        found.lowest[group], found.falling[group] = lowest, falling
        found.offset[group] = free_total / n_free if n_free else middle(highest, lowest)
        found.gap = max(found.gap, highest - lowest) if isfinite(free_total) else NAN
        found.n_free += n_free
    return found


cdef inline double middle(double a, double b) noexcept nogil:
    """Halfway between those of the two that are finite."""
    if isfinite(a):
        return (a + b) / 2 if isfinite(b) else a
    return b if isfinite(b) else 0


cdef Py_ssize_t keep_largest(
    Candidate* candidates, Py_ssize_t count, Py_ssize_t wanted
) noexcept nogil:
    cdef Py_ssize_t i, j, low = 0, high = count - 1
    cdef double pivot
    if wanted >= count:
        return count
    while low < high:  # Quickselect, which leaves the least of those kept at `wanted - 1`.
        pivot, i, j = candidates[low + (high - low) // 2].key, low, high
        while i <= j:
            while candidates[i].key > pivot:
                i += 1
            while candidates[j].key < pivot:
                j -= 1
            if i <= j:
                candidates[i], candidates[j] = candidates[j], candidates[i]
                i += 1
                j -= 1
        if wanted - 1 <= j:
            high = j
        elif wanted - 1 >= i:
            low = i
        else:
            break
    return wanted


cdef inline double scatter(Py_ssize_t variable) noexcept nogil:
    """A fixed, evenly spread number in [0, 1), to shuffle by."""
    return <long long> ((<uint64_t> variable * 0x9E3779B97F4A7C15ULL) >> 11) * 2.0 ** -53


cdef Py_ssize_t select_violators(
    const Dual* problem, const Extremes* extremes, const Py_ssize_t* rows, Py_ssize_t count,
    const int* taken, double least_urge, Py_ssize_t each, bint varied, Candidate* spare,
    Py_ssize_t* chosen,
) noexcept nogil:
    # A pile for each group and direction. When full it is cut to its better half, and the worst
    # key kept turns later candidates away.
    cdef Dual dual = problem[0]
    cdef Py_ssize_t[2 * MAX_GROUPS] sizes
    cdef double[2 * MAX_GROUPS] floors
    cdef Py_ssize_t i, v, pile, size, n_chosen = 0, salt = extremes.rising[0]
    cdef double ceiling = URGE_CEILING * extremes.gap if varied else INFINITY
    cdef double noise = URGE_NOISE if varied else 0
    cdef double rise, fall, excess, key
    cdef Candidate* candidates
    for pile in range(2 * MAX_GROUPS):
        sizes[pile], floors[pile] = 0, -INFINITY
    for i in range(count * dual.copies):
        v = variable_at(&dual, rows, i)
        excess = gradient(&dual, v) - extremes.offset[dual.group[v]]
        rise, fall = excess - unless(may_rise(&dual, v)), -excess - unless(may_fall(&dual, v))
        pile = 2 * dual.group[v] + (fall > rise)
        key = min(max(rise, fall), ceiling) * (1 + noise * scatter(v + salt))
        candidates, size = spare + 2 * each * pile, sizes[pile]
        candidates[size] = Candidate(key, v)
        size += (key > floors[pile]) & (max(rise, fall) >= least_urge) & (taken[v] < 0)
        if size == 2 * each:
            size = keep_largest(candidates, size, each)
            floors[pile] = candidates[each - 1].key
        sizes[pile] = size
    for pile in range(2 * dual.n_groups):
        candidates = spare + 2 * each * pile
        for i in range(keep_largest(candidates, sizes[pile], each)):
            chosen[n_chosen] = candidates[i].item
            n_chosen += 1
    return n_chosen
