"""How far the problems being solved are from their optima, and which variables are to blame."""

cimport cython
from libc.math cimport INFINITY, isnan

from svmcore._runtime.backend cimport routines
from svmcore._solver.dual cimport coefficient_norm, scatter, variable_at


cdef enum:
    EXCESS_SAMPLE = 96
    SPARE = 8  # the widest vector
    STRETCH = 256  # variables whose urges are found at a time, in loops that vectorise


cdef inline double spread(const Member* member) noexcept nogil:
    return (member.extremes.offset[1] - member.extremes.offset[0]) / 2


cdef double target_of(const Member* member) noexcept nogil:
    if member.least_spread <= 0:
        return member.tolerance
    if spread(member) < member.least_spread:  # Solve only far enough to be sure that it is.
        return member.least_spread * min(1, member.tolerance * 100)
    return member.tolerance * spread(member)


cdef inline void raise_to(
    double* best, const double* line, double offset, double scale, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        best[i] = max(best[i], scale * (line[i] - offset))


@cython.final
cdef class Bundle:
    def __init__(self, Py_ssize_t max_variables):
        self.arena, self.room, self.shape = Arena(), Buffer(), &self.members[0].dual
        self.routines = <const ExtremesRoutines*> routines("svmcore._solver.extremes_simd", 8)
        self.urges = <double*> self.arena.take(max_variables, sizeof(double))
        self.piles = <int8_t*> self.arena.take(max_variables, sizeof(int8_t))

    cdef int measure(self, const Py_ssize_t* rows, Py_ssize_t count) except -1 nogil:
        cdef Member* member
        cdef int k
        self.n_free, self.n_measured = 0, count * self.shape.copies
        cdef Py_ssize_t each = self.shape.n_groups * self.n_measured
        self.rises = <double*> self.room.reserve(2 * (self.size * each + SPARE), sizeof(double))
        self.falls = self.rises + self.size * each + SPARE
        for k in range(self.size):
            member = &self.members[k]
            member.extremes = self.routines.find(
                &member.dual, rows, self.n_measured, self.rises + k * each, self.falls + k * each
            )
            member.target = target_of(member)
            self.n_free = max(self.n_free, member.extremes.n_free)
            if k == 0 or isnan(member.extremes.gap) or (
                member.extremes.gap / member.target > self.gap / self.target
            ):
                self.worst, self.gap, self.target = member, member.extremes.gap, member.target
        return 0

    cdef void find_urges(self, const Py_ssize_t* rows) noexcept nogil:
        cdef double[STRETCH] rise, fall
        cdef Dual shape = self.shape[0]
        cdef double* urges = self.urges
        cdef int8_t* piles = self.piles
        cdef Py_ssize_t i, k, v, group, line, count, first = 0
        cdef double offset, scale
        while first < self.n_measured:
            count = min(STRETCH, self.n_measured - first)
            for group in range(shape.n_groups):
                for i in range(count):
                    rise[i] = fall[i] = -INFINITY
                for k in range(self.size):
                    offset = self.members[k].extremes.offset[group]
                    scale = self.target / self.members[k].target
                    line = (k * shape.n_groups + group) * self.n_measured + first
                    raise_to(rise, self.rises + line, offset, scale, count)
                    raise_to(fall, self.falls + line, offset, -scale, count)
                for i in range(count):
                    v = variable_at(&shape, rows, first + i)
                    if group == 0 or max(rise[i], fall[i]) > urges[v]:
                        urges[v], piles[v] = max(rise[i], fall[i]), 2 * group + (fall[i] > rise[i])
            first += count

    cdef double excess(self, double least_urge) noexcept nogil:
        cdef Py_ssize_t i, k, group, at, before, in_any = 1, in_each = self.size
        cdef double offset, urge
        for i in range(EXCESS_SAMPLE):
            before = in_each
            for k in range(self.size):
                for group in range(self.shape.n_groups):
                    at = (k * self.shape.n_groups + group) * self.n_measured
                    at += <Py_ssize_t> (scatter(i) * self.n_measured)
                    offset = self.members[k].extremes.offset[group]
                    urge = max(self.rises[at] - offset, offset - self.falls[at])
                    in_each += urge * self.target >= least_urge * self.members[k].target
            in_any += in_each > before
        return self.size * in_any / <double> in_each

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
