"""How far the problems being solved are from their optima, and which variables are to blame."""

cimport cython
from libc.math cimport INFINITY, NAN, isfinite, isnan

from svmcore._solver.dual cimport (
    coefficient_norm, gradient, may_fall, may_rise, unless, variable_at,
)


cdef inline double middle(double a, double b) noexcept nogil:
    """Halfway between those of the two that are finite."""
    if isfinite(a):
        return (a + b) / 2 if isfinite(b) else a
    return b if isfinite(b) else 0


cdef Extremes find_extremes(Dual dual, const Py_ssize_t* rows, Py_ssize_t count) noexcept nogil:
    # `dual` is a copy, which the compiler can keep in registers.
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


cdef inline double spread(const Member* member) noexcept nogil:
    return (member.extremes.offset[1] - member.extremes.offset[0]) / 2


cdef double target_of(const Member* member) noexcept nogil:
    if member.least_spread <= 0:
        return member.tolerance
    if spread(member) < member.least_spread:  # Solve only far enough to be sure that it is.
        return member.least_spread * min(1, member.tolerance * 100)
    return member.tolerance * spread(member)


cdef inline void note_urges(
    Member member, double scale, bint first, const Py_ssize_t* rows, Py_ssize_t count,
    double* urges, int8_t* piles,
) noexcept nogil:
    cdef const Dual* dual = &member.dual
    cdef Py_ssize_t i, v
    cdef double excess, rise, fall, so_far
    cdef int8_t pile
    for i in range(count * dual.copies):
        v = variable_at(dual, rows, i)
        excess = scale * (gradient(dual, v) - member.extremes.offset[dual.group[v]])
        rise, fall = excess - unless(may_rise(dual, v)), -excess - unless(may_fall(dual, v))
        pile = 2 * dual.group[v] + (fall > rise)
        if first:
            urges[v], piles[v] = max(rise, fall), pile
        else:
            so_far = urges[v]
            urges[v] = max(so_far, max(rise, fall))
            piles[v] += (pile - piles[v]) * (urges[v] > so_far)


@cython.final
cdef class Bundle:
    def __init__(self, Py_ssize_t max_variables):
        self.arena, self.shape = Arena(), &self.members[0].dual
        self.urges = <double*> self.arena.take(max_variables, sizeof(double))
        self.piles = <int8_t*> self.arena.take(max_variables, sizeof(int8_t))

    cdef void measure(self, const Py_ssize_t* rows, Py_ssize_t count) noexcept nogil:
        cdef Member* member
        cdef int k
        self.n_free = 0
        for k in range(self.size):
            member = &self.members[k]
            member.extremes = find_extremes(member.dual, rows, count)
            member.target = target_of(member)
            self.n_free = max(self.n_free, member.extremes.n_free)
            if k == 0 or isnan(member.extremes.gap) or (
                member.extremes.gap / member.target > self.gap / self.target
            ):
                self.worst, self.gap, self.target = member, member.extremes.gap, member.target

    cdef void find_urges(self, const Py_ssize_t* rows, Py_ssize_t count) noexcept nogil:
        cdef int k
        cdef double scale
        for k in range(self.size):
            scale = 1 if self.worst == &self.members[k] else self.target / self.members[k].target
            note_urges(self.members[k], scale, k == 0, rows, count, self.urges, self.piles)

    cdef double largest_norm(self) noexcept nogil:
        cdef double norm = 0
        cdef int k
        for k in range(self.size):
            norm = max(norm, coefficient_norm(&self.members[k].dual))
        return norm

    cdef bint has_collapsed(self) noexcept nogil:
        cdef int k
        for k in range(self.size):
            if self.members[k].least_spread > 0 and (
                spread(&self.members[k]) < self.members[k].least_spread
            ):
                return True
        return False
