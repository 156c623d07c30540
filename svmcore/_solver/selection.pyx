"""Finds the variables that violate the optimality conditions most."""

from libc.math cimport INFINITY
from libc.stdint cimport int8_t

from svmcore._solver.dual cimport MAX_GROUPS, Dual, scatter, variable_at

from svmcore._tuning import kernel as tuning

cdef double URGE_CEILING = tuning.URGE_CEILING
cdef double URGE_NOISE = tuning.URGE_NOISE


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


cdef Py_ssize_t select_violators(
    Bundle bundle, const Py_ssize_t* rows, Py_ssize_t count, const int* taken, double least_urge,
    Py_ssize_t each, bint varied, Candidate* spare, Py_ssize_t* chosen,
) noexcept nogil:
    # A pile for each group and direction. When full it is cut to its better half, and the worst
    # key kept turns later candidates away.
    cdef Dual dual = bundle.shape[0]
    cdef const double* urges = bundle.urges
    cdef const int8_t* piles = bundle.piles
    cdef Py_ssize_t[2 * MAX_GROUPS] sizes
    cdef double[2 * MAX_GROUPS] floors
    cdef Py_ssize_t i, v, pile, size, n_chosen = 0, salt = bundle.worst.extremes.rising[0]
    cdef double ceiling = URGE_CEILING * bundle.gap if varied else INFINITY
    cdef double noise = URGE_NOISE if varied else 0
    cdef double key
    cdef Candidate* candidates
    for pile in range(2 * MAX_GROUPS):
        sizes[pile], floors[pile] = 0, -INFINITY
    for i in range(count * dual.copies):
        v = variable_at(&dual, rows, i)
        key, pile = min(urges[v], ceiling) * (1 + noise * scatter(v + salt)), piles[v]
        candidates, size = spare + 2 * each * pile, sizes[pile]
        candidates[size] = Candidate(key, v)
        size += (key > floors[pile]) & (urges[v] >= least_urge) & (taken[v] < 0)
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
