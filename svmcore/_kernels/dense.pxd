# Dot products of dense rows: TILE_ROWS targets against a panel of sources, summed in registers.

from svmcore._kernels.packing cimport DENSE_PANEL, DENSE_VECTORS
from svmcore._kernels.tiles cimport STRETCH_SIZE, TILE_ROWS, Group, Plan, Staged, offset_of
from svmcore._runtime.memory cimport ceil_div
from svmcore._runtime.simd cimport (
    LANES, add_pair_products, load, real, splat, store, to_reals, vreal, vwhole, whole_zeros,
)

cdef enum:
    N_SUMS = TILE_ROWS * DENSE_VECTORS
    # Long float32 rows are summed in pieces, each from 0, where roundings are ten times smaller.
    PIECE = 128


cdef inline void clear(vreal* sums) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(N_SUMS):
        sums[i] = splat(-0.0)  # Unlike +0, the compiler may leave this out of a sum.


cdef inline void add_products(
    vreal* sums, const real** rows, Py_ssize_t first, Py_ssize_t end, const real* panel
) noexcept nogil:
    cdef vreal[DENSE_VECTORS] sources
    cdef Py_ssize_t k, i, v
    for k in range(first, end):
        for v in range(DENSE_VECTORS):
            sources[v] = load(panel + k * DENSE_PANEL + v * LANES)
        for i in range(TILE_ROWS):
            for v in range(DENSE_VECTORS):
                sums[i * DENSE_VECTORS + v] += splat(rows[i][k]) * sources[v]


cdef inline void add_sums(const vreal* sums, real* totals, Py_ssize_t width) noexcept nogil:
    cdef real* total
    cdef Py_ssize_t i, v
    for i in range(TILE_ROWS):
        for v in range(DENSE_VECTORS):
            total = totals + i * width + v * LANES
            store(total, load(total) + sums[i * DENSE_VECTORS + v])


cdef inline void add_piece(
    real* totals, Py_ssize_t width, const real** rows, Py_ssize_t first, Py_ssize_t end,
    const real* panel,
) noexcept nogil:
    cdef vreal[N_SUMS] sums
    clear(sums)
    add_products(sums, rows, first, end, panel)
    add_sums(sums, totals, width)


cdef inline void add_stretch(
    real* totals, Py_ssize_t width, const real** rows, Py_ssize_t first, Py_ssize_t end,
    const real* panel,
) noexcept nogil:
    """Of quantised rows, whose steps stand at `first`."""
    cdef vwhole[N_SUMS] sums
    cdef vreal[N_SUMS] scaled
    cdef vreal[DENSE_VECTORS] sources
    cdef Py_ssize_t k, i, v
    for i in range(N_SUMS):
        sums[i] = whole_zeros()
    for k in range(first + 1, end):
        for v in range(DENSE_VECTORS):
            sources[v] = load(panel + k * DENSE_PANEL + v * LANES)
        for i in range(TILE_ROWS):
            for v in range(DENSE_VECTORS):
                sums[i * DENSE_VECTORS + v] = add_pair_products(
                    sums[i * DENSE_VECTORS + v], rows[i] + k, sources[v]
                )
    for i in range(TILE_ROWS):
        for v in range(DENSE_VECTORS):
            scaled[i * DENSE_VECTORS + v] = to_reals(sums[i * DENSE_VECTORS + v]) * (
                splat(rows[i][first]) * load(panel + first * DENSE_PANEL + v * LANES)
            )
    add_sums(scaled, totals, width)


cdef inline void add_offsets(
    vreal* sums, const real* row_offsets, const real* offsets
) noexcept nogil:
    cdef Py_ssize_t i, v
    for i in range(TILE_ROWS):
        for v in range(DENSE_VECTORS):
            sums[i * DENSE_VECTORS + v] += load(offsets + v * LANES) + splat(row_offsets[i])


cdef inline void put(const vreal* sums, real* tile, Py_ssize_t width) noexcept nogil:
    cdef Py_ssize_t i, v
    for i in range(TILE_ROWS):
        for v in range(DENSE_VECTORS):
            store(tile + i * width + v * LANES, sums[i * DENSE_VECTORS + v])


cdef inline void multiply_short(
    const real** rows, const real* row_offsets, Py_ssize_t size, Group group, real* tile
) noexcept nogil:
    cdef vreal[N_SUMS] sums
    cdef Py_ssize_t p, first
    for p in range(group.width // DENSE_PANEL):
        first = p * DENSE_PANEL
        clear(sums)
        add_offsets(sums, row_offsets, <const real*> group.offsets + first)
        add_products(sums, rows, 0, size, <const real*> group.panels + first * size)
        put(sums, tile + first, group.width)


cdef inline void multiply_long(
    const real** rows, const real* row_offsets, Py_ssize_t size, Group group, real* tile,
    bint quantised,
) noexcept nogil:
    """The totals gather in the tile: there are not the registers for them too."""
    cdef vreal[N_SUMS] sums
    cdef const real* panel
    cdef Py_ssize_t p, k, first, end, width = group.width
    cdef Py_ssize_t length = STRETCH_SIZE if quantised else PIECE
    for p in range(width // DENSE_PANEL):
        first = p * DENSE_PANEL
        panel = <const real*> group.panels + first * size
        clear(sums)
        put(sums, tile + first, width)
        for k in range(ceil_div(size, length)):
            end = min((k + 1) * length, size)
            if quantised:
                add_stretch(tile + first, width, rows, k * length, end, panel)
            else:
                add_piece(tile + first, width, rows, k * length, end, panel)
        add_offsets(sums, row_offsets, <const real*> group.offsets + first)
        add_sums(sums, tile + first, width)


cdef inline void multiply_dense(
    const Plan* plan, const Staged* targets, Py_ssize_t count, const Group* group, real* tile
) noexcept nogil:
    """Up to TILE_ROWS targets; the last is repeated to fill the tile."""
    cdef const real* rows[TILE_ROWS]
    cdef real[TILE_ROWS] row_offsets
    cdef Py_ssize_t i
    for i in range(TILE_ROWS):
        rows[i] = <const real*> targets[min(i, count - 1)].values
        row_offsets[i] = offset_of(plan, &targets[min(i, count - 1)])
    if sizeof(real) == 4 and (plan.quantised or plan.row_size > PIECE):
        multiply_long(rows, row_offsets, plan.row_size, group[0], tile, plan.quantised)
    else:
        multiply_short(rows, row_offsets, plan.row_size, group[0], tile)
