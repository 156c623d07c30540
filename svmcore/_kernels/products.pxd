# Dot products between staged targets and packed sources: where nearly all the time goes.

from libc.stdint cimport uint32_t

from svmcore._kernels.dense cimport multiply_dense
from svmcore._kernels.functions cimport exp2
from svmcore._kernels.packing cimport COMPACT_PANEL, COMPACT_VECTORS, Posting, bucket_of
from svmcore._kernels.tiles cimport TILE_ROWS, Group, Plan, Staged, offset_of
from svmcore._runtime.memory cimport prefetch
from svmcore._runtime.simd cimport LANES, load, real, splat, store, vreal


cdef inline void multiply_common(
    const Staged* target, real offset, const real* panel, const real* offsets, real* tile,
    bint exponentiate,
) noexcept nogil:
    cdef vreal[COMPACT_VECTORS] sums
    cdef const real* sources
    cdef vreal value
    cdef Py_ssize_t k, v
    for v in range(COMPACT_VECTORS):
        sums[v] = load(offsets + v * LANES) + splat(offset)
    for k in range(target.n_rare, target.count):
        value = splat((<const real*> target.values)[k])
        sources = panel + <Py_ssize_t> target.columns[k] * COMPACT_PANEL
        for v in range(COMPACT_VECTORS):
            sums[v] += value * load(sources + v * LANES)
    for v in range(COMPACT_VECTORS):
        store(tile + v * LANES, sums[v])
    # In a loop of its own, or GCC keeps the sums on the stack.
    for v in range(COMPACT_VECTORS if exponentiate else 0):
        store(tile + v * LANES, exp2(load(tile + v * LANES)))


cdef inline void add_rare(const Staged* target, const Group* group, real* tile) noexcept nogil:
    cdef const Posting* postings = <const Posting*> group.postings
    cdef const uint32_t* starts = group.bucket_starts
    cdef uint32_t column, bucket
    cdef Py_ssize_t k, p
    cdef real value
    # Each look-up is two cache misses in a row; started together they overlap.
    for k in range(target.n_rare):
        prefetch(postings + starts[bucket_of(group, target.columns[k])])
    for k in range(target.n_rare):
        column, value = target.columns[k], (<const real*> target.values)[k]
        bucket = bucket_of(group, column)
        for p in range(starts[bucket], starts[bucket + 1]):
            if postings[p].column == column:
                tile[postings[p].source] += value * postings[p].value


cdef inline void multiply_compact(
    const Plan* plan, const Staged* targets, Py_ssize_t count, const Group* group, real* tile,
    bint exponentiate,
) noexcept nogil:
    """The common columns only."""
    cdef Py_ssize_t t, p, first, width = group.width
    for p in range(width // COMPACT_PANEL):
        first = p * COMPACT_PANEL
        for t in range(count):
            multiply_common(
                targets + t,
                offset_of(plan, targets + t),
                <const real*> group.panels + first * plan.n_common,
                <const real*> group.offsets + first,
                tile + t * width + first,
                exponentiate,
            )


cdef inline void multiply(
    const Plan* plan, const Staged* targets, Py_ssize_t count, const Group* group, void* tile
) noexcept nogil:
    cdef Py_ssize_t t = 0, width = group.width
    if not plan.compact:
        while t < count:
            multiply_dense(plan, targets + t, count - t, group, <real*> tile + t * width)
            t += TILE_ROWS
        return
    multiply_compact(plan, targets, count, group, <real*> tile, False)
    if group.n_buckets:
        for t in range(count):
            add_rare(targets + t, group, <real*> tile + t * width)
