"""Working sets of rows that lie close together.

Under a narrow kernel, nearly every SMO step pairs a row with a near neighbour. So a few hundred
rows around the worst pair take the same steps as a block of thousands would, with passes that stay
in the processor's cache, and their net moves reach the other rows on all threads.
"""

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.string cimport memset

from svmcore._solver.dual cimport Dual, Extremes, row_of, variable_at
from svmcore._solver.selection cimport keep_largest

from svmcore._tuning import kernel as tuning

cdef Py_ssize_t NEIGHBOURHOOD_FREE = tuning.NEIGHBOURHOOD_FREE
cdef double NEIGHBOURHOOD_SHARE = tuning.NEIGHBOURHOOD_SHARE
cdef double NEIGHBOURHOOD_CYCLES = tuning.NEIGHBOURHOOD_CYCLES
cdef double NEIGHBOURHOOD_CONTRAST = tuning.NEIGHBOURHOOD_CONTRAST
cdef double NEIGHBOURHOOD_REACH = tuning.NEIGHBOURHOOD_REACH
cdef double NEIGHBOURHOOD_SQUARES = tuning.NEIGHBOURHOOD_SQUARES
cdef double NEIGHBOURHOOD_SIZE = tuning.NEIGHBOURHOOD_SIZE

cdef enum:
    SAMPLE = 32


cdef inline Py_ssize_t size_among(ActiveSet active) noexcept nogil:
    return <Py_ssize_t> (NEIGHBOURHOOD_SIZE * sqrt(active.count))


@cython.final
cdef class Neighbourhoods:
    def __init__(self, Team team not None):
        self.team, self.room = team, Buffer()

    cdef void reset(self) noexcept nogil:
        self.measured = False

    cdef bint suit(self, Bundle bundle, ActiveSet active, Kernel kernel) except -1 nogil:
        if not (
            kernel.falls_with_distance
            and bundle.n_free >= max(NEIGHBOURHOOD_FREE, NEIGHBOURHOOD_SHARE * size_among(active))
            and kernel.cycles_per_value <= NEIGHBOURHOOD_CYCLES * kernel.itemsize
        ):
            return False
        if not self.measured:
            self.measured, self.is_local = True, self.finds_locality(bundle, active, kernel)
        return self.is_local

    cdef bint finds_locality(self, Bundle bundle, ActiveSet active, Kernel kernel) except -1 nogil:
        """Whether a row in play has neighbours, and is much nearer to them than to the rest."""
        cdef Py_ssize_t[SAMPLE] sample
        cdef double[2 * SAMPLE] weights  # Plain sums give the mean, alternating ones the variance.
        cdef Py_ssize_t i
        cdef double mass = -1, squares = -1  # A row's value with itself does not count.
        self.list_in_play(bundle, active, 0)
        for i in range(SAMPLE):
            sample[i] = self.kernel_rows[i * self.count // SAMPLE]
            weights[i], weights[SAMPLE + i] = 1, 1 - 2 * (i % 2)
        self.sum_terms(kernel, Terms(&sample[0], SAMPLE, &weights[0], 2, SAMPLE))
        for i in range(self.count):
            mass += self.sums[2 * i] / SAMPLE
            squares += self.sums[2 * i + 1] ** 2 / SAMPLE
        return mass <= NEIGHBOURHOOD_REACH * self.count and squares >= max(
            NEIGHBOURHOOD_SQUARES, NEIGHBOURHOOD_CONTRAST * mass ** 2 / self.count
        )

    cdef int sum_terms(self, Kernel kernel, Terms terms) except -1 nogil:
        memset(self.sums, 0, terms.n_lines * self.count * sizeof(double))
        return kernel.add_sums(self.kernel_rows, self.count, terms, self.sums, self.team)

    cdef Py_ssize_t choose(
        self, Bundle bundle, ActiveSet active, Kernel kernel, double least_urge,
        Py_ssize_t capacity, Py_ssize_t* chosen,
    ) except -1 nogil:
        cdef const Dual* dual = bundle.shape
        cdef const Extremes* extremes = &bundle.worst.extremes
        cdef Py_ssize_t i, group = extremes.highest[0] - extremes.lowest[0] < extremes.gap
        cdef Py_ssize_t[2] pair = [extremes.rising[group], extremes.falling[group]]
        cdef Py_ssize_t[2] pair_rows = [
            dual.kernel_rows[row_of(dual, pair[0])], dual.kernel_rows[row_of(dual, pair[1])]
        ]
        cdef double[2] weights = [1, 1]
        cdef Candidate* candidate
        self.list_in_play(bundle, active, least_urge)
        self.sum_terms(kernel, Terms(&pair_rows[0], 2, &weights[0], 1, 0))
        for i in range(self.count):
            candidate = self.candidates + i
            # Where the kernel has died away, the urge decides.
            candidate.key = self.sums[i] + 1e-9 * candidate.key / extremes.gap
            if candidate.item == pair[0] or candidate.item == pair[1]:
                candidate.key = INFINITY
        cdef Py_ssize_t size = keep_largest(
            self.candidates, self.count, min(size_among(active), capacity)
        )
        for i in range(size):
            chosen[i] = self.candidates[i].item
        return size

    cdef int list_in_play(self, Bundle bundle, ActiveSet active, double least_urge) except -1 nogil:
        cdef const Dual* dual = bundle.shape
        cdef Py_ssize_t i, v, count = 0, most = dual.n_rows * dual.copies
        self.candidates = <Candidate*> self.room.reserve(
            most, sizeof(Candidate) + 2 * sizeof(double) + sizeof(Py_ssize_t)
        )
        self.sums = <double*> (self.candidates + most)
        self.kernel_rows = <Py_ssize_t*> (self.sums + 2 * most)
        for i in range(active.count * dual.copies):
            v = variable_at(dual, active.rows, i)
            self.candidates[count] = Candidate(bundle.urges[v], v)
            self.kernel_rows[count] = dual.kernel_rows[row_of(dual, v)]
            count += self.candidates[count].key >= least_urge
        self.count = count
        return 0
