"""Sequential minimal optimisation on one block, as two vector passes a step.

The pair is chosen by the second-order rule of Fan, Chen and Lin (JMLR 6, 2005): i has the largest
gradient of those that may rise, and j gains most with it: (g_i - g_j)^2 / (K_ii + K_jj - 2 K_ij).
"""

from libc.float cimport DBL_EPSILON, FLT_EPSILON
from libc.math cimport INFINITY, fabs

from svmcore._runtime.simd cimport (
    LANES, REAL_BITS, exported, if_greater, lane, lane_max, load, real, splat, store, vmax, vreal,
)
from svmcore._solver.block cimport PADDING, Block, BlockRoutines
from svmcore._solver.dual cimport MAX_GROUPS, moved_within, unless

cdef enum:
    UNROLL = 4
    SPAN = UNROLL * LANES
    STEPS_A_TURN = 16  # for each of two groups


cdef struct State:
    Py_ssize_t n_spans
    # Gradients are held relative to their group's middle and in units of the starting gap, so
    # that float32 resolves them whatever the problem's scale.
    real* gradient
    real* diagonal
    real* keys  # what the last pass ranked
    real* no_rise[MAX_GROUPS]  # 0 for those of the group that may rise, infinity for the rest
    real* no_fall[MAX_GROUPS]
    double[MAX_GROUPS] middle
    double unit


cdef struct Leader:
    vreal key  # the largest in each lane
    vreal span  # where it was met


cdef inline void enter(Leader* leader, const vreal* keys, vreal span) noexcept nogil:
    cdef vreal best = vmax(vmax(keys[0], keys[1]), vmax(keys[2], keys[3]))
    leader.span = if_greater(best, leader.key, span, leader.span)
    leader.key = vmax(best, leader.key)


cdef inline Py_ssize_t winner(const Leader* leader, const real* keys) noexcept nogil:
    cdef real best = lane_max(leader.key)
    cdef Py_ssize_t i, start = 0, found
    for i in range(LANES):
        if lane(leader.key, i) == best:
            start = <Py_ssize_t> lane(leader.span, i) * SPAN + i
    found = start
    for i in range(1, UNROLL):
        if keys[start + i * LANES] == best:
            found = start + i * LANES
    return found


cdef inline Py_ssize_t update_and_choose_first(
    State state, int group, const real* row_i, const real* row_j, real step
) noexcept nogil:
    cdef Leader leader = Leader(splat(-INFINITY), splat(0))
    cdef const real* no_rise = state.no_rise[group]
    cdef vreal[UNROLL] keys
    cdef vreal g, span = splat(0)
    cdef Py_ssize_t s, u, k
    for s in range(state.n_spans):
        for u in range(UNROLL):
            k = s * SPAN + u * LANES
            g = load(state.gradient + k) - splat(step) * (load(row_i + k) - load(row_j + k))
            store(state.gradient + k, g)
            keys[u] = g - load(no_rise + k)
            store(state.keys + k, keys[u])
        enter(&leader, keys, span)
        span += splat(1)
    return winner(&leader, state.keys)


cdef inline real least_curvature(real diagonal) noexcept nogil:
    """Below this a curvature is rounding noise, and the step runs to a bound."""
    return fabs(diagonal) * (FLT_EPSILON if REAL_BITS == 32 else DBL_EPSILON) + (
        1e-30 if REAL_BITS == 32 else 1e-280
    )


cdef inline Py_ssize_t choose_second(
    State state, int group, Py_ssize_t i, const real* row_i, real* gap
) noexcept nogil:
    cdef Leader leader = Leader(splat(0), splat(0))
    cdef const real* no_fall = state.no_fall[group]
    cdef vreal[UNROLL] keys, drops
    cdef vreal highest = splat(state.keys[i]), diagonal_i = splat(state.diagonal[i])
    cdef vreal floor = splat(least_curvature(state.diagonal[i]))
    cdef vreal curvature, widest = splat(0), span = splat(0)
    cdef Py_ssize_t s, u, k
    for s in range(state.n_spans):
        for u in range(UNROLL):
            k = s * SPAN + u * LANES
            drops[u] = vmax(highest - load(state.gradient + k) - load(no_fall + k), splat(0))
            curvature = diagonal_i + load(state.diagonal + k) - splat(2) * load(row_i + k)
            keys[u] = drops[u] * drops[u] / vmax(curvature, floor)
            store(state.keys + k, keys[u])
        widest = vmax(widest, vmax(vmax(drops[0], drops[1]), vmax(drops[2], drops[3])))
        enter(&leader, keys, span)
        span += splat(1)
    gap[0] = lane_max(widest)
    return winner(&leader, state.keys)


cdef inline const real* row_at(const Block* block, Py_ssize_t slot) noexcept nogil:
    return <const real*> block.values + slot * block.stride


cdef inline void note_room(const Block* block, State* state, Py_ssize_t slot) noexcept nogil:
    state.no_rise[block.group[slot]][slot] = unless(block.b[slot] < block.upper[slot])
    state.no_fall[block.group[slot]][slot] = unless(block.b[slot] > block.lower[slot])


cdef State start(Block* block) noexcept nogil:
    cdef State state
    cdef Py_ssize_t k, group, padded = (block.size + PADDING - 1) // PADDING * PADDING
    cdef double[MAX_GROUPS] highest, lowest
    state.n_spans = (block.size + SPAN - 1) // SPAN
    state.gradient = <real*> block.work
    state.diagonal, state.keys = state.gradient + padded, state.gradient + 2 * padded
    for group in range(block.n_groups):
        state.no_rise[group] = state.gradient + (3 + 2 * group) * padded
        state.no_fall[group] = state.no_rise[group] + padded
        highest[group], lowest[group] = -INFINITY, INFINITY
        for k in range(padded):
            state.no_rise[group][k] = state.no_fall[group][k] = INFINITY
    for k in range(block.size):
        note_room(block, &state, k)
        group = block.group[k]
        highest[group] = max(highest[group], block.gradient[k] - state.no_rise[group][k])
        lowest[group] = min(lowest[group], block.gradient[k] + state.no_fall[group][k])

    state.unit = 0
    for group in range(block.n_groups):
        state.unit = max(state.unit, highest[group] - lowest[group])
        state.middle[group] = (highest[group] + lowest[group]) / 2
        if not fabs(state.middle[group]) < INFINITY:
            state.middle[group] = 0
    for k in range(padded):
        state.gradient[k] = state.diagonal[k] = 0
    if state.unit > 0:
        for k in range(block.size):
            state.gradient[k] = (block.gradient[k] - state.middle[block.group[k]]) / state.unit
            state.diagonal[k] = row_at(block, k)[k]
    return state


cdef inline real move_pair(Block* block, State* state, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    """Raise i and lower j as far as their bounds allow. Returns the step in the gradient's units.

    Rows that are alike have neighbours that will answer the move and call for more of it, so the
    step goes past the pair's own optimum, as in successive over-relaxation.
    """
    cdef double diagonals = <double> state.diagonal[i] + state.diagonal[j]
    cdef double curvature = diagonals - 2 * row_at(block, i)[j]
    cdef double likeness = 1 - curvature / diagonals if 0 < curvature < diagonals else 0
    cdef double step = min(
        (1 + block.overshoot * likeness) * (state.gradient[i] - state.gradient[j]) * state.unit
        / max(curvature, <double> least_curvature(state.diagonal[i])),
        block.upper[i] - block.b[i],
        block.b[j] - block.lower[j],
    )
    block.b[i] = moved_within(block.b[i], step, block.lower[i], block.upper[i])
    block.b[j] = moved_within(block.b[j], -step, block.lower[j], block.upper[j])
    note_room(block, state, i)
    note_room(block, state, j)
    return step / state.unit


cdef Py_ssize_t smo(Block* block, double tolerance, Py_ssize_t max_steps) noexcept nogil:
    cdef State state = start(block)
    block.gap = state.unit
    if not state.unit > tolerance:
        return 0

    cdef Py_ssize_t i = 0, j = 0, k, first, n_steps = 0, turn_end = STEPS_A_TURN
    cdef int group = 0, n_settled = 0
    cdef real gap, step = 0, widest_settled = 0
    while True:
        first = update_and_choose_first(state, group, row_at(block, i), row_at(block, j), step)
        if n_steps >= max_steps:
            break
        i, step = first, 0
        j = choose_second(state, group, i, row_at(block, i), &gap)
        if gap * state.unit > tolerance and state.keys[j] > 0:
            step = move_pair(block, &state, i, j)
            n_steps += 1
            n_settled, widest_settled = 0, 0
            if n_steps < turn_end:
                continue
        else:
            n_settled, widest_settled = n_settled + 1, max(widest_settled, gap)
            if n_settled == block.n_groups:
                block.gap = widest_settled * state.unit
                break
        group, turn_end = (group + 1) % block.n_groups, n_steps + STEPS_A_TURN
    for k in range(block.size):
        block.gradient[k] = state.middle[block.group[k]] + state.gradient[k] * state.unit
    return n_steps


cdef void combine(
    const Block* block, const Py_ssize_t* slots, const double* weights, Py_ssize_t count,
    Py_ssize_t first, Py_ssize_t end, double* out,
) noexcept nogil:
    cdef const real* rows[UNROLL]
    cdef double[UNROLL] factors
    cdef double total
    cdef Py_ssize_t k = 0, u, j
    while k < count:
        for u in range(UNROLL):
            rows[u] = row_at(block, slots[min(k + u, count - 1)])
            factors[u] = weights[k + u] if k + u < count else 0
        for j in range(first, end):
            total = out[j]
            for u in range(UNROLL):
                total += factors[u] * rows[u][j]
            out[j] = total
        k += UNROLL


cdef BlockRoutines table = BlockRoutines(smo=smo, combine=combine)
routines = exported(&table)
