"""The solver's outer loop: shrink, choose a working set, solve it, and update the other rows."""

cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs, isinf, isnan, sqrt

from svmcore._solver.dual cimport coefficient_norm, row_of
from svmcore._solver.selection cimport find_extremes

from svmcore import _tuning as tuning

cdef double ROUND_REDUCTION = tuning.ROUND_REDUCTION
cdef double NEIGHBOURHOOD_REDUCTION = tuning.NEIGHBOURHOOD_REDUCTION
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

cdef enum:
    DOUBT_SAMPLE = 16


@cython.final
cdef class Solver:
    """With `same_rows`, all its problems must have the same rows, and the cache carries over."""

    def __init__(
        self, Kernel kernel not None, Py_ssize_t max_variables, Py_ssize_t cache_bytes, Team team,
        bint same_rows,
    ):
        self.first_kernel, self.team, self.same_rows, self.arena = kernel, team, same_rows, Arena()
        self.cache = KernelCache(max_variables, cache_bytes, team)
        self.working_set = WorkingSet(self.cache)
        self.subproblem = Subproblem(self.cache.most_slots, team)
        self.active = ActiveSet(max_variables)
        self.update = ScoreUpdate(max_variables, team)
        self.verifier = Verifier(max_variables)
        self.outsiders = <Py_ssize_t*> self.arena.take(max_variables + 1, sizeof(Py_ssize_t))

    cdef int use(self, Kernel kernel) except -1 nogil:
        if kernel is not self.kernel or not self.same_rows:
            self.cache.reset(kernel)
        if kernel is not self.kernel:
            with gil:
                self.kernel = kernel
        self.dual.is_one_block = (
            self.dual.n_rows * self.dual.copies <= min(WHOLE_PROBLEM, self.cache.capacity)
        )
        self.active.reset(self.dual.n_rows)
        self.progress = Progress(INFINITY, INFINITY, 0, 0, 0, 0)
        self.working_set.neighbourhoods.reset()
        self.verifier.reset(self.dual)
        self.subproblem.reset(self.dual)
        return 0

    cdef Status solve(self, Dual* dual, Goal goal) except RAISED nogil:
        cdef Status status = RUNNING
        self.dual, self.goal = dual, goal
        self.n_steps = self.n_rounds = 0
        self.travel = self.largest_b = 0
        self.use(self.first_kernel)
        while status == RUNNING:
            self.extremes = find_extremes(dual, self.active.rows, self.active.count)
            if self.catch_up():
                continue
            if self.extremes.gap <= self.tolerance():
                status = self.check()
            if status == RUNNING:
                status = self.obstacle()
            if status == RUNNING:
                self.run_round()
            elif status in (STALLED, OVERFLOWED) and self.kernel.exact is not None:
                self.start_over_exactly()
                status = RUNNING

        if status in (OUT_OF_STEPS, OUT_OF_TIME, STALLED):
            while self.active.n_batches:
                self.active.restore(dual, self.kernel, self.update)
            self.extremes = find_extremes(dual, self.active.rows, self.active.count)
            if self.check() == CONVERGED:
                status = CONVERGED
        self.show_gap()
        return status

    cdef void show_gap(self) noexcept nogil:
        self.team.monitor.gap = self.extremes.gap * self.goal.tolerance / self.tolerance()

    cdef bint catch_up(self) except -1 nogil:
        """Bring stale or rough scores up to date, if it is time to. Whether any were."""
        cdef double gap = self.extremes.gap, tolerance = self.tolerance()
        cdef double cycles_per_row = SCAN_CYCLES + self.kernel.cycles_per_sum(self.extremes.n_free)
        if self.goal.checked and self.verifier.is_due(self.kernel, gap, tolerance):
            self.verifier.refresh(
                self.dual, self.extremes, self.active, self.first_kernel, self.update, tolerance
            )
            return True
        if self.active.n_batches and (gap <= tolerance or self.active.is_overdue(cycles_per_row)):
            self.active.restore(self.dual, self.kernel, self.update)
            return True
        return False

    cdef double tolerance(self) noexcept nogil:
        if self.goal.least_spread <= 0:
            return self.goal.tolerance
        cdef double spread = (self.extremes.offset[1] - self.extremes.offset[0]) / 2
        if spread < self.goal.least_spread:  # Solve only far enough to be sure that it is.
            return self.goal.least_spread * min(1, self.goal.tolerance * 100)
        return self.goal.tolerance * spread

    cdef Status check(self) except RAISED nogil:
        """Measure the true gap over all rows, and judge it."""
        cdef double norm = coefficient_norm(self.dual)
        cdef double drift = DBL_EPSILON * self.first_kernel.largest_value * (
            self.travel + norm * sqrt(self.dual.n_rows)
        )
        if self.goal.checked and (self.kernel.itemsize == 4 or drift > 1e-4 * self.tolerance()):
            self.verifier.verify(
                self.dual, self.extremes, self.active, self.first_kernel, self.update
            )
            self.verifier.sharpen_objective(
                self.dual, self.first_kernel, self.update,
                SPARE_SHARE * self.active.cycles + SPARE_CYCLES
            )
            self.extremes = find_extremes(self.dual, self.active.rows, self.active.count)

        if self.extremes.gap <= self.tolerance():
            # A gap below the rounding of the scores themselves would be luck.
            if DBL_EPSILON * self.first_kernel.typical_value * norm > self.tolerance():
                return STALLED
            if self.goal.least_spread > 0 and (
                self.extremes.offset[1] - self.extremes.offset[0] < 2 * self.goal.least_spread
            ):
                return COLLAPSED
            return CONVERGED
        self.progress.failed_checks += self.extremes.gap > self.progress.best_verified_gap / 2
        self.progress.best_verified_gap = min(self.progress.best_verified_gap, self.extremes.gap)
        return STALLED if self.progress.failed_checks >= FAILED_CHECKS else RUNNING

    cdef Status obstacle(self) noexcept nogil:
        """Why no further round should run, if there is a reason."""
        cdef Progress* progress = &self.progress
        if self.largest_b * self.first_kernel.typical_value > UNBOUNDED_SCORE:
            return UNBOUNDED
        if isnan(self.extremes.gap):
            return OVERFLOWED
        if self.n_steps >= self.goal.max_steps:
            return OUT_OF_STEPS
        if self.n_rounds and self.team.monitor.out_of_time():
            return OUT_OF_TIME
        progress.idle_rounds += 1
        # Once the moves are so large that rounding drowns the tolerance, a gain proves nothing.
        cdef bint drowned = (
            DBL_EPSILON * self.first_kernel.typical_value * self.travel > 1e3 * self.tolerance()
        )
        if self.extremes.gap < 0.9 * progress.best_gap or (
            progress.gain_since > 1e-6 * progress.total_gain and not drowned
        ):
            progress.best_gap = self.extremes.gap
            progress.gain_since, progress.idle_rounds = 0, 0
        # A small working set needs many rounds just to visit each active row.
        cdef Py_ssize_t visited = self.cache.capacity
        if self.n_rounds and self.working_set.is_neighbourhood:
            visited = max(self.cache.size, 1)
        cdef Py_ssize_t patience = IDLE_ROUNDS * (1 + self.active.count // visited)
        return STALLED if progress.idle_rounds > patience else RUNNING

    cdef int run_round(self) except -1 nogil:
        cdef double gap = self.extremes.gap, tolerance = self.tolerance()
        cdef double least_urge = -SHRINK_DISTANCE * gap - tolerance
        self.show_gap()
        if self.goal.shrinking and not self.dual.is_one_block:
            self.active.shrink(self.dual, &self.extremes, least_urge, self.cache.slots)
        self.working_set.renew(self.dual, &self.extremes, self.active, least_urge, self.n_rounds)
        cdef double reduction = ROUND_REDUCTION
        if self.working_set.is_neighbourhood:
            reduction = NEIGHBOURHOOD_REDUCTION
        elif self.cache.size == self.dual.n_rows * self.dual.copies:
            reduction = WHOLE_REDUCTION
        cdef Py_ssize_t n_steps = self.subproblem.solve(
            self.dual, self.cache, max(reduction * gap, FINAL_REDUCTION * tolerance),
            self.goal.max_steps - self.n_steps,
        )
        self.update_outsiders()
        self.active.cycles += self.cache.size * (2.0 * n_steps + self.subproblem.n_moved) + (
            self.active.count - self.cache.size / self.dual.copies
        ) * (SCAN_CYCLES + self.kernel.cycles_per_sum(self.subproblem.n_moved))
        self.n_steps += n_steps
        self.n_rounds += 1
        self.progress.gain_since += self.subproblem.gain
        self.progress.total_gain += fabs(self.subproblem.gain)
        return 0

    cdef int update_outsiders(self) except -1 nogil:
        """Carry the round's moves to the active rows that are not in the cache."""
        cdef const Dual* dual = self.dual
        cdef const int* slots = self.cache.slots
        cdef Py_ssize_t i, v, count = 0
        self.update.begin(self.dual)
        for i in range(self.subproblem.n_moved):
            v = self.cache.variables[self.subproblem.moved[i]]
            self.update.add(row_of(dual, v), self.subproblem.changes[i])
            self.travel += fabs(self.subproblem.changes[i])
            if isinf(dual.upper[v] - dual.lower[v]):
                self.largest_b = max(self.largest_b, fabs(dual.b[v]))
        for i in range(self.active.count):
            self.outsiders[count] = self.active.rows[i]
            v = self.active.rows[i] * dual.copies
            count += (slots[v] < 0) & (slots[v + dual.copies - 1] < 0)
        self.cache.n_reused += self.subproblem.n_moved * (self.active.count - count)
        return self.update.apply(self.kernel, self.outsiders, count)

    cdef double doubt(self) noexcept nogil:
        cdef Py_ssize_t i, row
        cdef double worst = 0
        for i in range(DOUBT_SAMPLE):
            row = i * self.dual.n_rows // DOUBT_SAMPLE
            worst = max(worst, self.verifier.doubt(self.dual, self.first_kernel, row))
        return worst

    cdef int start_over_exactly(self) except -1 nogil:
        """Go on from the same point in float64."""
        cdef Py_ssize_t row
        self.use(self.first_kernel.exact)
        for row in range(self.dual.n_rows):
            self.dual.scores[row] = 0
        self.update.begin(self.dual)
        self.update.add_all()
        return self.update.apply(self.kernel, NULL, self.dual.n_rows)
