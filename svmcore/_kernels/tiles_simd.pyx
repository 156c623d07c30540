"""The routines of `tiles.pxd`, compiled for each vector back end and precision."""

from svmcore._kernels.functions cimport apply
from svmcore._kernels.packing cimport COMPACT_PANEL, DENSE_PANEL, Posting, pack
from svmcore._kernels.products cimport multiply
from svmcore._kernels.staging cimport dot, stage
from svmcore._kernels.tiles cimport TILE_ROWS, Plan, Staged, TileRoutines
from svmcore._runtime.simd cimport LANES, exported, lane_sum, load, real, splat, vreal


cdef void weigh(
    const void* tile, Py_ssize_t count, Py_ssize_t width, const void* weights, double* sums,
    Py_ssize_t stride,
) noexcept nogil:
    cdef const real* rows[TILE_ROWS]
    cdef vreal[TILE_ROWS] totals
    cdef vreal weight
    cdef Py_ssize_t first = 0, i, v
    while first < count:
        for i in range(TILE_ROWS):
            rows[i] = <const real*> tile + min(first + i, count - 1) * width
            totals[i] = splat(0)
        for v in range(width // LANES):
            weight = load(<const real*> weights + v * LANES)
            for i in range(TILE_ROWS):
                totals[i] += weight * load(rows[i] + v * LANES)
        for i in range(TILE_ROWS):
            if first + i < count:
                sums[(first + i) * stride] += lane_sum(totals[i])
        first += TILE_ROWS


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
    stage=stage,
    pack=pack,
    multiply=multiply,
    apply=apply,
    weigh=weigh,
    accumulate=accumulate,
    project=project,
)
routines = exported(&table)
