"""Carries a round's moves to the rows outside the cache, as far as it can while SMO still runs.

SMO takes one thread. But a variable that has reached a bound seldom leaves it, so the other threads
can start on its move. Late in a fit few do, and they work ahead for the shrunken rows. What is done
when depends on estimated costs alone, so the sums are the same on any number of threads.
"""

cimport cython

from svmcore._solver.block cimport is_free
from svmcore._solver.bundle cimport MAX_MEMBERS
from svmcore._solver.dual cimport row_of

from svmcore._tuning import kernel as tuning

cdef Py_ssize_t OVERLAP_BLOCK = tuning.OVERLAP_BLOCK
cdef double LOOK_STEPS = tuning.LOOK_STEPS
cdef double STEP_CYCLES = tuning.STEP_CYCLES
cdef double DEAR_CYCLES = tuning.DEAR_CYCLES

cdef enum:
    EARLY_SOURCES = 128  # Moves go early in multiples of this, which fills whole panels.


cdef inline bint has_arrived(Subproblem subproblem, Py_ssize_t slot) noexcept nogil:
    return (subproblem.block.b[slot] != subproblem.carried[slot]) & (
        not is_free(&subproblem.block, slot)
    )


@cython.final
cdef class Outsiders:
    def __init__(
        self, Subproblems subproblems not None, ActiveSet active not None,
        ScoreUpdate update not None, Progress progress not None,
    ):
        self.subproblems, self.active = subproblems, active
        self.update, self.progress = update, progress
        self.bundle, self.cache, self.arena = subproblems.bundle, subproblems.cache, Arena()
        self.running = subproblems.owned[0]
        self.span.rows = <Py_ssize_t*> self.arena.take(
            self.cache.max_variables + 1, sizeof(Py_ssize_t)
        )

    cdef void begin(self) noexcept nogil:
        cdef const int* slots = self.cache.slots
        cdef Py_ssize_t i, v, count = 0, copies = self.bundle.shape.copies
        for i in range(self.active.count):
            self.span.rows[count] = self.active.rows[i]
            v = self.active.rows[i] * copies
            count += (slots[v] < 0) & (slots[v + copies - 1] < 0)
        self.span.count, self.n_carried = count, 0

    cdef int carry_during_smo(self) except -1 nogil:
        cdef double cycles, step_cycles = STEP_CYCLES * self.cache.size
        if not (
            self.bundle.size == 1  # Several members keep the threads busy themselves.
            and self.cache.size >= OVERLAP_BLOCK
            and self.kernel.sums_many  # Or else a sum costs the same for any number of moves.
            and self.kernel.cycles_per_value <= DEAR_CYCLES
        ):
            return 0
        while not self.running.finished:
            if self.list_arrivals():
                self.targets = self.span
            elif self.running.is_creeping():
                self.targets = self.active.work_ahead(
                    self.bundle, self.cache.slots, self.update, EARLY_SOURCES,
                    self.running.n_steps * step_cycles / self.kernel.cycles_per_value,
                )
            if self.update.n_sources == 0:
                self.running.advance(1 + <Py_ssize_t> (LOOK_STEPS * self.cache.size))
                continue
            cycles = self.targets.count * self.kernel.cycles_per_sum(self.update.n_sources)
            self.n_steps = 1 + <Py_ssize_t> (cycles / step_cycles)
            self.cache.team.run_beside(take_steps, carry, <void*> self, cycles)
        return 0

    cdef int carry_rest(self) except -1 nogil:
        cdef Py_ssize_t slot
        self.update.begin()
        for slot in range(self.cache.size):
            self.list_move(slot)
        self.n_carried += self.update.n_sources
        self.cache.n_reused += self.n_carried * (self.active.count - self.span.count)
        return self.update.apply(self.kernel, self.span.rows, self.span.count)

    cdef bint list_arrivals(self) noexcept nogil:
        """Begin an update with the moves that have ended at a bound, if they are enough."""
        cdef Py_ssize_t slot, count = 0
        for slot in range(self.cache.size):
            count += has_arrived(self.running, slot)
        count -= count % EARLY_SOURCES
        self.update.begin()
        for slot in range(self.cache.size):
            if self.update.n_sources == count:
                break
            if has_arrived(self.running, slot):
                self.list_move(slot)
        self.n_carried += count
        return count > 0

    cdef void list_move(self, Py_ssize_t slot) noexcept nogil:
        cdef double[MAX_MEMBERS] changes
        cdef Py_ssize_t v = self.cache.variables[slot]
        self.subproblems.take_changes(slot, changes)
        self.update.add(row_of(self.bundle.shape, v), changes)
        self.progress.note_move(self.bundle, v, changes)


cdef int take_steps(void* outsiders) except -1 nogil:
    return (<Outsiders> outsiders).running.advance((<Outsiders> outsiders).n_steps)


cdef int carry(void* outsiders) except -1 nogil:
    cdef Span targets = (<Outsiders> outsiders).targets
    return (<Outsiders> outsiders).update.apply(
        (<Outsiders> outsiders).kernel, targets.rows, targets.count
    )
