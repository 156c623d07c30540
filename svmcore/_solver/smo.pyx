"""Sequential minimal optimisation on one block, as two vector passes a step.

The pair is chosen by the second-order rule of Fan, Chen and Lin (JMLR 6, 2005): i has the largest
gradient of those that may rise, and j gains most with it: (g_i - g_j)^2 / (K_ii + K_jj - 2 K_ij).
"""

from libc.math cimport INFINITY, NAN, isfinite

from svmcore._runtime.memory cimport real_at, round_up, set_real
from svmcore._solver.block cimport PADDING, Choice, Pass, least_curvature, row_at
from svmcore._solver.dual cimport MAX_GROUPS, moved_within, unless

cdef enum:
    STEPS_A_TURN = 16  # for each of two groups


cdef struct State:
    Pass data
    void* freedom[MAX_GROUPS]  # the other group takes no part
    # Gradients are held relative to their group's middle and in units of the starting gap, so
    # that float32 resolves them whatever the problem's scale.
    double[MAX_GROUPS] middle
    double unit


cdef inline double freedom_of(bint may_rise, bint may_fall) noexcept nogil:
    """Infinity less infinity is the NaN of a variable that cannot move."""
    return unless(may_fall) - unless(may_rise)


cdef inline void note_freedom(const Block* block, State* state, Py_ssize_t slot) noexcept nogil:
    set_real(
        state.freedom[block.group[slot]], block.itemsize, slot,
        freedom_of(block.b[slot] < block.upper[slot], block.b[slot] > block.lower[slot]),
    )


cdef int start(State* state, const Block* shared, Buffer room) except -1 nogil:
    cdef Block block = shared[0]  # A copy stays in registers.
    cdef Py_ssize_t k, group, itemsize = block.itemsize, padded = round_up(block.size, PADDING)
    cdef char* arrays = <char*> room.reserve((1 + MAX_GROUPS) * round_up(padded, 1024), itemsize)
    cdef void* freedom
    cdef double highest, lowest
    cdef bint may_rise, may_fall
    state.data.size, state.data.gradient, state.unit = block.size, arrays, 0
    state.data.diagonal = block.diagonal if block.diagonal_varies else NULL
    for group in range(block.n_groups):
        state.freedom[group] = freedom = arrays + (1 + group) * padded * itemsize
        highest, lowest = -INFINITY, INFINITY
        for k in range(block.size):
            may_rise = (block.group[k] == group) & (block.b[k] < block.upper[k])
            may_fall = (block.group[k] == group) & (block.b[k] > block.lower[k])
            set_real(freedom, itemsize, k, freedom_of(may_rise, may_fall))
            highest = max(highest, block.gradient[k] - unless(may_rise))
            lowest = min(lowest, block.gradient[k] + unless(may_fall))
        for k in range(block.size, padded):
            set_real(freedom, itemsize, k, NAN)
        state.unit = max(state.unit, highest - lowest)
        state.middle[group] = (highest + lowest) / 2 if isfinite(highest + lowest) else 0

    cdef double scale = 1 / state.unit
    for k in range(block.size):
        set_real(arrays, itemsize, k, (block.gradient[k] - state.middle[block.group[k]]) * scale)
    for k in range(block.size, padded):
        set_real(arrays, itemsize, k, 0)
    return 0


cdef inline void move_pair(
    Block* block, State* state, Py_ssize_t i, Py_ssize_t j, double overshoot
) noexcept nogil:
    """Raise i and lower j, and leave the change for the next pass to apply.

    Rows that are alike have neighbours that will answer the move and call for more of it, so the
    step goes past the pair's own optimum, as in successive over-relaxation.
    """
    cdef Pass* data = &state.data
    cdef double diagonals = data.diagonal_i + real_at(block.diagonal, block.itemsize, j)
    cdef double curvature = diagonals - 2 * real_at(data.row_i, block.itemsize, j)
    cdef double likeness = 1 - curvature / diagonals if 0 < curvature < diagonals else 0
    cdef double drop = (data.highest - real_at(data.gradient, block.itemsize, j)) * state.unit
    cdef double step = min(
        (1 + overshoot * likeness) * drop / max(curvature, data.least_curvature),
        block.upper[i] - block.b[i],
        block.b[j] - block.lower[j],
    )
    block.b[i] = moved_within(block.b[i], step, block.lower[i], block.upper[i])
    block.b[j] = moved_within(block.b[j], -step, block.lower[j], block.upper[j])
    note_freedom(block, state, i)
    note_freedom(block, state, j)
    data.row_j, data.step = row_at(block, j), step / state.unit


cdef Py_ssize_t smo(
    Block* block, const BlockRoutines* routines, double tolerance, Py_ssize_t max_steps,
    double overshoot, Buffer room,
) except -1 nogil:
    cdef State state
    start(&state, block, room)
    if not state.unit > tolerance:
        return 0

    cdef Pass* data = &state.data
    cdef Choice first, second
    cdef Py_ssize_t k, n_steps = 0, turn_end = STEPS_A_TURN
    cdef int group = 0, n_settled = 0
    cdef double slack = block.ignored_drop / state.unit
    data.row_i = data.row_j = block.values
    data.step = 0
    while n_settled < block.n_groups:
        data.freedom = state.freedom[group]
        first = routines.update_and_choose_first(data)
        if n_steps >= max_steps:
            break
        data.row_i, data.highest, data.step = row_at(block, first.slot), first.key - slack, 0
        data.diagonal_i = real_at(block.diagonal, block.itemsize, first.slot)
        data.least_curvature = least_curvature(block, data.diagonal_i)
        second = routines.choose_second(data)
        data.highest = first.key
        if (second.widest + slack) * state.unit > tolerance and second.key > 0:
            move_pair(block, &state, first.slot, second.slot, overshoot)
            n_steps, n_settled = n_steps + 1, 0
            if n_steps < turn_end:
                continue
        else:
            n_settled += 1
        group, turn_end = (group + 1) % block.n_groups, n_steps + STEPS_A_TURN
    for k in range(block.size):
        block.gradient[k] = state.middle[block.group[k]] + state.unit * real_at(
            data.gradient, block.itemsize, k
        )
    return n_steps
