"""An active-set method, for blocks on which SMO zigzags.

With unscaled features or a large C, a pair of variables can move only a hair before the others
must answer. Here the worst violator moves together with all the free variables, along the direction
that keeps them optimal, until it is optimal too or one of them meets a bound. The number of such
steps does not depend on the conditioning.
"""

from libc.math cimport INFINITY, fabs
from libc.string cimport memset

from svmcore._runtime.memory cimport real_at
from svmcore._solver.basis cimport Basis, append, remove, solve_against
from svmcore._solver.block cimport least_curvature
from svmcore._solver.dual cimport MAX_GROUPS, moved_within, unless

from svmcore._tuning import kernel as tuning

cdef Py_ssize_t MAX_BASIS = tuning.MAX_BASIS


cdef struct Direction:
    Py_ssize_t count
    Py_ssize_t* slots
    double* weights
    double* effect  # the kernel times the direction, for every slot
    double slope, curvature
    double noise  # the rounding error of `curvature`


cdef double pivot_cycles(Py_ssize_t block_size, Py_ssize_t n_free) noexcept nogil:
    return block_size * (6 + 0.3 * n_free) + 0.8 * n_free * n_free + 300


cdef void choose_references(const Block* block, Basis* basis) noexcept nogil:
    cdef Py_ssize_t k, group
    cdef double room, most
    for group in range(block.n_groups):
        basis.reference[group], most = -1, -INFINITY
        for k in range(block.size):
            room = min(block.upper[k] - block.b[k], block.b[k] - block.lower[k])
            if block.group[k] == group and block.lower[k] < block.upper[k] and room > most:
                basis.reference[group], most = k, room


cdef Py_ssize_t choose_entering(Block* block, const Basis* basis, double* best) noexcept nogil:
    """The slot that gains most by moving against its reference. Also measures the gap."""
    cdef Py_ssize_t k, group, entering = -1
    cdef double offset, excess, rise, fall, highest, lowest
    best[0] = block.gap = 0
    for group in range(block.n_groups):
        if basis.reference[group] < 0:
            continue
        offset, highest, lowest = block.gradient[basis.reference[group]], -INFINITY, -INFINITY
        for k in range(block.size):
            excess = block.gradient[k] - offset
            rise = excess - unless((block.b[k] < block.upper[k]) & (block.group[k] == group))
            fall = -excess - unless((block.b[k] > block.lower[k]) & (block.group[k] == group))
            highest, lowest = max(highest, rise), max(lowest, fall)
            if max(rise, fall) > best[0]:
                best[0], entering = max(rise, fall), k
        block.gap = max(block.gap, highest + lowest)
    return entering


cdef bint in_basis(const Basis* basis, Py_ssize_t slot) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(basis.size):
        if basis.members[i] == slot:
            return True
    return False


cdef void aim(
    const Block* block, const BlockRoutines* routines, Basis* basis, Py_ssize_t entering,
    double sign, Direction* direction,
) noexcept nogil:
    cdef double[MAX_GROUPS] totals
    cdef Py_ssize_t i, slot, group, count = basis.size + 1
    solve_against(basis, block, entering, direction.weights)
    for i in range(basis.size):
        direction.slots[i], direction.weights[i] = basis.members[i], -sign * direction.weights[i]
    direction.slots[basis.size], direction.weights[basis.size] = entering, sign
    totals[0] = totals[1] = 0
    for i in range(count):
        totals[block.group[direction.slots[i]]] += direction.weights[i]
    for group in range(block.n_groups):
        if totals[group] != 0:
            direction.slots[count] = basis.reference[group]
            direction.weights[count] = -totals[group]
            count += 1

    memset(direction.effect, 0, block.size * sizeof(double))
    routines.combine(
        block, direction.slots, direction.weights, count, 0, block.size, direction.effect
    )
    direction.count, direction.slope, direction.curvature, direction.noise = count, 0, 0, 0
    for i in range(count):
        slot = direction.slots[i]
        direction.slope += direction.weights[i] * block.gradient[slot]
        direction.curvature += direction.weights[i] * direction.effect[slot]
        direction.noise += direction.weights[i] ** 2 * fabs(
            real_at(block.diagonal, block.itemsize, slot)
        )
    direction.noise = least_curvature(block, direction.noise)


cdef Py_ssize_t advance(Block* block, const Direction* direction) noexcept nogil:
    """Move to the best point along the direction. Returns the slot that stopped it, or -1."""
    cdef double room, step = direction.slope / max(direction.curvature, direction.noise)
    cdef Py_ssize_t i, slot, blocking = -1
    for i in range(direction.count):
        slot = direction.slots[i]
        room = (
            block.upper[slot] - block.b[slot]
            if direction.weights[i] > 0
            else block.b[slot] - block.lower[slot]
        )
        if room < step * fabs(direction.weights[i]):
            step, blocking = room / fabs(direction.weights[i]), slot
    for i in range(direction.count):
        slot = direction.slots[i]
        block.b[slot] = moved_within(
            block.b[slot], step * direction.weights[i], block.lower[slot], block.upper[slot]
        )
    for i in range(block.size):
        block.gradient[i] -= step * direction.effect[i]
    return blocking


cdef Py_ssize_t pivot(
    Block* block, const BlockRoutines* routines, Dot dot, double tolerance, Py_ssize_t max_steps,
    Buffer room, Monitor monitor, Py_ssize_t* basis_size,
) except -1 nogil:
    cdef Basis basis
    cdef Direction direction
    cdef Py_ssize_t capacity = min(block.size, MAX_BASIS) + 1 + MAX_GROUPS
    basis.size, basis.capacity, basis.dot = 0, capacity, dot
    basis.factor = <double*> room.reserve(capacity * (capacity + 4) + block.size, sizeof(double))
    basis.column = basis.factor + capacity * capacity
    direction.weights = basis.column + capacity
    direction.effect = direction.weights + capacity
    basis.members = <Py_ssize_t*> (direction.effect + block.size)
    direction.slots = basis.members + capacity
    choose_references(block, &basis)

    cdef Py_ssize_t entering = -1, blocking, n_steps = 0
    cdef double urge, sign = 0
    while n_steps < max_steps and basis.size < MAX_BASIS:
        if n_steps % 16 == 0:
            monitor.poll()
            if n_steps and monitor.out_of_time():
                break
        if entering < 0:
            entering = choose_entering(block, &basis, &urge)
            if not block.gap > tolerance or in_basis(&basis, entering):
                break
            sign = 1 if (
                block.gradient[entering] > block.gradient[basis.reference[block.group[entering]]]
            ) else -1
        aim(block, routines, &basis, entering, sign, &direction)
        if not 0 < direction.slope < INFINITY:
            break
        blocking = advance(block, &direction)
        n_steps += 1
        if blocking < 0:
            if direction.curvature <= direction.noise:
                break
            append(&basis, entering, direction.curvature)
        elif blocking != entering:
            if remove(&basis, block, blocking):
                continue  # The same variable moves on, with the smaller basis.
            basis.reference[block.group[entering]] = entering
        entering = -1
    basis_size[0] = basis.size
    return n_steps
