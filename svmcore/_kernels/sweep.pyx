"""Evaluates targets against sources tile by tile, on all threads.

Each target's sum runs over the groups in order on one thread, so it does not depend on how the
targets were shared out.
"""

from libc.math cimport M_LOG2E
from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from svmcore._kernels.rows cimport Scheme, row_at
from svmcore._kernels.tiles cimport RBF, TILE_ROWS, Plan, Staged
from svmcore._runtime.matrix cimport Row, column_at, value_at
from svmcore._runtime.memory cimport ceil_div, real_at, round_up, set_real

from svmcore._tuning import kernel as tuning

cdef Py_ssize_t GROUP_BYTES = tuning.GROUP_BYTES
cdef Py_ssize_t DENSE_GROUP = tuning.DENSE_GROUP
cdef Py_ssize_t COMPACT_GROUP = tuning.COMPACT_GROUP
cdef Py_ssize_t INDEXED_GROUP = tuning.INDEXED_GROUP
cdef Py_ssize_t INDEXED_GROUP_BYTES = tuning.INDEXED_GROUP_BYTES
cdef Py_ssize_t COMPACT_TILE_ROWS = tuning.COMPACT_TILE_ROWS
cdef Py_ssize_t CHUNK_ROWS = tuning.CHUNK_ROWS
cdef double CHUNK_CYCLES = tuning.CHUNK_CYCLES


cdef struct Job:
    const Sources* sources
    const Targets* targets
    Py_ssize_t chunk_rows, n_chunks
    Py_ssize_t tile_rows, tile_bytes


cdef inline Py_ssize_t panel_size(Scheme scheme) noexcept nogil:
    return scheme.routines.compact_panel if scheme.plan.compact else scheme.routines.dense_panel


cdef Py_ssize_t group_size(Scheme scheme) noexcept nogil:
    cdef Py_ssize_t row_size = max(scheme.plan.row_size, 1)
    cdef Py_ssize_t size = min(INDEXED_GROUP, INDEXED_GROUP_BYTES // (row_size * scheme.itemsize))
    if scheme.plan.common_columns == NULL:
        size = min(
            (COMPACT_GROUP if scheme.plan.compact else DENSE_GROUP) * 4, GROUP_BYTES // row_size
        ) // scheme.itemsize
    return round_up(max(size, 1), panel_size(scheme))


cdef inline void* carve(char* room, Py_ssize_t* used, Py_ssize_t size) noexcept nogil:
    used[0] += round_up(size, 64)
    return NULL if room == NULL else room + used[0] - round_up(size, 64)


cdef Py_ssize_t lay_out(
    Sources* sources, Rows rows, Py_ssize_t first, double max_bytes, char* room
) noexcept nogil:
    """Split a slab into groups and return its bytes. With no `room`, only count them."""
    cdef Py_ssize_t i, n_rare, used = 0, segment = 0, segment_end = sources.count
    cdef Py_ssize_t itemsize = rows.scheme.itemsize, size = group_size(rows.scheme)
    cdef Group group
    sources.n_groups = 0
    while first < sources.count and used < max_bytes:
        if sources.segment_ends != NULL:
            while sources.segment_ends[segment] <= first:
                segment += 1
            segment_end = sources.segment_ends[segment]
        group.first, group.segment = first, segment
        group.count = min(size, segment_end - first)
        group.width = round_up(group.count, panel_size(rows.scheme))
        n_rare = 0
        for i in range(first, first + group.count):
            n_rare += rows.rare_bound(row_at(sources.which, i))
        group.n_buckets = n_rare
        group.offsets = carve(room, &used, group.width * itemsize)
        group.weights = carve(room, &used, group.width * itemsize * sources.n_outputs)
        group.panels = carve(room, &used, group.width * itemsize * rows.scheme.plan.row_size)
        group.bucket_starts = <uint32_t*> carve(room, &used, (n_rare + 1) * sizeof(uint32_t))
        group.postings = carve(room, &used, n_rare * rows.scheme.routines.posting_size)
        if room != NULL:
            sources.groups[sources.n_groups] = group
        sources.n_groups += 1
        first += group.count
    sources.end = first
    return used


cdef int pack_group(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Sources* sources = <Sources*> context
    cdef Group* group = sources.groups + index
    (<Rows> sources.rows).scheme.routines.pack(
        &(<Rows> sources.rows).scheme.plan,
        (<Rows> sources.rows).fetch(sources.which, group.first, group.count, scratch, 0),
        sources.weights + group.first if sources.n_outputs else NULL,
        sources.n_outputs,
        sources.weight_stride,
        group,
    )
    return 0


cdef int pack_slab(Sources* sources, Buffer room, double max_bytes, Team team) except -1 nogil:
    cdef Py_ssize_t first = sources.end
    cdef Py_ssize_t size = lay_out(sources, <Rows> sources.rows, first, max_bytes, NULL)
    # Spare room saves growing again for each slightly larger working set.
    cdef Py_ssize_t needed = size + sources.n_groups * sizeof(Group)
    cdef char* start = <char*> room.reserve(needed if needed <= room.size else needed * 5 // 4, 1)
    sources.groups = <Group*> (start + size)
    lay_out(sources, <Rows> sources.rows, first, max_bytes, start)
    return team.run(pack_group, sources, sources.n_groups, size)


cdef double squared_distance(Row a, Row b) noexcept nogil:
    cdef Py_ssize_t i = 0, j = 0
    cdef double difference, total = 0
    cdef bint from_a, from_b
    while i < a.count or j < b.count:
        from_a = j == b.count or (i < a.count and column_at(&a, i) <= column_at(&b, j))
        from_b = i == a.count or (j < b.count and column_at(&b, j) <= column_at(&a, i))
        difference = (value_at(&a, i) if from_a else 0) - (value_at(&b, j) if from_b else 0)
        total += difference * difference
        i += from_a
        j += from_b
    return total


cdef void mend_far_row(
    const Job* job, Scheme scheme, Py_ssize_t position, double half_norm, const Group* group,
    void* arguments,
) noexcept nogil:
    """Redo from plain differences each RBF argument of a far row that may not be negligible."""
    cdef Row target = (<Rows> job.targets.rows).matrix.row(row_at(job.targets.which, position))
    cdef double negligible = -8.0 * scheme.itemsize - half_norm * (
        1e-4 if scheme.itemsize == 4 else 1e-12
    )
    cdef double distance
    cdef Py_ssize_t s
    for s in range(group.width):
        if s >= group.count:
            set_real(arguments, scheme.itemsize, s, 0)
        elif not real_at(arguments, scheme.itemsize, s) < negligible:
            distance = squared_distance(
                target,
                (<Rows> job.sources.rows).matrix.row(row_at(job.sources.which, group.first + s)),
            )
            set_real(arguments, scheme.itemsize, s, -scheme.plan.gamma * M_LOG2E * distance)


cdef void fill_tile(
    const Job* job, Scheme scheme, const Staged* staged, Py_ssize_t first, Py_ssize_t count,
    const Group* group, char* tile,
) noexcept nogil:
    cdef const Plan* plan = &scheme.plan
    cdef Py_ssize_t t, n_far = 0, row_bytes = group.width * scheme.itemsize
    for t in range(count if plan.kind == RBF else 0):
        n_far += staged[t].half_norm > plan.far_half_norm
    if n_far == 0:
        scheme.routines.evaluate(plan, staged, count, group, tile)
        return
    scheme.routines.multiply(plan, staged, count, group, tile)
    for t in range(count):
        if staged[t].half_norm > plan.far_half_norm:
            mend_far_row(job, scheme, first + t, staged[t].half_norm, group, tile + t * row_bytes)
    scheme.routines.apply(plan, tile, count * group.width)


cdef void run_tile(
    const Job* job, Scheme scheme, const Staged* staged, Py_ssize_t first, Py_ssize_t count,
    const Group* group, char* tile,
) noexcept nogil:
    cdef const Targets* targets = job.targets
    cdef Py_ssize_t t, column, row_bytes = group.width * scheme.itemsize
    fill_tile(job, scheme, staged, first, count, group, tile)
    if targets.block != NULL:
        for t in range(count):
            column = (first + t) * targets.stride + group.first
            memcpy(
                <char*> targets.block + column * scheme.itemsize,
                tile + t * row_bytes,
                group.count * scheme.itemsize,
            )
        return
    cdef const Py_ssize_t* columns = targets.sum_columns
    if columns != NULL:
        columns += group.segment * job.sources.n_outputs
    scheme.routines.weigh(
        tile, count, group, job.sources.n_outputs, columns, targets.sums + first * targets.stride,
        targets.stride,
    )


cdef int run_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef const Job* job = <const Job*> context
    cdef const Targets* targets = job.targets
    # Last first: the rows of a block grow longer, and the longest should not be left to the end.
    cdef Py_ssize_t first = targets.first + (job.n_chunks - 1 - index) * job.chunk_rows
    cdef Py_ssize_t g, t, n_rows, count = min(job.chunk_rows, targets.end - first)
    cdef const Staged* staged = (<Rows> targets.rows).fetch(
        targets.which, first, count, scratch, job.tile_bytes
    )
    cdef const Group* group
    for g in range(job.sources.n_groups):
        group = job.sources.groups + g
        t = 0
        while t < count:
            n_rows = min(job.tile_rows, count - t)
            if targets.block == NULL or group.first < first + t + n_rows:
                run_tile(
                    job, (<Rows> targets.rows).scheme, staged + t, first + t, n_rows, group,
                    <char*> scratch.data,
                )
            t += n_rows
    if targets.half_norms != NULL:
        for t in range(count):
            targets.half_norms[first + t] = staged[t].half_norm
    return 0


cdef int sweep(const Sources* sources, const Targets* targets, Team team) except -1 nogil:
    cdef Py_ssize_t g, widest = 0, n_lanes = 0, n_targets = targets.end - targets.first
    for g in range(sources.n_groups):
        widest = max(widest, sources.groups[g].width)
        n_lanes += sources.groups[g].width
    if n_lanes == 0 or n_targets == 0:
        return 0
    cdef double cycles_per_row = n_lanes * (<Rows> sources.rows).scheme.cycles_per_value
    cdef Job job
    job.sources, job.targets = sources, targets
    job.tile_rows = COMPACT_TILE_ROWS if (<Rows> sources.rows).scheme.plan.compact else TILE_ROWS
    job.tile_bytes = job.tile_rows * widest * (<Rows> sources.rows).scheme.itemsize
    job.chunk_rows = round_up(
        max(<Py_ssize_t> (CHUNK_CYCLES / cycles_per_row), min(CHUNK_ROWS, ceil_div(n_targets, 8))),
        job.tile_rows,
    )
    job.n_chunks = ceil_div(n_targets, job.chunk_rows)
    return team.run(run_chunk, &job, job.n_chunks, cycles_per_row * n_targets)
