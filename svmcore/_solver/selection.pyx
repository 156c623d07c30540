"""Finds the variables that violate the optimality conditions most."""

from libc.math cimport INFINITY, NAN, fabs, isfinite
from libc.stdint cimport uint64_t

from svmcore._solver.dual cimport MAX_GROUPS, gradient, may_fall, may_rise, unless, urge


cdef Extremes find_extremes(
    const Dual* dual, const Py_ssize_t* rows, Py_ssize_t count
) noexcept nogil:
    cdef Extremes found
    cdef double[MAX_GROUPS] free_total
    cdef Py_ssize_t[MAX_GROUPS] n_free
    cdef Py_ssize_t i, row, v, group
    cdef double g, total = 0
    cdef bint rises, falls
    for group in range(MAX_GROUPS):
        found.rising[group] = found.falling[group] = -1
        found.highest[group], found.lowest[group] = -INFINITY, INFINITY
        free_total[group], n_free[group] = 0, 0
    for i in range(count):
        row = i if rows == NULL else rows[i]
        total += dual.scores[row]
        for v in range(row * dual.copies, (row + 1) * dual.copies):
            g, group = gradient(dual, v), dual.group[v]
            rises, falls = may_rise(dual, v), may_fall(dual, v)
            if g - unless(rises) > found.highest[group]:
                found.highest[group], found.rising[group] = g, v
            if g + unless(falls) < found.lowest[group]:
                found.lowest[group], found.falling[group] = g, v
            if rises & falls:
                free_total[group] += g
                n_free[group] += 1

    found.gap, found.n_free = 0, 0
    for group in range(dual.n_groups):
        found.gap = max(found.gap, found.highest[group] - found.lowest[group])
        found.n_free += n_free[group]
        if n_free[group]:
            found.offset[group] = free_total[group] / n_free[group]
        else:
            found.offset[group] = middle(found.highest[group], found.lowest[group])
    if not isfinite(total):
        found.gap = NAN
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
    """A fixed, evenly spread number in [0, 1), so that ties do not favour the top of a file."""
    return <long long> ((<uint64_t> variable * 0x9E3779B97F4A7C15ULL) >> 11) * 2.0 ** -53


cdef Py_ssize_t select_violators(
    const Dual* dual, const Extremes* extremes, const Py_ssize_t* rows, Py_ssize_t count,
    const int* taken, double least_urge, Py_ssize_t each, Candidate* spare, Py_ssize_t* chosen,
) noexcept nogil:
    # A pile for each group and direction. When full it is cut to its better half, and the worst
    # key kept turns most later candidates away at a glance.
    cdef Py_ssize_t[2 * MAX_GROUPS] sizes
    cdef double[2 * MAX_GROUPS] floors
    cdef Py_ssize_t i, row, v, pile, n_chosen = 0
    cdef Candidate* candidates
    cdef double key
    cdef bint falls
    for pile in range(2 * MAX_GROUPS):
        sizes[pile], floors[pile] = 0, max(least_urge, -1e300)
    for i in range(count):
        row = i if rows == NULL else rows[i]
        for v in range(row * dual.copies, (row + 1) * dual.copies):
            key = urge(dual, extremes, v)
            key += 1e-9 * scatter(v) * (fabs(key) + extremes.gap)
            falls = (gradient(dual, v) < extremes.offset[dual.group[v]]) & may_fall(dual, v)
            if key < 0:
                falls = not may_rise(dual, v)
            pile = 2 * dual.group[v] + falls
            if not key >= floors[pile] or taken[v] >= 0:
                continue
            candidates = spare + 2 * each * pile
            candidates[sizes[pile]] = Candidate(key, v)
            sizes[pile] += 1
            if sizes[pile] == 2 * each:
                sizes[pile] = keep_largest(candidates, 2 * each, each)
                floors[pile] = candidates[each - 1].key
    for pile in range(2 * dual.n_groups):
        candidates = spare + 2 * each * pile
        for i in range(keep_largest(candidates, sizes[pile], each)):
            chosen[n_chosen] = candidates[i].item
            n_chosen += 1
    return n_chosen
