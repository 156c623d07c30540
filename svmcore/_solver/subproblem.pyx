"""Solves for the working set with all other variables held still."""

cimport cython
from libc.stdint cimport int8_t
from libc.string cimport memset

from svmcore._runtime.backend cimport routines
from svmcore._runtime.memory cimport ceil_div
from svmcore._solver.block cimport PADDING
from svmcore._solver.bundle cimport Member
from svmcore._solver.dual cimport gradient, row_of
from svmcore._solver.pivoting cimport pivot, pivot_cycles
from svmcore._solver.smo cimport smo

from svmcore._tuning import kernel as tuning

cdef double OVERSHOOT = tuning.OVERSHOOT
cdef Py_ssize_t EXACT_FINISH_FREE = tuning.EXACT_FINISH_FREE
cdef double PIVOT_PATIENCE = tuning.PIVOT_PATIENCE
cdef Py_ssize_t STEPS_PER_VARIABLE = tuning.STEPS_PER_VARIABLE

cdef enum:
    SLICE_WORK = 1 << 24  # steps x variables between looks at the clock: about 10 ms
    COLUMNS_PER_CHUNK = 1024


@cython.final
cdef class Subproblem:
    def __init__(self, Py_ssize_t capacity, Team team not None):
        self.team, self.arena, self.room = team, Arena(), Buffer()
        for i, itemsize in enumerate((4, 8)):
            self.routines_by_precision[i] = <const BlockRoutines*> routines(
                "svmcore._solver.passes_simd", itemsize
            )
        self.block.b = <double*> self.arena.take(capacity, sizeof(double))
        self.block.gradient = <double*> self.arena.take(capacity, sizeof(double))
        self.block.lower = <double*> self.arena.take(capacity, sizeof(double))
        self.block.upper = <double*> self.arena.take(capacity, sizeof(double))
        self.block.group = <int8_t*> self.arena.take(capacity, sizeof(int8_t))
        self.moved = <Py_ssize_t*> self.arena.take(capacity, sizeof(Py_ssize_t))
        self.changes = <double*> self.arena.take(capacity, sizeof(double))
        self.changes_by_slot = <double*> self.arena.take(capacity, sizeof(double))
        self.effects = <double*> self.arena.take(capacity, sizeof(double))

    cdef void reset(self, const Dual* dual) noexcept nogil:
        self.smo_cycles, self.last_basis = 0, dual.n_rows

    cdef Py_ssize_t solve(
        self, Dual* dual, KernelCache cache, double tolerance, Py_ssize_t max_steps
    ) except -1 nogil:
        cdef Block* block = &self.block
        cdef Py_ssize_t slot, v, n_steps
        self.routines = self.routines_by_precision[cache.itemsize == 8]
        block.size, block.n_groups = cache.size, dual.n_groups
        block.values, block.stride, block.itemsize = cache.values, cache.stride, cache.itemsize
        for slot in range(block.size):
            v = cache.variables[slot]
            block.b[slot], block.gradient[slot] = dual.b[v], gradient(dual, v)
            block.lower[slot], block.upper[slot] = dual.lower[v], dual.upper[v]
            block.group[slot] = dual.group[v]
        n_steps = self.optimise(
            dual, cache, tolerance, min(max_steps, STEPS_PER_VARIABLE * (block.size + PADDING))
        )
        self.list_moves(dual, cache)
        self.write_back(dual, cache)
        return n_steps

    cdef Py_ssize_t optimise(
        self, const Dual* dual, KernelCache cache, double tolerance, Py_ssize_t max_steps
    ) except -1 nogil:
        """SMO, until it has cost as much as pivoting would for the variables that it is moving."""
        cdef Block* block = &self.block
        cdef Py_ssize_t slot, allowed, taken, n_free, n_steps = 0
        cdef Py_ssize_t slice_steps = min(2 * (block.size + PADDING), SLICE_WORK // block.size)
        cdef double overshoot = 0 if dual.is_one_block else OVERSHOOT
        while n_steps < max_steps:
            allowed = min(slice_steps, max_steps - n_steps)
            taken = smo(block, self.routines, tolerance, allowed, overshoot, self.room)
            n_steps += taken
            self.team.monitor.poll()
            n_free = 0
            for slot in range(block.size):
                n_free += (block.b[slot] > block.lower[slot]) & (block.b[slot] < block.upper[slot])
            if taken < allowed and dual.is_one_block and n_free <= EXACT_FINISH_FREE:
                n_steps += self.run_pivots(1e-6 * tolerance, min(2 * n_free, max_steps - n_steps))
            if taken < allowed:
                self.smo_cycles = 0
            if taken < allowed or self.team.monitor.out_of_time():
                break
            self.smo_cycles += taken * (block.size + 150.0)
            self.list_moves(dual, cache)
            # SMO leaves more variables free than the kernel's rank, so trust the last basis more.
            if self.smo_cycles > PIVOT_PATIENCE * self.n_moved * pivot_cycles(
                block.size, min(n_free, 2 * self.last_basis + 16)
            ):
                n_steps += self.run_pivots(tolerance, max_steps - n_steps)
                self.smo_cycles = 0
        return n_steps

    cdef Py_ssize_t run_pivots(self, double tolerance, Py_ssize_t max_steps) except -1 nogil:
        return pivot(
            &self.block, self.routines, self.routines_by_precision[1].dot, tolerance, max_steps,
            self.room, self.team.monitor, &self.last_basis,
        )

    cdef void list_moves(self, const Dual* dual, KernelCache cache) noexcept nogil:
        cdef Py_ssize_t slot
        self.n_moved = 0
        for slot in range(self.block.size):
            self.moved[self.n_moved] = slot
            self.changes_by_slot[slot] = self.block.b[slot] - dual.b[cache.variables[slot]]
            self.changes[self.n_moved] = self.changes_by_slot[slot]
            self.n_moved += self.changes[self.n_moved] != 0

    cdef int write_back(self, Dual* dual, KernelCache cache) except -1 nogil:
        # SMO's own gradients carry the rounding of every step, so start again from the net moves.
        cdef Py_ssize_t i, slot, v, size = self.block.size
        memset(self.effects, 0, size * sizeof(double))
        self.team.run(
            combine_chunk, <void*> self, ceil_div(size, COLUMNS_PER_CHUNK),
            0.5 * size * self.n_moved
        )
        self.gain = 0
        for i in range(self.n_moved):
            slot = self.moved[i]
            v = cache.variables[slot]
            self.gain += self.changes[i] * (gradient(dual, v) - self.effects[slot] / 2)
            dual.b[v] = self.block.b[slot]
        for slot in range(size):
            v = cache.variables[slot]
            if v % dual.copies == 0 or cache.slots[v - 1] < 0:  # Once for each row.
                dual.scores[row_of(dual, v)] += self.effects[slot]
        return 0


cdef int combine_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef const Block* block = &(<Subproblem> context).block
    (<Subproblem> context).routines.combine(
        block, (<Subproblem> context).moved, (<Subproblem> context).changes,
        (<Subproblem> context).n_moved, index * COLUMNS_PER_CHUNK,
        min((index + 1) * COLUMNS_PER_CHUNK, block.size), (<Subproblem> context).effects,
    )
    return 0


@cython.final
cdef class Subproblems:
    def __init__(self, Bundle bundle not None, KernelCache cache not None, int max_members):
        self.bundle, self.cache = bundle, cache
        teams = [cache.team]
        if max_members > 1:  # The members occupy the team themselves.
            teams = [Team(1, cache.team.monitor) for _ in range(max_members)]
        self.owned = [Subproblem(cache.most_slots, team) for team in teams]
        for k, subproblem in enumerate(self.owned):
            self.each[k] = <void*> subproblem

    cdef void reset(self) noexcept nogil:
        cdef int k
        for k in range(self.bundle.size):
            (<Subproblem> self.each[k]).reset(self.bundle.shape)

    cdef int solve(self, double gap_share, Py_ssize_t max_steps) except -1 nogil:
        cdef int k, size = self.bundle.size
        self.gap_share, self.max_steps = gap_share, max_steps
        self.cache.team.run(solve_member, <void*> self, size, size * self.cache.size ** 2.0)
        self.n_steps, self.gain = 0, 0
        for k in range(size):
            self.n_steps += self.steps_taken[k]
            self.gain += (<Subproblem> self.each[k]).gain
        return 0

    cdef void read_changes(self, Py_ssize_t slot, double* changes) noexcept nogil:
        cdef int k
        for k in range(self.bundle.size):
            changes[k] = (<Subproblem> self.each[k]).changes_by_slot[slot]


cdef int solve_member(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Member* member = &(<Subproblems> context).bundle.members[index]
    cdef Py_ssize_t n_steps = (<Subproblem> (<Subproblems> context).each[index]).solve(
        &member.dual, (<Subproblems> context).cache,
        (<Subproblems> context).gap_share * member.target,
        (<Subproblems> context).max_steps - member.n_steps,
    )
    (<Subproblems> context).steps_taken[index] = n_steps
    member.n_steps += n_steps
    return 0
