"""Lets the members of a bundle go on alone for a while, side by side.

Early on, all members move the same variables to their bounds. Later each refines free variables of
its own, and a working set that holds everyone's makes every step longer.
"""

cimport cython

from svmcore._runtime.memory cimport Buffer
from svmcore._runtime.team cimport Team
from svmcore._solver.cache cimport capacity_for
from svmcore._solver.verification cimport has_run_out

from svmcore._tuning import kernel as tuning

cdef double APART_CYCLES = tuning.APART_CYCLES
cdef double SHARED_UPDATE_COST = tuning.SHARED_UPDATE_COST


@cython.final
cdef class Apart:
    def __init__(self, Kernel kernel not None, Rounds together not None, Py_ssize_t cache_bytes):
        self.kernel, self.together, self.cache_bytes, self.owned = kernel, together, cache_bytes, []

    cdef bint would_pay(self) noexcept nogil:
        cdef int size = self.together.bundle.size
        if size == 1 or self.cache_bytes == 0 or self.together.bundle.shape.is_one_block:
            return False
        cdef Py_ssize_t room = capacity_for(self.cache_bytes, self.together.kernel.itemsize)
        if not (self.together.working_set.is_neighbourhood or self.together.bundle.n_free < room):
            return False
        # How many times as many variables the bundle has in play, and active, as a member needs.
        cdef double in_play = self.together.bundle.excess(0)
        cdef double active = self.together.bundle.excess(self.together.least_urge())
        cdef double block = self.together.last_cost.block, update = self.together.last_cost.update
        cdef double apart = (block + update * size / active) / in_play + APART_CYCLES
        return apart < block + SHARED_UPDATE_COST * update

    cdef int prepare(self) except -1:
        cdef Rounds together = self.together
        while len(self.owned) < together.bundle.size:
            team = Team(1, together.cache.team.monitor)  # The members occupy the team themselves.
            alone = Rounds(self.kernel, together.cache.max_variables, 1, self.cache_bytes, team)
            self.each[len(self.owned)] = <void*> alone
            self.owned.append(alone)
        return 0

    cdef Status solve(self, double gap_share, Patience patience) except Status.RAISED nogil:
        cdef int k, size = self.together.bundle.size
        cdef Status status = Status.RUNNING
        if self.each[size - 1] == NULL:
            with gil:
                self.prepare()
        self.gap_share, self.patience = gap_share, patience
        self.together.cache.team.run(
            solve_member, <void*> self, size,
            size * (self.together.last_cost.block + self.together.last_cost.update),
        )
        for k in range(size):
            take_back(self.together, <Rounds> self.each[k], k)
            if self.statuses[k] != Status.RUNNING:
                status = self.statuses[k]
        return status


cdef int solve_member(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef void* alone = (<Apart> context).each[index]
    hand_over((<Apart> context).together, <Rounds> alone, index)
    (<Apart> context).statuses[index] = descend(
        <Rounds> alone, (<Apart> context).gap_share, (<Apart> context).patience
    )
    return (<Rounds> alone).restore_all()


cdef int hand_over(Rounds together, Rounds alone, Py_ssize_t index) except -1 nogil:
    alone.bundle.members[0], alone.bundle.size = together.bundle.members[index], 1
    alone.use(together.kernel, together.goal)
    alone.reset_counts()
    alone.progress.reset()
    return alone.begin(together.active.rows, together.active.count, False)


cdef Status descend(Rounds alone, double gap_share, Patience patience) except Status.RAISED nogil:
    cdef Status status = Status.RUNNING
    while status == Status.RUNNING:
        alone.measure()
        if alone.restore_if_due(gap_share):
            continue
        if alone.bundle.gap <= gap_share * alone.bundle.target or has_run_out(
            patience, alone.active.cycles, alone.bundle
        ):
            break
        status = alone.obstacle()
        if status == Status.RUNNING:
            alone.run()
    return status


cdef void take_back(Rounds together, Rounds alone, Py_ssize_t index) noexcept nogil:
    together.bundle.members[index].n_steps = alone.bundle.members[0].n_steps
    together.update.n_computed += alone.n_computed()
    together.cache.n_reused += alone.cache.n_reused
    together.active.cycles += alone.active.cycles
    together.progress.travel += alone.progress.travel
    together.progress.squared_travel += alone.progress.squared_travel / together.bundle.size
    together.progress.note_gain(alone.progress.total_gain)
