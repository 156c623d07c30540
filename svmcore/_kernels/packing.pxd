# Lays a group of sources out for the vector code: common columns as panels, a source to a lane,
# and rare ones as an inverted index.

from libc.stdint cimport uint32_t
from libc.string cimport memset

from svmcore._kernels.tiles cimport RBF, Group, Plan, Staged
from svmcore._runtime.memory cimport prefetch
from svmcore._runtime.simd cimport (
    LANES, VECTOR_BYTES, exchange, if_lane_has, load, real, store, vreal,
)

cdef enum:
    # Wider panels are no faster with AVX-512's 32 registers, and a short group pads them more.
    DENSE_VECTORS = 2
    DENSE_PANEL = DENSE_VECTORS * LANES
    COMPACT_VECTORS = 8 - 4 * (VECTOR_BYTES // 64)  # at most 256 bytes
    COMPACT_PANEL = COMPACT_VECTORS * LANES


cdef struct Posting:
    uint32_t column
    uint32_t source
    real value


cdef inline uint32_t bucket_of(const Group* group, uint32_t column) noexcept nogil:
    cdef uint32_t mixed = column * <uint32_t> 0x61C88647
    return (<unsigned long long> mixed * group.n_buckets) >> 32


cdef inline void swap_corners(vreal* square, int bit) noexcept nogil:
    """In each part of side 2 * `bit`, the two quarters off the diagonal change places."""
    cdef vreal upper, lower
    cdef int i
    for i in range(LANES if bit < LANES else 0):
        if not i & bit:
            upper, lower = square[i], square[i + bit]
            square[i] = if_lane_has(bit, exchange(lower, bit), upper)
            square[i + bit] = if_lane_has(bit, lower, exchange(upper, bit))


cdef inline void turn_square(const real** rows, Py_ssize_t first, real* panel) noexcept nogil:
    """LANES features of LANES rows, transposed into a panel."""
    cdef vreal[LANES] square
    cdef int i
    for i in range(LANES):
        square[i] = load(rows[i] + first)
        prefetch(rows[i] + first + 4 * LANES)
    swap_corners(square, 1)
    swap_corners(square, 2)
    swap_corners(square, 4)
    swap_corners(square, 8)
    for i in range(LANES):
        store(panel + (first + i) * DENSE_PANEL, square[i])


cdef inline void pack_dense(const Plan* plan, const Staged* sources, Group* group) noexcept nogil:
    cdef const real* rows[LANES]
    cdef real* lanes
    cdef Py_ssize_t v, i, k, first, size = plan.row_size
    for v in range(group.width // LANES):
        first = v * LANES
        lanes = <real*> group.panels + (first - first % DENSE_PANEL) * size + first % DENSE_PANEL
        for i in range(LANES):
            rows[i] = <const real*> sources[min(first + i, group.count - 1)].values
        for k in range(size // LANES):
            turn_square(rows, k * LANES, lanes)
        for k in range(size - size % LANES, size):
            for i in range(LANES):
                lanes[k * DENSE_PANEL + i] = rows[i][k]


cdef inline void pack_compact(const Plan* plan, const Staged* sources, Group* group) noexcept nogil:
    cdef real* lane
    cdef Py_ssize_t s, k
    memset(group.panels, 0, group.width * plan.n_common * sizeof(real))
    for s in range(group.count):
        lane = <real*> group.panels + (s - s % COMPACT_PANEL) * plan.n_common + s % COMPACT_PANEL
        for k in range(sources[s].n_rare, sources[s].count):
            lane[<Py_ssize_t> sources[s].columns[k] * COMPACT_PANEL] = (
                <const real*> sources[s].values
            )[k]


cdef inline void index_rare(const Staged* sources, Group* group) noexcept nogil:
    cdef uint32_t* starts = group.bucket_starts
    cdef Posting* posting
    cdef Py_ssize_t s, k
    cdef uint32_t bucket
    memset(starts, 0, (group.n_buckets + 1) * sizeof(uint32_t))
    for s in range(group.count):
        for k in range(sources[s].n_rare):
            starts[bucket_of(group, sources[s].columns[k])] += 1
    for k in range(group.n_buckets):
        starts[k + 1] += starts[k]
    for s in range(group.count):
        for k in range(sources[s].n_rare):
            bucket = bucket_of(group, sources[s].columns[k])
            starts[bucket] -= 1
            posting = <Posting*> group.postings + starts[bucket]
            posting.column, posting.source = sources[s].columns[k], s
            posting.value = (<const real*> sources[s].values)[k]


cdef inline void pack(
    const Plan* plan, const Staged* sources, const double* weights, Py_ssize_t n_outputs,
    Py_ssize_t stride, Group* group,
) noexcept nogil:
    cdef Py_ssize_t s, r, last = group.count - 1
    for s in range(group.width):
        (<real*> group.offsets)[s] = (
            -sources[min(s, last)].half_norm if plan.kind == RBF else plan.coef0
        )
    for r in range(n_outputs):
        for s in range(group.width):
            (<real*> group.weights)[r * group.width + s] = (
                weights[r * stride + s] if s <= last else 0
            )
    if plan.compact:
        pack_compact(plan, sources, group)
    else:
        pack_dense(plan, sources, group)
    if group.n_buckets:
        index_rare(sources, group)
