"""The solver's outer loop: rounds until the gap closes, and then the proof that it has."""

cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, sqrt
from libc.string cimport memset

from svmcore._solver.verification cimport Patience

from svmcore._tuning import kernel as tuning

cdef double REFRESH_GAP = tuning.REFRESH_GAP
cdef double BUNDLE_REFRESH_GAP = tuning.BUNDLE_REFRESH_GAP
cdef double APART_GAP = tuning.APART_GAP
cdef double APART_PATIENCE = tuning.APART_PATIENCE
cdef double OBJECTIVE_ERROR = tuning.OBJECTIVE_ERROR
cdef double FOLD_OBJECTIVE_ERROR = tuning.FOLD_OBJECTIVE_ERROR
cdef double ROUGH_OBJECTIVE_ERROR = tuning.ROUGH_OBJECTIVE_ERROR
cdef double SPARE_SHARE = tuning.SPARE_SHARE
cdef double SPARE_CYCLES = tuning.SPARE_CYCLES


@cython.final
cdef class Solver:
    """With `same_rows`, all its problems must have the same rows, and the cache carries over."""

    def __init__(
        self, Kernel kernel not None, Py_ssize_t max_variables, int max_members,
        Py_ssize_t cache_bytes, team, bint same_rows,
    ):
        cdef Py_ssize_t bytes_apart = 0
        if max_members > 1 and kernel.cycles_per_value <= tuning.DEAR_CYCLES:
            bytes_apart = int(tuning.APART_CACHE_SHARE * cache_bytes)
        self.kernel, self.same_rows = kernel, same_rows
        self.rounds = Rounds(
            kernel, max_variables, max_members, cache_bytes - max_members * bytes_apart, team
        )
        self.bundle, self.apart = self.rounds.bundle, Apart(kernel, self.rounds, bytes_apart)
        self.verifier = Verifier(kernel, self.rounds, max_members)

    cdef Status solve(self, Goal goal) except Status.RAISED nogil:
        cdef Status status = Status.RUNNING
        self.rounds.progress.reset()
        self.begin(self.kernel, goal)
        while status == Status.RUNNING:
            self.rounds.measure()
            if self.catch_up():
                continue
            if self.bundle.gap <= self.bundle.target:
                status = self.check()
            if status == Status.RUNNING:
                status = self.advance()
            if status in (Status.STALLED, Status.OVERFLOWED) and (
                self.rounds.kernel.exact is not None
            ):
                self.start_over_exactly()
                status = Status.RUNNING

        self.rounds.restore_all()
        if status in (Status.OUT_OF_STEPS, Status.OUT_OF_TIME, Status.STALLED):
            self.rounds.measure()
            if self.check() == Status.CONVERGED:
                status = Status.CONVERGED
        self.show_gap()
        return status

    cdef int begin(self, Kernel kernel, Goal goal) except -1 nogil:
        self.better_apart = self.refreshed = False
        self.verifier.reset(kernel is not self.kernel)
        self.rounds.use(kernel, goal)
        return self.rounds.begin(NULL, self.bundle.shape.n_rows, self.same_rows)

    cdef bint checks_rounding(self) noexcept nogil:
        return self.rounds.goal.checked and self.rounds.kernel.itemsize == 4

    cdef bint awaits_refresh(self) noexcept nogil:
        return self.checks_rounding() and not self.refreshed

    cdef double next_stop(self) noexcept nogil:
        """The gap at which the rounds are next interrupted, in units of the target."""
        if not self.awaits_refresh():
            return 1
        return REFRESH_GAP if self.bundle.size == 1 else BUNDLE_REFRESH_GAP

    cdef bint catch_up(self) except -1 nogil:
        """Bring rough or stale scores up to date, if it is time to. Whether any were."""
        cdef bint is_near = self.bundle.gap <= self.next_stop() * self.bundle.target
        if is_near and self.rounds.goal.checked and self.verifier.again.rescore_cached():
            return True
        if is_near and self.awaits_refresh():
            self.refreshed = True
            self.verifier.refresh(self.bundle.target)
            return True
        if self.checks_rounding() and self.verifier.is_overdue():
            self.verifier.refresh(max(self.bundle.gap / REFRESH_GAP, self.bundle.target))
            return True
        if self.rounds.restore_if_due(1):
            self.better_apart = False  # What those rows upset is mostly the same for all members.
            return True
        return False

    cdef Status advance(self) except Status.RAISED nogil:
        cdef Status status = self.rounds.obstacle()
        if status != Status.RUNNING:
            return status
        if self.verifier.is_swamped and self.rounds.kernel.exact is not None:
            return Status.STALLED  # and so on to float64
        self.show_gap()
        cdef Patience patience
        cdef double stop = self.next_stop()
        if self.better_apart and self.bundle.gap > APART_GAP * stop * self.bundle.target:
            patience = self.verifier.patience()
            patience.cycles *= APART_PATIENCE if self.checks_rounding() else INFINITY
            return self.apart.solve(stop, patience)
        self.rounds.run()
        self.better_apart = self.apart.would_pay()
        return Status.RUNNING

    cdef Status check(self) except Status.RAISED nogil:
        """Measure the true gap over all rows, and judge it."""
        cdef double norm = self.bundle.largest_norm()
        cdef double drift = DBL_EPSILON * self.kernel.largest_value * (
            self.rounds.progress.travel + norm * sqrt(self.bundle.shape.n_rows)
        )
        if self.rounds.goal.checked and (
            self.rounds.kernel.itemsize == 4 or drift > 1e-4 * self.bundle.target
        ):
            self.verifier.verify()
            self.verifier.sharpen_objectives(
                FOLD_OBJECTIVE_ERROR if self.rounds.goal.scores_held_out else OBJECTIVE_ERROR,
                SPARE_SHARE * self.rounds.active.cycles + SPARE_CYCLES,
            )
            if self.rounds.is_rough():
                self.verifier.sharpen_objectives(ROUGH_OBJECTIVE_ERROR, INFINITY)
            if self.rounds.goal.scores_held_out:
                self.verifier.sharpen_held_out()
        return self.rounds.progress.verdict(self.bundle, norm)

    cdef int start_over_exactly(self) except -1 nogil:
        """Go on from the same point in float64."""
        cdef Py_ssize_t k, n_rows = self.bundle.shape.n_rows
        self.rounds.progress.renew_patience()
        self.begin(self.kernel.exact, self.rounds.goal)
        for k in range(self.bundle.size):
            memset(self.bundle.members[k].dual.scores, 0, n_rows * sizeof(double))
        self.rounds.update.begin()
        self.rounds.update.add_all()
        return self.rounds.update.apply(self.rounds.kernel, NULL, n_rows)

    cdef void show_gap(self) noexcept nogil:
        self.rounds.cache.team.monitor.gap = (
            self.bundle.gap * self.bundle.worst.tolerance / self.bundle.target
        )
