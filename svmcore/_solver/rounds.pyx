"""A round: shrink, choose a working set, solve it, and update the other rows."""

cimport cython

from svmcore._runtime.team cimport Team
from svmcore._solver.bundle cimport MAX_MEMBERS
from svmcore._solver.dual cimport Dual

from svmcore._tuning import kernel as tuning

cdef double ROUND_REDUCTION = tuning.ROUND_REDUCTION
cdef double NEIGHBOURHOOD_REDUCTION = tuning.NEIGHBOURHOOD_REDUCTION
cdef double WHOLE_REDUCTION = tuning.WHOLE_REDUCTION
cdef double FINAL_REDUCTION = tuning.FINAL_REDUCTION
cdef double NEIGHBOURHOOD_FINAL = tuning.NEIGHBOURHOOD_FINAL
cdef Py_ssize_t WHOLE_PROBLEM = tuning.WHOLE_PROBLEM
cdef double SHRINK_DISTANCE = tuning.SHRINK_DISTANCE
cdef double STEP_CYCLES = tuning.STEP_CYCLES
cdef double SCAN_CYCLES = tuning.SCAN_CYCLES


@cython.final
cdef class Rounds:
    def __init__(
        self, Kernel kernel not None, Py_ssize_t max_variables, int max_members,
        Py_ssize_t cache_bytes, Team team not None,
    ):
        if not 1 <= max_members <= (MAX_MEMBERS if kernel.sums_many else 1):
            raise ValueError(f"this kernel cannot serve a bundle of {max_members}")
        self.bundle, self.progress = Bundle(max_variables), Progress(kernel.typical_value)
        self.cache = KernelCache(max_variables, cache_bytes, team)
        self.working_set = WorkingSet(self.cache)
        self.subproblems = Subproblems(self.bundle, self.cache, max_members)
        self.active = ActiveSet(max_variables)
        self.update = ScoreUpdate(self.bundle, max_variables, max_members, team)
        self.outsiders = Outsiders(self.subproblems, self.active, self.update, self.progress)

    cdef int use(self, Kernel kernel, Goal goal) except -1 nogil:
        cdef bint is_rough = kernel.rough is not None and not goal.scores_held_out
        self.goal = goal
        if kernel is not self.kernel or is_rough != self.is_rough():
            self.cache.reset(kernel)
            with gil:
                self.kernel = kernel
                self.outsiders.kernel = kernel.rough if is_rough else kernel
        return 0

    cdef bint is_rough(self) noexcept nogil:
        return self.outsiders.kernel is not self.kernel

    cdef int begin(self, const Py_ssize_t* rows, Py_ssize_t count, bint keep_cache) except -1 nogil:
        cdef const Dual* shape = self.bundle.shape
        cdef int k
        if not keep_cache:
            self.cache.reset(self.kernel)
        for k in range(self.bundle.size):
            self.bundle.members[k].dual.is_one_block = (
                shape.n_rows * shape.copies <= min(WHOLE_PROBLEM, self.cache.capacity)
            )
        self.count = 0
        self.active.reset(rows, count)
        self.working_set.reset()
        self.subproblems.reset()
        return 0

    cdef int measure(self) except -1 nogil:
        return self.bundle.measure(self.active.rows, self.active.count)

    cdef Status obstacle(self) noexcept nogil:
        cdef Py_ssize_t visited = self.cache.capacity
        if self.working_set.is_neighbourhood:
            visited = self.cache.size
        cdef Status status = self.progress.outlook(self.bundle, 1 + self.active.count // visited)
        if status in (Status.UNBOUNDED, Status.OVERFLOWED):
            return status
        if self.bundle.worst.n_steps >= self.goal.max_steps:
            return Status.OUT_OF_STEPS
        if self.count and self.cache.team.monitor.out_of_time():
            return Status.OUT_OF_TIME
        return status

    cdef double least_urge(self) noexcept nogil:
        return -SHRINK_DISTANCE * self.bundle.gap - self.bundle.target

    cdef int run(self) except -1 nogil:
        cdef const Dual* shape = self.bundle.shape
        if not shape.is_one_block:
            self.bundle.find_urges(self.active.rows)
            if self.goal.shrinking:
                self.active.shrink(self.bundle, self.least_urge(), self.cache.slots)
        self.working_set.renew(self.bundle, self.active, self.least_urge(), self.count)

        cdef double reduction = ROUND_REDUCTION, final = FINAL_REDUCTION
        if self.working_set.is_neighbourhood:
            reduction, final = NEIGHBOURHOOD_REDUCTION, NEIGHBOURHOOD_FINAL
        elif self.cache.size == shape.n_rows * shape.copies:
            reduction = WHOLE_REDUCTION
        self.subproblems.load(
            max(reduction * self.bundle.gap / self.bundle.target, final), self.goal.max_steps
        )
        self.outsiders.begin()
        self.outsiders.carry_during_smo()
        self.subproblems.finish()
        self.outsiders.carry_rest()

        cdef Py_ssize_t n_moved = self.outsiders.n_carried, size = self.cache.size
        self.last_cost.block = size * (STEP_CYCLES * self.subproblems.n_steps + n_moved)
        self.last_cost.update = (self.active.count - size / shape.copies) * (
            SCAN_CYCLES + self.kernel.cycles_per_sum(n_moved)
        )
        self.active.cycles += self.last_cost.block + self.last_cost.update
        self.progress.note_gain(self.subproblems.gain)
        self.count += 1
        return 0

    cdef bint restore_if_due(self, double gap_share) except -1 nogil:
        cdef double cycles_per_row = SCAN_CYCLES + self.kernel.cycles_per_sum(self.bundle.n_free)
        if self.active.n_batches and (
            self.bundle.gap <= gap_share * self.bundle.target
            or self.active.is_overdue(cycles_per_row)
        ):
            self.active.restore(self.bundle, self.outsiders.kernel, self.update)
            return True
        return False

    cdef int restore_all(self) except -1 nogil:
        while self.active.n_batches:
            self.active.restore(self.bundle, self.outsiders.kernel, self.update)
        return 0

    cdef void reset_counts(self) noexcept nogil:
        self.update.n_computed = self.cache.n_computed = self.cache.n_reused = 0

    cdef Py_ssize_t n_computed(self) noexcept nogil:
        return self.update.n_computed + self.cache.n_computed
