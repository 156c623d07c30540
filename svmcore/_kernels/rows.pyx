"""Rows made ready for the vector code."""

cimport cython
from libc.math cimport M_LOG2E, sqrt
from libc.stdint cimport int32_t, uint32_t

from svmcore._kernels.tiles cimport LINEAR, RBF, STRETCH, Kind
from svmcore._runtime.backend cimport routines
from svmcore._runtime.matrix cimport Row, value_at
from svmcore._runtime.memory cimport ceil_div, data_of, prefetch_run, round_up

import numpy as np

from svmcore._tuning import kernel as tuning
from svmcore._kernels.formula import KINDS


cdef const TileRoutines* tile_routines(Py_ssize_t itemsize) except NULL:
    return <const TileRoutines*> routines("svmcore._kernels.tiles_simd", itemsize)


def quantising_pays(layout):
    """Whether such rows multiply much faster as 16-bit integers, on this processor."""
    return (
        not layout.compact
        and len(layout.centre) >= tuning.QUANTISED_FEATURES
        and tile_routines(4).pairs_are_fast
    )


@cython.final
cdef class Scheme:
    """`precision` is the bytes of a staged value: 8, 4, or 2 for quantised dense rows."""

    def __init__(self, formula, layout, Py_ssize_t precision):
        if precision == 2 and layout.compact:
            raise ValueError("compact rows cannot be quantised")
        self.itemsize = max(precision, 4)
        self.routines = tile_routines(self.itemsize)
        self.cycles_per_value = (layout.work_per_value + tuning.FUNCTION_COST) * self.itemsize / 64

        cdef Plan* plan = &self.plan
        plan.kind = <Kind> <int> KINDS.index(formula.kind)
        plan.gamma, plan.degree = formula.gamma, formula.degree
        plan.coef0 = 0 if plan.kind == LINEAR else formula.coef0
        plan.scale = 1 if plan.kind == LINEAR else sqrt(plan.gamma)
        if plan.kind == RBF:
            plan.scale *= sqrt(2 * M_LOG2E)
        plan.far_half_norm = tuning.FAR_HALF_NORM[self.itemsize]

        plan.compact, plan.quantised = layout.compact, precision == 2
        centre = np.array(layout.centre, np.float64)
        plan.n_common = plan.row_size = len(centre)
        if plan.quantised:
            plan.row_size = ceil_div(plan.n_common, STRETCH) + ceil_div(plan.n_common, 2)
        plan.centre = <const double*> data_of(centre, plan.n_common, sizeof(double))
        self.arrays = [centre]
        if layout.common_columns is not None:
            self.arrays += index_common(plan, layout.common_columns, centre)


cdef list index_common(Plan* plan, common_columns, centre):
    """A table with no probing: of two columns that collide, the loser counts as rare."""
    size = 1 << min(int(common_columns.max(initial=1)), 256 * plan.n_common).bit_length()
    slots = np.full(size, plan.n_common, np.int32)
    positions = np.arange(plan.n_common)
    slots[common_columns % size] = positions
    centre[slots[common_columns % size] != positions] = 0
    columns = np.append(common_columns, -1).astype(np.int32)
    plan.common_columns = <const int32_t*> data_of(columns, len(columns), sizeof(int32_t))
    plan.common_slots = <const int32_t*> data_of(slots, size, sizeof(int32_t))
    plan.slot_mask = size - 1
    return [columns, slots]


cdef inline Py_ssize_t bytes_for(Scheme scheme, Py_ssize_t count) noexcept nogil:
    if not scheme.plan.compact:
        return count * scheme.itemsize
    return round_up((count + 1) * (scheme.itemsize + sizeof(uint32_t)), 8)


cdef inline char* place(Scheme scheme, Staged* row, char* room, Py_ssize_t count) noexcept nogil:
    """Give the row arrays for `count` entries. Returns the end of what they take."""
    row.values = room
    row.columns = <uint32_t*> (room + (count + 1) * scheme.itemsize)
    return room + bytes_for(scheme, count)


@cython.final
cdef class Rows:
    def __init__(self, Scheme scheme not None, Matrix matrix not None):
        self.scheme, self.matrix = scheme, matrix

    cdef Staged* fetch(
        self, const Py_ssize_t* which, Py_ssize_t first, Py_ssize_t count, Buffer scratch,
        Py_ssize_t reserved,
    ) except NULL nogil:
        cdef const Plan* plan = &self.scheme.plan
        cdef Py_ssize_t i, size = count * sizeof(Staged)
        if not self.kept:
            size += plan.n_common * sizeof(double)
            for i in range(first, first + count):
                size += bytes_for(self.scheme, plan.row_size + self.rare_bound(row_at(which, i)))
        cdef Staged* staged = <Staged*> (<char*> scratch.reserve(reserved + size, 1) + reserved)
        if self.kept:
            for i in range(count):
                staged[i] = self.staged[row_at(which, first + i)]
            for i in range(count):
                prefetch_run(staged[i].values, bytes_for(self.scheme, staged[i].count))
            return staged

        cdef double* spare = <double*> (staged + count)
        cdef char* room = <char*> (spare + plan.n_common)
        cdef Py_ssize_t index
        cdef Row row
        for i in range(count):
            row = self.matrix.row(row_at(which, first + min(i + 2, count - 1)))
            prefetch_run(row.values, row.count * row.stride)
            index = row_at(which, first + i)
            row = self.matrix.row(index)
            room = place(self.scheme, staged + i, room, plan.row_size + self.rare_bound(index))
            self.scheme.routines.stage(plan, &row, staged + i, spare)
        return staged

    cdef const Staged* fetch_one(self, Py_ssize_t row, Buffer scratch) except NULL nogil:
        return self.staged + row if self.kept else self.fetch(NULL, row, 1, scratch, 0)

    cdef Py_ssize_t rare_bound(self, Py_ssize_t row) noexcept nogil:
        if self.scheme.plan.common_columns == NULL:
            return 0
        if self.surveyed is not None:
            return (<Staged*> self.surveyed.data)[row].n_rare
        cdef Row entries = self.matrix.row(row)
        cdef Py_ssize_t k, n_filled = 0
        if self.matrix.is_sparse:
            return entries.count
        for k in range(entries.count):
            n_filled += value_at(&entries, k) != 0
        return n_filled

    cdef int survey(self, Team team, bint keep) except -1:
        cdef Py_ssize_t i, size = 0, n_rows = self.matrix.n_rows
        cdef Py_ssize_t n_chunks = self.matrix.n_chunks()
        cdef double cycles = 2.0 * self.matrix.n_stored
        cdef char* room
        self.headers, self.storage = Buffer(), Buffer()
        with nogil:
            self.staged = <Staged*> self.headers.reserve(n_rows, sizeof(Staged))
            if self.scheme.plan.compact or not keep:
                team.run(measure_chunk, <void*> self, n_chunks, cycles)
            if keep:
                for i in range(n_rows):
                    if not self.scheme.plan.compact:
                        self.staged[i].count = self.scheme.plan.row_size
                    size += bytes_for(self.scheme, self.staged[i].count)
                room = <char*> self.storage.reserve(size, 1)
                for i in range(n_rows):
                    room = place(self.scheme, self.staged + i, room, self.staged[i].count)
                team.run(keep_chunk, <void*> self, n_chunks, cycles)
        self.kept, self.surveyed = keep, self.headers
        return 0


cdef int measure_chunk(void* rows, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Py_ssize_t i, first, end
    first, end = (<Rows> rows).matrix.chunk(index)
    for i in range(first, end):
        (<Rows> rows).staged[i] = (<Rows> rows).fetch_one(i, scratch)[0]
    return 0


cdef int keep_chunk(void* rows, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef const Plan* plan = &(<Rows> rows).scheme.plan
    cdef double* spare = <double*> scratch.reserve(plan.n_common, sizeof(double))
    cdef Py_ssize_t i, first, end
    cdef Row row
    first, end = (<Rows> rows).matrix.chunk(index)
    for i in range(first, end):
        row = (<Rows> rows).matrix.row(i)
        (<Rows> rows).scheme.routines.stage(plan, &row, (<Rows> rows).staged + i, spare)
    return 0
