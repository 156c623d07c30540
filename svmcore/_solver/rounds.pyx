"""The solver's outer loop: shrink, choose a working set, solve it, and update the other rows."""

cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs, isinf, isnan, sqrt
from libc.string cimport memset

from svmcore._solver.bundle cimport MAX_MEMBERS
from svmcore._solver.dual cimport Dual, row_of

from svmcore import _tuning as tuning

cdef double ROUND_REDUCTION = tuning.ROUND_REDUCTION
cdef double NEIGHBOURHOOD_REDUCTION = tuning.NEIGHBOURHOOD_REDUCTION
cdef double APART = tuning.APART
cdef double REFRESH_GAP = tuning.REFRESH_GAP
cdef double NEIGHBOURHOOD_FINAL = tuning.NEIGHBOURHOOD_FINAL
cdef double WHOLE_REDUCTION = tuning.WHOLE_REDUCTION
cdef Py_ssize_t WHOLE_PROBLEM = tuning.WHOLE_PROBLEM
cdef double FINAL_REDUCTION = tuning.FINAL_REDUCTION
cdef double SHRINK_DISTANCE = tuning.SHRINK_DISTANCE
cdef Py_ssize_t IDLE_ROUNDS = tuning.IDLE_ROUNDS
cdef Py_ssize_t FAILED_CHECKS = tuning.FAILED_CHECKS
cdef double UNBOUNDED_SCORE = tuning.UNBOUNDED_SCORE
cdef double SPARE_SHARE = tuning.SPARE_SHARE
cdef double SPARE_CYCLES = tuning.SPARE_CYCLES
cdef double SCAN_CYCLES = tuning.SCAN_CYCLES


@cython.final
cdef class Solver:
    """With `same_rows`, all its problems must have the same rows, and the cache carries over."""

    def __init__(
        self, Kernel kernel not None, Py_ssize_t max_variables, int max_members,
        Py_ssize_t cache_bytes, Team team not None, bint same_rows,
    ):
        if not 1 <= max_members <= (MAX_MEMBERS if kernel.sums_many else 1):
            raise ValueError(f"this kernel cannot serve a bundle of {max_members}")
        self.first_kernel, self.team, self.same_rows, self.arena = kernel, team, same_rows, Arena()
        self.bundle = Bundle(max_variables)
        self.cache = KernelCache(max_variables, cache_bytes, team)
        self.working_set = WorkingSet(self.cache)
        self.subproblems = Subproblems(self.bundle, self.cache, max_members)
        self.active = ActiveSet(max_variables)
        self.update = ScoreUpdate(self.bundle, max_variables, max_members, team)
        self.verifier = Verifier(kernel, self.active, self.update, max_variables, max_members)
        self.outsiders = <Py_ssize_t*> self.arena.take(max_variables + 1, sizeof(Py_ssize_t))

    cdef int use(self, Kernel kernel) except -1 nogil:
        cdef const Dual* shape = self.bundle.shape
        cdef int k
        if kernel is not self.kernel or not self.same_rows:
            self.cache.reset(kernel)
        if kernel is not self.kernel:
            with gil:
                self.kernel = kernel
        for k in range(self.bundle.size):
            self.bundle.members[k].dual.is_one_block = (
                shape.n_rows * shape.copies <= min(WHOLE_PROBLEM, self.cache.capacity)
            )
        self.active.reset(shape.n_rows)
        self.better_apart = False
        self.progress = Progress(INFINITY, INFINITY, 0, 0, 0, 0)
        self.working_set.neighbourhoods.reset()
        self.verifier.reset()
        self.subproblems.reset()
        return 0

    cdef Status solve(self, Goal goal) except RAISED nogil:
        cdef Status status = RUNNING
        self.goal, self.n_rounds = goal, 0
        self.travel = self.largest_b = 0
        self.use(self.first_kernel)
        while status == RUNNING:
            self.bundle.measure(self.active.rows, self.active.count)
            if self.catch_up():
                continue
            if self.bundle.gap <= self.bundle.target:
                status = self.check()
            if status == RUNNING:
                status = self.obstacle()
            if status == RUNNING and self.better_apart and self.bundle.gap > 3 * self.bundle.target:
                status = self.go_apart()
            elif status == RUNNING:
                self.run_round()
            if status in (STALLED, OVERFLOWED) and self.kernel.exact is not None:
                self.start_over_exactly()
                status = RUNNING

        while self.active.n_batches:
            self.active.restore(self.bundle, self.kernel, self.update)
        if status in (OUT_OF_STEPS, OUT_OF_TIME, STALLED):
            self.bundle.measure(self.active.rows, self.active.count)
            if self.check() == CONVERGED:
                status = CONVERGED
        self.show_gap()
        return status

    cdef void show_gap(self) noexcept nogil:
        self.team.monitor.gap = self.bundle.gap * self.bundle.worst.tolerance / self.bundle.target

    cdef bint catch_up(self) except -1 nogil:
        """Bring stale or rough scores up to date, if it is time to. Whether any were."""
        cdef double cycles_per_row = SCAN_CYCLES + self.kernel.cycles_per_sum(self.bundle.n_free)
        if self.goal.checked and self.kernel.itemsize == 4 and self.verifier.is_due():
            self.verifier.refresh()
            return True
        if self.active.n_batches and (
            self.bundle.gap <= self.bundle.target or self.active.is_overdue(cycles_per_row)
        ):
            self.active.restore(self.bundle, self.kernel, self.update)
            self.better_apart = False
            return True
        return False

    cdef Status check(self) except RAISED nogil:
        """Measure the true gap over all rows, and judge it."""
        cdef double norm = self.bundle.largest_norm()
        cdef double drift = DBL_EPSILON * self.first_kernel.largest_value * (
            self.travel + norm * sqrt(self.bundle.shape.n_rows)
        )
        if self.goal.checked and (self.kernel.itemsize == 4 or drift > 1e-4 * self.bundle.target):
            self.verifier.verify()
            if self.goal.scores_held_out:
                self.verifier.sharpen_held_out()
            elif self.bundle.size == 1:
                self.verifier.sharpen_objective(SPARE_SHARE * self.active.cycles + SPARE_CYCLES)

        cdef double gap = self.bundle.gap
        if gap <= self.bundle.target:
            # A gap below the rounding of the scores themselves would be luck.
            if DBL_EPSILON * self.first_kernel.typical_value * norm > self.bundle.target:
                return STALLED
            return COLLAPSED if self.bundle.has_collapsed() else CONVERGED
        self.progress.failed_checks += gap > self.progress.best_verified_gap / 2
        self.progress.best_verified_gap = min(self.progress.best_verified_gap, gap)
        return STALLED if self.progress.failed_checks >= FAILED_CHECKS else RUNNING

    cdef Status obstacle(self) noexcept nogil:
        """Why no further round should run, if there is a reason."""
        cdef Progress* progress = &self.progress
        cdef double gap = self.bundle.gap, typical_value = self.first_kernel.typical_value
        if self.largest_b * typical_value > UNBOUNDED_SCORE:
            return UNBOUNDED
        if isnan(gap):
            return OVERFLOWED
        if self.bundle.worst.n_steps >= self.goal.max_steps:
            return OUT_OF_STEPS
        if self.n_rounds and self.team.monitor.out_of_time():
            return OUT_OF_TIME
        progress.idle_rounds += 1
        # Once the moves are so large that rounding drowns the tolerance, a gain proves nothing.
        cdef bint drowned = DBL_EPSILON * typical_value * self.travel > 1e3 * self.bundle.target
        if gap < 0.9 * progress.best_gap or (
            progress.gain_since > 1e-6 * progress.total_gain and not drowned
        ):
            progress.best_gap = gap
            progress.gain_since, progress.idle_rounds = 0, 0
        # A small working set needs many rounds just to visit each active row.
        cdef Py_ssize_t visited = self.cache.capacity
        if self.n_rounds and self.working_set.is_neighbourhood:
            visited = max(self.cache.size, 1)
        cdef Py_ssize_t patience = IDLE_ROUNDS * (1 + self.active.count // visited)
        return STALLED if progress.idle_rounds > patience else RUNNING

    cdef Status go_apart(self) except RAISED nogil:
        cdef int k, size = self.bundle.size
        cdef Py_ssize_t shared_batches = self.active.n_batches
        cdef Progress together = self.progress
        cdef Status status = RUNNING
        cdef double near_enough = 1
        if self.goal.checked and self.kernel.itemsize == 4 and not self.verifier.refreshed:
            near_enough = REFRESH_GAP
        self.bundle.size = 1
        for k in range(size):
            self.bundle.swap(0, k)
            self.subproblems.reset()
            self.progress = Progress(INFINITY, INFINITY, 0, 0, 0, 0)
            while status == RUNNING:
                self.bundle.measure(self.active.rows, self.active.count)
                if not self.bundle.gap <= near_enough * self.bundle.target:
                    status = self.obstacle()
                    if status == RUNNING:
                        self.run_round()
                elif self.active.n_batches > shared_batches:
                    self.active.restore(self.bundle, self.kernel, self.update)
                else:
                    break
            while self.active.n_batches > shared_batches:
                self.active.restore(self.bundle, self.kernel, self.update)
            self.bundle.swap(0, k)
        self.bundle.size, self.progress = size, together
        return status

    cdef int run_round(self) except -1 nogil:
        cdef const Dual* shape = self.bundle.shape
        cdef double gap = self.bundle.gap, target = self.bundle.target
        cdef double least_urge = -SHRINK_DISTANCE * gap - target
        self.show_gap()
        if not shape.is_one_block:
            self.bundle.find_urges(self.active.rows)
            if self.goal.shrinking:
                self.active.shrink(self.bundle, least_urge, self.cache.slots)
        self.working_set.renew(self.bundle, self.active, least_urge, self.n_rounds)
        cdef double reduction = ROUND_REDUCTION, final = FINAL_REDUCTION
        if self.working_set.is_neighbourhood:
            reduction, final = NEIGHBOURHOOD_REDUCTION, NEIGHBOURHOOD_FINAL
        elif self.cache.size == shape.n_rows * shape.copies:
            reduction = WHOLE_REDUCTION
        self.subproblems.solve(max(reduction * gap / target, final), self.goal.max_steps)
        self.update_outsiders()
        cdef Py_ssize_t n_moved = self.update.n_sources
        cdef double block_cycles = self.cache.size * (2.0 * self.subproblems.n_steps + n_moved)
        cdef double update_cycles = (self.active.count - self.cache.size / shape.copies) * (
            SCAN_CYCLES + self.kernel.cycles_per_sum(n_moved)
        )
        self.active.cycles += block_cycles + update_cycles
        cdef double in_play, awake
        if self.bundle.size > 1 and not shape.is_one_block:
            in_play, awake = self.bundle.excess(0), self.bundle.excess(least_urge)
            self.better_apart = APART * (block_cycles / in_play + update_cycles * self.bundle.size / (in_play * awake)) < block_cycles + 1.3 * update_cycles
        self.n_rounds += 1
        self.progress.gain_since += self.subproblems.gain
        self.progress.total_gain += fabs(self.subproblems.gain)
        return 0

    cdef int update_outsiders(self) except -1 nogil:
        """Carry the round's moves to the active rows that are not in the cache."""
        cdef const Dual* dual
        cdef const int* slots = self.cache.slots
        cdef double[MAX_MEMBERS] changes
        cdef Py_ssize_t i, k, v, count = 0, copies = self.bundle.shape.copies
        self.update.begin()
        for i in range(self.cache.size):
            v = self.cache.variables[i]
            self.subproblems.read_changes(i, changes)
            self.update.add(row_of(self.bundle.shape, v), changes)
            for k in range(self.bundle.size):
                dual = &self.bundle.members[k].dual
                self.travel += fabs(changes[k])
                if isinf(dual.upper[v] - dual.lower[v]) and changes[k] != 0:
                    self.largest_b = max(self.largest_b, fabs(dual.b[v]))
        for i in range(self.active.count):
            self.outsiders[count] = self.active.rows[i]
            v = self.active.rows[i] * copies
            count += (slots[v] < 0) & (slots[v + copies - 1] < 0)
        self.cache.n_reused += self.update.n_sources * (self.active.count - count)
        return self.update.apply(self.kernel, self.outsiders, count)

    cdef int start_over_exactly(self) except -1 nogil:
        """Go on from the same point in float64."""
        cdef Py_ssize_t k, n_rows = self.bundle.shape.n_rows
        self.use(self.first_kernel.exact)
        for k in range(self.bundle.size):
            memset(self.bundle.members[k].dual.scores, 0, n_rows * sizeof(double))
        self.update.begin()
        self.update.add_all()
        return self.update.apply(self.kernel, NULL, n_rows)
