"""Decides how many variables a round works on, who enters and who leaves."""

cimport cython
from libc.math cimport INFINITY, sqrt

from svmcore._solver.dual cimport MAX_GROUPS, Dual, Extremes, row_of
from svmcore._solver.selection cimport keep_largest, select_violators

from svmcore._tuning import kernel as tuning

cdef double FEWEST_NEWCOMERS = tuning.FEWEST_NEWCOMERS
cdef double NEWCOMER_BALANCE = tuning.NEWCOMER_BALANCE
cdef Py_ssize_t TRIAL_ROUNDS = tuning.TRIAL_ROUNDS
cdef Py_ssize_t UNTRIED_ROWS = tuning.UNTRIED_ROWS
cdef double VIOLATING_SHARE = tuning.VIOLATING_SHARE
cdef double ROWS_PER_CYCLE = tuning.ROWS_PER_CYCLE
cdef double STORED_VALUE_CYCLES = tuning.STORED_VALUE_CYCLES
cdef double SCAN_CYCLES = tuning.SCAN_CYCLES
cdef double BLOCK_CYCLES = tuning.BLOCK_CYCLES
cdef double DEAR_CYCLES = tuning.DEAR_CYCLES
cdef double IDLE_SHARE = tuning.IDLE_SHARE
cdef double RENEWED_SHARE = tuning.RENEWED_SHARE
cdef double CROWDED_URGE = tuning.CROWDED_URGE
cdef double CROWDED_TOL = tuning.CROWDED_TOL


cdef inline bint is_worth_holding(Py_ssize_t n_rows, KernelCache cache) noexcept nogil:
    return n_rows <= ROWS_PER_CYCLE * (cache.kernel.cycles_per_value - STORED_VALUE_CYCLES)


@cython.final
cdef class WorkingSet:
    def __init__(self, KernelCache cache not None):
        self.cache, self.neighbourhoods, self.arena = cache, Neighbourhoods(cache.team), Arena()
        cdef Py_ssize_t room = cache.most_slots + 4 * MAX_GROUPS
        self.newcomers = <Py_ssize_t*> self.arena.take(room, sizeof(Py_ssize_t))
        self.candidates = <Candidate*> self.arena.take(2 * room, sizeof(Candidate))
        self.arrivals = <double*> self.arena.take(cache.max_variables, sizeof(double))

    cdef void reset(self) noexcept nogil:
        self.is_neighbourhood = False
        self.neighbourhoods.reset()

    cdef int renew(
        self, Bundle bundle, ActiveSet active, double least_urge, Py_ssize_t round_number
    ) except -1 nogil:
        cdef const Dual* dual = bundle.shape
        cdef Py_ssize_t i, v, count = 0
        self.is_neighbourhood = self.neighbourhoods.suit(bundle, active, self.cache.kernel)
        if self.is_neighbourhood:
            self.cache.reset(self.cache.kernel)
            count = self.neighbourhoods.choose(
                bundle, active, self.cache.kernel, IDLE_SHARE * least_urge, self.cache.capacity,
                self.newcomers,
            )
        elif dual.is_one_block:
            for v in range(self.cache.size, dual.n_rows * dual.copies):
                self.newcomers[count] = v
                count += 1
        else:
            if round_number >= TRIAL_ROUNDS or active.count <= UNTRIED_ROWS:
                count = self.list_all_if_most_will_enter(bundle, active, least_urge)
            if count == 0:
                count = self.choose_newcomers(bundle, active, least_urge)
                self.make_room(bundle, least_urge, count)
        for i in range(count):
            self.arrivals[self.newcomers[i]] = round_number
        return self.admit(dual, count)

    cdef int admit(self, const Dual* dual, Py_ssize_t count) except -1 nogil:
        """A row's second variable comes last, and copies the values of its first."""
        cdef Py_ssize_t i, v, n_twins = 0
        for i in range(count):
            v = self.newcomers[i]
            if dual.copies == 2 and self.cache.slots[v ^ 1] >= 0:
                self.newcomers[n_twins] = v
                n_twins += 1
            else:
                self.cache.admit(v, dual.kernel_rows[row_of(dual, v)])
        self.cache.fill()
        for i in range(n_twins):
            self.cache.admit(self.newcomers[i], dual.kernel_rows[row_of(dual, self.newcomers[i])])
        return self.cache.fill_from_twins() if n_twins else 0

    cdef Py_ssize_t list_all_if_most_will_enter(
        self, Bundle bundle, ActiveSet active, double least_urge
    ) noexcept nogil:
        """Carrying moves to them first would compute their values twice."""
        cdef const int* slots = self.cache.slots
        cdef Py_ssize_t i, v, count = 0, n_outside = 0, n_violating = 0
        cdef Py_ssize_t copies = bundle.shape.copies, room = self.cache.capacity - self.cache.size
        if not is_worth_holding(active.count, self.cache):
            return 0
        if active.count * copies > self.cache.capacity:
            least_urge, room = 0, room - 2 * MAX_GROUPS  # spare for the extremes
        for i in range(active.count):
            v = active.rows[i] * copies
            if max(slots[v], slots[v + copies - 1]) < 0:
                v += bundle.urges[v + copies - 1] > bundle.urges[v]
                self.newcomers[count] = v
                count += (bundle.urges[v] >= least_urge) & (count < room)
                n_violating += bundle.urges[v] >= 0
                n_outside += 1
        if min(n_violating, room) <= VIOLATING_SHARE * n_outside:
            return 0
        return self.add_extremes(bundle, count)

    cdef Py_ssize_t choose_newcomers(
        self, Bundle bundle, ActiveSet active, double least_urge
    ) noexcept nogil:
        cdef const Dual* dual = bundle.shape
        # A round scans the active rows and moves the free variables against them whatever else it
        # does. The newcomers' block should cost a fixed share of that.
        cdef double entry_cycles = self.cache.kernel.cycles_per_value / 2 + BLOCK_CYCLES
        cdef double round_cycles = active.count * (
            SCAN_CYCLES + self.cache.kernel.cycles_per_sum(max(bundle.n_free, 16))
        )
        cdef double wanted = max(
            FEWEST_NEWCOMERS, NEWCOMER_BALANCE * sqrt(round_cycles / entry_cycles)
        )
        cdef Py_ssize_t capacity = self.cache.capacity, n_piles = 2 * dual.n_groups
        cdef Py_ssize_t room = capacity - bundle.n_free - 2 * n_piles  # spare for the extremes
        if self.cache.kernel.cycles_per_value > DEAR_CYCLES:
            least_urge = 0  # Most of the others would leave again without having moved.
        if wanted > room and capacity < dual.n_rows * dual.copies:
            wanted = min(wanted, max(room, RENEWED_SHARE * capacity))
            least_urge = max(CROWDED_URGE * bundle.gap, CROWDED_TOL * bundle.target)

        cdef Py_ssize_t count = select_violators(
            bundle, active.rows, active.count, self.cache.slots, least_urge,
            <Py_ssize_t> min(wanted, capacity) // n_piles, True, self.candidates, self.newcomers,
        )
        return self.add_extremes(bundle, count)

    cdef Py_ssize_t add_extremes(self, Bundle bundle, Py_ssize_t count) noexcept nogil:
        cdef const Extremes* extremes = &bundle.worst.extremes
        cdef int group
        for group in range(bundle.shape.n_groups):
            count = with_variable(self.newcomers, count, extremes.rising[group], self.cache.slots)
            count = with_variable(self.newcomers, count, extremes.falling[group], self.cache.slots)
        return count

    cdef int make_room(self, Bundle bundle, double least_urge, Py_ssize_t n_new) except -1 nogil:
        """Keep those still in play, latest first, and then if values are dear the least idle."""
        cdef Py_ssize_t slot, v, group, n_kept = 0, size = self.cache.size
        cdef bint dear = self.cache.kernel.cycles_per_value > DEAR_CYCLES or (
            is_worth_holding(bundle.shape.n_rows, self.cache)
        )
        cdef const Extremes* extremes = &bundle.worst.extremes
        cdef double key
        for slot in range(size):
            v = self.cache.variables[slot]
            key, group = bundle.urges[v], bundle.worst.dual.group[v]
            if v == extremes.rising[group] or v == extremes.falling[group]:
                key = INFINITY
            elif key >= 0:
                key = self.arrivals[v]
            n_kept += dear or key >= IDLE_SHARE * least_urge
            self.candidates[slot] = Candidate(key, slot)
        n_kept = keep_largest(self.candidates, size, min(n_kept, self.cache.capacity - n_new))
        for slot in range(n_kept, size):
            self.cache.dismiss(self.candidates[slot].item)
        return self.cache.evict()


cdef Py_ssize_t with_variable(
    Py_ssize_t* variables, Py_ssize_t count, Py_ssize_t variable, const int* slots
) noexcept nogil:
    cdef Py_ssize_t i
    if variable < 0 or slots[variable] >= 0:
        return count
    for i in range(count):
        if variables[i] == variable:
            return count
    variables[count] = variable
    return count + 1
