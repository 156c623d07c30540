"""Solves for the working set with all other variables held still."""

cimport cython
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int8_t
from libc.string cimport memset

from svmcore._runtime.backend cimport routines
from svmcore._runtime.memory cimport ceil_div, round_up
from svmcore._solver.block cimport PADDING, is_free
from svmcore._solver.dual cimport Dual, gradient, row_of
from svmcore._solver.pivoting cimport pivot, pivot_cycles
from svmcore._solver.smo cimport smo

from svmcore._tuning import kernel as tuning

cdef double OVERSHOOT = tuning.OVERSHOOT
cdef double IGNORED_DROP = tuning.IGNORED_DROP
cdef double EARLY_STEPS = tuning.EARLY_STEPS
cdef double SWEEP = tuning.SWEEP
cdef Py_ssize_t LEAST_SWEEP = tuning.LEAST_SWEEP
cdef Py_ssize_t EXACT_FINISH_FREE = tuning.EXACT_FINISH_FREE
cdef Py_ssize_t TRIAL_STEPS = tuning.TRIAL_STEPS
cdef double PIVOT_PATIENCE = tuning.PIVOT_PATIENCE
cdef Py_ssize_t STEPS_PER_VARIABLE = tuning.STEPS_PER_VARIABLE

cdef enum:
    SWEEP_WORK = 1 << 24  # steps x variables between looks at the clock: about 10 ms
    COLUMNS_PER_CHUNK = 1024  # at most


@cython.final
cdef class Subproblem:
    def __init__(self, KernelCache cache not None, Team team not None):
        cdef Py_ssize_t capacity = cache.most_slots
        self.cache, self.team, self.arena, self.room = cache, team, Arena(), Buffer()
        self.momentum = Momentum(capacity)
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
        self.carried = <double*> self.arena.take(capacity, sizeof(double))
        self.effects = <double*> self.arena.take(capacity, sizeof(double))

    cdef void reset(self, Member* member) noexcept nogil:
        self.member, self.smo_cycles, self.last_basis = member, 0, member.dual.n_rows

    cdef void load(self, double tolerance, Py_ssize_t max_steps) noexcept nogil:
        cdef const Dual* dual = &self.member.dual
        cdef Block* block = &self.block
        cdef Py_ssize_t slot, v
        block.size, block.n_groups = self.cache.size, dual.n_groups
        block.values, block.stride = self.cache.values, self.cache.stride
        block.itemsize, block.diagonal = self.cache.itemsize, self.cache.diagonal
        block.diagonal_varies = self.cache.diagonal_varies
        block.ignored_drop = IGNORED_DROP * self.member.target
        for slot in range(block.size):
            v = self.cache.variables[slot]
            block.b[slot] = self.carried[slot] = dual.b[v]
            block.gradient[slot], block.group[slot] = gradient(dual, v), dual.group[v]
            block.lower[slot], block.upper[slot] = dual.lower[v], dual.upper[v]
        self.routines, self.tolerance = self.routines_by_precision[block.itemsize == 8], tolerance
        self.n_steps = self.n_moved = 0
        self.max_steps = min(max_steps, STEPS_PER_VARIABLE * (block.size + PADDING))
        self.finished = self.max_steps <= 0
        self.momentum.stop()

    cdef int advance(self, Py_ssize_t n_steps) except -1 nogil:
        cdef Py_ssize_t first = self.n_steps
        while self.n_steps - first < n_steps and not self.finished:
            self.sweep(n_steps - (self.n_steps - first))
            self.finished |= self.n_steps >= self.max_steps or self.team.monitor.out_of_time()
        return 0

    cdef bint is_creeping(self) noexcept nogil:
        return self.n_steps > EARLY_STEPS * self.block.size

    cdef int sweep(self, Py_ssize_t wanted) except -1 nogil:
        """Some steps of SMO, and then a push of momentum or a turn of pivoting."""
        cdef Block* block = &self.block
        cdef bint is_one_block = self.member.dual.is_one_block
        cdef bint is_trial = is_one_block and block.size <= EXACT_FINISH_FREE and self.n_steps == 0
        cdef double length = SWEEP * self.n_free  # Momentum needs sweeps of one length.
        if not self.is_creeping():
            length = min(<double> wanted, EARLY_STEPS * block.size - self.n_steps)
        cdef Py_ssize_t slot, taken, n_free = 0, allowed = min(
            TRIAL_STEPS if is_trial else LEAST_SWEEP + <Py_ssize_t> length,
            SWEEP_WORK // block.size, self.max_steps - self.n_steps,
        )
        cdef double overshoot = 0 if is_one_block or self.momentum.is_pushing() else OVERSHOOT
        taken = smo(block, self.routines, self.tolerance, allowed, overshoot, self.room)
        self.n_steps += taken
        self.smo_cycles += taken * (block.size + 150.0)
        self.team.monitor.poll()
        if self.momentum.undo_loss(block):
            return 0
        for slot in range(block.size):
            n_free += is_free(block, slot)
        self.n_free = n_free
        if taken < allowed:
            self.finished, self.smo_cycles = True, 0
            if is_one_block and n_free <= EXACT_FINISH_FREE:
                self.finish_exactly(n_free)
        elif is_trial:
            self.finish_exactly(block.size)
        elif self.is_creeping() and self.n_steps < self.max_steps:
            if self.pivoting_is_due():
                self.run_pivots(self.tolerance, self.max_steps)
            else:
                self.momentum.push(block, self.routines)
        return 0

    cdef bint pivoting_is_due(self) noexcept nogil:
        """Whether SMO has cost as much as pivoting would for the variables that it is moving."""
        # SMO leaves more variables free than the kernel's rank, so trust the last basis more.
        cdef double affordable_moves = self.smo_cycles / PIVOT_PATIENCE / pivot_cycles(
            self.block.size, min(self.n_free, 2 * self.last_basis + 16)
        )
        if affordable_moves > self.n_moved:  # Their number seldom falls, so it is counted lazily.
            self.list_moves(False)
        return affordable_moves > self.n_moved

    cdef int finish_exactly(self, Py_ssize_t n_free) except -1 nogil:
        return self.run_pivots(1e-6 * self.tolerance, 2 * n_free)

    cdef int run_pivots(self, double tolerance, Py_ssize_t most) except -1 nogil:
        self.n_steps += pivot(
            &self.block, self.routines, self.routines_by_precision[1].dot, tolerance,
            min(most, self.max_steps - self.n_steps), self.room, self.team.monitor,
            &self.last_basis,
        )
        self.smo_cycles = 0
        self.momentum.stop()
        return 0

    cdef void list_moves(self, bint from_zero) noexcept nogil:
        """From the member's `b` to the block's, or else from 0 to the member's."""
        cdef const double* b = self.member.dual.b
        cdef Py_ssize_t slot, v, count = 0
        for slot in range(self.block.size):
            self.moved[count], v = slot, self.cache.variables[slot]
            self.changes[count] = b[v] if from_zero else self.block.b[slot] - b[v]
            count += self.changes[count] != 0
        self.n_moved = count

    cdef int write_back(self) except -1 nogil:
        # SMO's own gradients carry the rounding of every step, so start again from the net moves.
        cdef Dual* dual = &self.member.dual
        cdef Py_ssize_t i, slot, v, size = self.block.size
        self.member.n_steps += self.n_steps
        self.list_moves(False)
        self.find_effects()
        self.gain = 0
        for i in range(self.n_moved):
            slot = self.moved[i]
            v = self.cache.variables[slot]
            self.gain += self.changes[i] * (gradient(dual, v) - self.effects[slot] / 2)
            dual.b[v] = self.block.b[slot]
        for slot in range(size):
            v = self.cache.variables[slot]
            if v % dual.copies == 0 or self.cache.slots[v - 1] < 0:  # Once for each row.
                dual.scores[row_of(dual, v)] += self.effects[slot]
        return 0

    cdef const double* own_scores(self) except NULL nogil:
        self.list_moves(True)
        self.find_effects()
        return self.effects

    cdef int find_effects(self) except -1 nogil:
        cdef Py_ssize_t size = self.block.size
        memset(self.effects, 0, size * sizeof(double))
        return self.team.run(
            combine_chunk, <void*> self, ceil_div(size, chunk_columns(size)),
            0.5 * size * self.n_moved,
        )


cdef inline Py_ssize_t chunk_columns(Py_ssize_t size) noexcept nogil:
    """Equal chunks, and an even number of them."""
    return round_up(ceil_div(size, round_up(ceil_div(size, COLUMNS_PER_CHUNK), 2)), PADDING)


cdef int combine_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef const Block* block = &(<Subproblem> context).block
    cdef Py_ssize_t columns = chunk_columns(block.size)
    (<Subproblem> context).routines.combine(
        block, (<Subproblem> context).moved, (<Subproblem> context).changes,
        (<Subproblem> context).n_moved, index * columns, min((index + 1) * columns, block.size),
        (<Subproblem> context).effects,
    )
    return 0


@cython.final
cdef class Subproblems:
    def __init__(self, Bundle bundle not None, KernelCache cache not None, int max_members):
        self.bundle, self.cache = bundle, cache
        teams = [cache.team]
        if max_members > 1:  # The members occupy the team themselves.
            teams = [Team(1, cache.team.monitor) for _ in range(max_members)]
        self.owned = [Subproblem(cache, team) for team in teams]
        for k, subproblem in enumerate(self.owned):
            self.each[k] = <void*> subproblem

    cdef void reset(self) noexcept nogil:
        cdef int k
        for k in range(self.bundle.size):
            (<Subproblem> self.each[k]).reset(&self.bundle.members[k])

    cdef void load(self, double gap_share, Py_ssize_t max_steps) noexcept nogil:
        cdef const Member* members = self.bundle.members
        cdef int k
        for k in range(self.bundle.size):
            (<Subproblem> self.each[k]).load(
                gap_share * members[k].target, max_steps - members[k].n_steps
            )

    cdef int finish(self) except -1 nogil:
        cdef int k, size = self.bundle.size
        self.cache.team.run(finish_member, self.each, size, size * self.cache.size ** 2.0)
        self.n_steps, self.gain = 0, 0
        for k in range(size):
            self.n_steps += (<Subproblem> self.each[k]).n_steps
            self.gain += (<Subproblem> self.each[k]).gain
        return 0

    cdef void take_changes(self, Py_ssize_t slot, double* changes) noexcept nogil:
        cdef double now
        cdef int k
        for k in range(self.bundle.size):
            now = (<Subproblem> self.each[k]).block.b[slot]
            changes[k] = now - (<Subproblem> self.each[k]).carried[slot]
            (<Subproblem> self.each[k]).carried[slot] = now


cdef int finish_member(void* each, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef void* subproblem = (<void**> each)[index]
    (<Subproblem> subproblem).advance(PY_SSIZE_T_MAX)
    return (<Subproblem> subproblem).write_back()
