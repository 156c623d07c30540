"""The routines of `tiles.pxd`, compiled for each vector back end and precision."""

from svmcore._kernels.functions cimport apply
from svmcore._kernels.packing cimport COMPACT_PANEL, DENSE_PANEL, Posting, pack
from svmcore._kernels.products cimport multiply, multiply_compact
from svmcore._kernels.staging cimport stage
from svmcore._kernels.tiles cimport RBF, TILE_ROWS, Group, Plan, Staged, TileRoutines
from svmcore._runtime.simd cimport (
    LANES, PAIRS_ARE_FAST, dot, exported, lane_sum, load, real, splat, vreal,
)


cdef void evaluate(
    const Plan* plan, const Staged* targets, Py_ssize_t count, const Group* group, void* tile
) noexcept nogil:
    if plan.kind == RBF and plan.compact and not group.n_buckets:
        # These products wait on loads, and the exponentials fill the time.
        multiply_compact(plan, targets, count, group, <real*> tile, True)
    else:
        multiply(plan, targets, count, group, tile)
        apply(plan, tile, count * group.width)


cdef inline void weigh_lines(
    const real* tile, Py_ssize_t count, Py_ssize_t width, const real* weights, int n_lines,
    double** sums, Py_ssize_t stride,
) noexcept nogil:
    cdef const real* rows[TILE_ROWS]
    cdef vreal[2][TILE_ROWS] totals
    cdef vreal[2] weight
    cdef vreal values
    cdef Py_ssize_t first = 0, i, v, r
    while first < count:
        for i in range(TILE_ROWS):
            rows[i] = tile + min(first + i, count - 1) * width
            totals[0][i] = totals[1][i] = splat(0)
        for v in range(width // LANES):
            for r in range(n_lines):
                weight[r] = load(weights + r * width + v * LANES)
            for i in range(TILE_ROWS):
                values = load(rows[i] + v * LANES)
                for r in range(n_lines):
                    totals[r][i] += weight[r] * values
        for r in range(n_lines):
            for i in range(TILE_ROWS):
                if first + i < count:
                    sums[r][(first + i) * stride] += lane_sum(totals[r][i])
        first += TILE_ROWS


cdef void weigh(
    const void* tile, Py_ssize_t count, const Group* group, Py_ssize_t n_outputs,
    const Py_ssize_t* columns, double* sums, Py_ssize_t stride,
) noexcept nogil:
    # Two lines at a time give enough independent sums to keep the multipliers busy.
    cdef double* outputs[2]
    cdef const real* weights
    cdef Py_ssize_t i, r = 0
    while r < n_outputs:
        weights = <const real*> group.weights + r * group.width
        for i in range(min(2, n_outputs - r)):
            outputs[i] = sums + (r + i if columns == NULL else columns[r + i])
        if r + 1 < n_outputs:
            weigh_lines(<const real*> tile, count, group.width, weights, 2, outputs, stride)
        else:
            weigh_lines(<const real*> tile, count, group.width, weights, 1, outputs, stride)
        r += 2


cdef void accumulate(const Plan* plan, const Staged* row, double weight, double* w) noexcept nogil:
    cdef const real* values = <const real*> row.values
    cdef Py_ssize_t k
    if plan.compact:
        for k in range(row.count):
            w[row.columns[k]] += weight * values[k]
    else:
        for k in range(row.count):
            w[k] += weight * values[k]


cdef double project(const Plan* plan, const Staged* row, const void* w) noexcept nogil:
    cdef const real* values = <const real*> row.values
    cdef real total = 0
    cdef Py_ssize_t k
    if not plan.compact:
        return dot(values, <const real*> w, row.count)
    for k in range(row.count):
        total += values[k] * (<const real*> w)[row.columns[k]]
    return total


cdef TileRoutines table = TileRoutines(
    dense_panel=DENSE_PANEL,
    compact_panel=COMPACT_PANEL,
    posting_size=sizeof(Posting),
    pairs_are_fast=PAIRS_ARE_FAST,
    stage=stage,
    pack=pack,
    multiply=multiply,
    apply=apply,
    evaluate=evaluate,
    weigh=weigh,
    accumulate=accumulate,
    project=project,
)
routines = exported(&table)
