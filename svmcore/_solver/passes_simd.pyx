"""The routines of `block.pxd`, compiled for each vector back end and precision."""

from libc.math cimport INFINITY

from svmcore._runtime.memory cimport prefetch
from svmcore._runtime.simd cimport (
    LANES, dot, exported, lane_max, lane_numbers, load, real, splat, store, to_reals, vmax, vmin,
    vreal,
)
from svmcore._solver.block cimport Block, BlockRoutines, Choice, Pass, row_at
from svmcore._solver.leaders cimport Leader, best_position, enter

cdef enum:
    UNROLL = 4
    SPAN = UNROLL * LANES
    AHEAD = 8 * SPAN  # values of a row that are asked for before they are needed

ctypedef vreal (*KeyAt)(const Pass* data, Py_ssize_t k) noexcept nogil


cdef inline void fetch_ahead(const void* row, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
    """A row is too short for the processor to start following it in time."""
    cdef Py_ssize_t line
    for line in range(count * <int> sizeof(real) // 64):
        prefetch(<const char*> (<const real*> row + first) + 64 * line)


cdef inline void enter_span(Leader* leader, const vreal* keys, vreal start) noexcept nogil:
    cdef vreal best = vmax(keys[0], vmax(keys[1], vmax(keys[2], vmax(keys[3], splat(-INFINITY)))))
    enter(leader, best, start)


cdef inline Choice winner(const Leader* leader, const Pass* data, KeyAt key_at) noexcept nogil:
    """The pass kept only which span won. Look at that span again."""
    cdef Leader within = Leader(splat(-INFINITY), splat(0))
    cdef Py_ssize_t u, start = best_position(leader)
    for u in range(UNROLL):
        enter(&within, key_at(data, start + u * LANES), to_reals(lane_numbers()) + splat(u * LANES))
    return Choice(start + best_position(&within), lane_max(leader.key), 0)


cdef inline vreal rising_gradient(const Pass* data, Py_ssize_t k) noexcept nogil:
    return load(<real*> data.gradient + k) + vmin(splat(0), load(<const real*> data.freedom + k))


cdef Choice update_and_choose_first(const Pass* shared) noexcept nogil:
    cdef Pass data = shared[0]
    cdef Leader leader = Leader(splat(-INFINITY), splat(0))
    cdef vreal[UNROLL] keys
    cdef vreal change, step = splat(data.step), start = splat(0)
    cdef Py_ssize_t u, k, first = 0
    fetch_ahead(data.row_j, 0, AHEAD)
    while first < data.size:
        fetch_ahead(data.row_j, first + AHEAD, SPAN)
        for u in range(UNROLL):
            k = first + u * LANES
            change = load(<const real*> data.row_i + k) - load(<const real*> data.row_j + k)
            store(<real*> data.gradient + k, load(<real*> data.gradient + k) - step * change)
            keys[u] = rising_gradient(&data, k)
        enter_span(&leader, keys, start)
        first += SPAN
        start += splat(SPAN)
    return winner(&leader, &data, rising_gradient)


cdef inline vreal drop(const Pass* data, Py_ssize_t k) noexcept nogil:
    cdef vreal penalty = vmax(splat(0), load(<const real*> data.freedom + k))
    return vmax(splat(data.highest) - load(<real*> data.gradient + k) - penalty, splat(0))


cdef inline vreal gain(const Pass* data, Py_ssize_t k, vreal drop) noexcept nogil:
    cdef vreal diagonals = splat(2 * data.diagonal_i)
    if data.diagonal != NULL:
        diagonals = splat(data.diagonal_i) + load(<const real*> data.diagonal + k)
    cdef vreal curvature = diagonals - splat(2) * load(<const real*> data.row_i + k)
    return drop * drop / vmax(curvature, splat(data.least_curvature))


cdef inline vreal gain_at(const Pass* data, Py_ssize_t k) noexcept nogil:
    return gain(data, k, drop(data, k))


cdef Choice choose_second(const Pass* shared) noexcept nogil:
    cdef Pass data = shared[0]
    cdef Leader leader = Leader(splat(0), splat(0))
    cdef vreal[UNROLL] keys, drops
    cdef vreal widest = splat(0), start = splat(0)
    cdef Py_ssize_t u, first = 0
    fetch_ahead(data.row_i, 0, AHEAD)
    while first < data.size:
        fetch_ahead(data.row_i, first + AHEAD, SPAN)
        for u in range(UNROLL):
            drops[u] = drop(&data, first + u * LANES)
            keys[u] = gain(&data, first + u * LANES, drops[u])
        widest = vmax(widest, vmax(vmax(drops[0], drops[1]), vmax(drops[2], drops[3])))
        enter_span(&leader, keys, start)
        first += SPAN
        start += splat(SPAN)
    cdef Choice choice = winner(&leader, &data, gain_at)
    choice.widest = lane_max(widest)
    return choice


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
            rows[u] = <const real*> row_at(block, slots[min(k + u, count - 1)])
            factors[u] = weights[k + u] if k + u < count else 0
        for j in range(first, end):
            total = out[j]
            for u in range(UNROLL):
                total += factors[u] * rows[u][j]
            out[j] = total
        k += UNROLL


cdef double reals_dot(const void* a, const void* b, Py_ssize_t count) noexcept nogil:
    return dot(<const real*> a, <const real*> b, count)


cdef BlockRoutines table = BlockRoutines(
    dot=reals_dot,
    update_and_choose_first=update_and_choose_first,
    choose_second=choose_second,
    combine=combine,
)
routines = exported(&table)
