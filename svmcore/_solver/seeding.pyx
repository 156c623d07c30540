"""Places the mass that NuSVC and OneClassSVM must start with, an instalment at a time.

Each goes to the rows that the earlier ones fit worst. That takes no more kernel values than placing
it at random, and far less of it has to be moved again.
"""

from libc.math cimport cbrt, fabs

from svmcore._solver.dual cimport MAX_GROUPS, Dual, gradient, moved_within, scatter
from svmcore._solver.scores cimport ScoreUpdate
from svmcore._solver.selection cimport Candidate, keep_largest

from svmcore._tuning import kernel as tuning

cdef Py_ssize_t WHOLE_PROBLEM = tuning.WHOLE_PROBLEM
cdef double FEWEST_INSTALMENTS = tuning.FEWEST_INSTALMENTS
cdef double INSTALMENTS = tuning.INSTALMENTS


cdef Py_ssize_t count_instalments(Rounds rounds, const double* totals) noexcept nogil:
    cdef const Dual* dual = rounds.bundle.shape
    cdef double room = 0, mass = 0
    cdef Py_ssize_t v, group
    # Regression's mass can start on both variables of a row, where it cancels and costs nothing.
    if rounds.bundle.size > 1 or dual.copies > 1 or dual.n_rows <= WHOLE_PROBLEM:
        return 0
    for group in range(dual.n_groups):
        mass += fabs(totals[group])
    if mass == 0:
        return 0
    for v in range(dual.n_rows):
        if dual.b[v] != 0 or not dual.lower[v] <= 0 <= dual.upper[v]:
            return 0
        room += dual.upper[v] - dual.lower[v]
    cdef double n_filled = dual.n_rows * mass / room
    cdef double cycles = rounds.outsiders.kernel.cycles_per_sum(<Py_ssize_t> n_filled)
    cdef double wanted = FEWEST_INSTALMENTS + INSTALMENTS * cbrt(cycles)
    return <Py_ssize_t> min(wanted, n_filled / dual.n_groups)


cdef double place(
    Dual* dual, int group, double mass, Candidate* candidates, ScoreUpdate update
) noexcept nogil:
    """Add `mass`, which is signed, to the group. Returns how much of it found room."""
    cdef const double* bounds = dual.upper if mass > 0 else dual.lower
    cdef double room = 0, left = mass, before, change
    cdef Py_ssize_t i, v, count = 0
    for v in range(dual.n_rows):
        # The first instalment sees only ties, and the rows may be sorted.
        candidates[count] = Candidate(gradient(dual, v) / mass + 1e-290 * scatter(v), v)
        if dual.group[v] == group and dual.b[v] != bounds[v]:
            room += bounds[v] - dual.b[v]
            count += 1
    if count:
        keep_largest(candidates, count, 1 + <Py_ssize_t> (count * min(mass / room, 1)))
    for i in range(count):
        if fabs(left) <= 1e-13 * fabs(mass):
            break
        v, before = candidates[i].item, dual.b[candidates[i].item]
        dual.b[v] = moved_within(before, left, dual.lower[v], dual.upper[v])
        change = dual.b[v] - before
        update.add(v, &change)
        left -= change
    return mass - left


cdef int seed(Rounds rounds, const double* totals, Py_ssize_t n_instalments) except -1 nogil:
    cdef Dual* dual = &rounds.bundle.members[0].dual
    cdef Candidate* spare = <Candidate*> rounds.bundle.room.reserve(dual.n_rows, sizeof(Candidate))
    cdef double[MAX_GROUPS] placed = [0, 0]
    cdef Py_ssize_t n_left, group
    for n_left in range(n_instalments, 0, -1):
        rounds.update.begin()
        for group in range(dual.n_groups):
            placed[group] += place(
                dual, group, (totals[group] - placed[group]) / n_left, spare, rounds.update
            )
        rounds.update.apply(rounds.outsiders.kernel, NULL, dual.n_rows)
    return 0
