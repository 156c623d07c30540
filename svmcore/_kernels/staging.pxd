# Brings a row of any storage into the one form that the vector code reads.

from libc.stdint cimport int32_t, uint32_t
from libc.string cimport memset

from svmcore._kernels.quantising cimport quantise
from svmcore._kernels.tiles cimport Plan, Staged
from svmcore._runtime.matrix cimport Row, column_at, value_at
from svmcore._runtime.memory cimport ceil_div
from svmcore._runtime.simd cimport dot, real

cdef enum:
    RUN = 256  # entries that are listed at a time


cdef inline Py_ssize_t common_position(const Plan* plan, Py_ssize_t column) noexcept nogil:
    """Where a column stands among the common ones, or -1 if it is rare."""
    if plan.common_columns == NULL:
        return column
    cdef int32_t position = plan.common_slots[column & plan.slot_mask]
    return position if plan.common_columns[position] == column else -1


cdef inline Py_ssize_t list_filled(
    const Row* row, Py_ssize_t first, Py_ssize_t* out
) noexcept nogil:
    """The non-zero entries of a run, found without a branch, which would often be mispredicted."""
    cdef Py_ssize_t k, count = 0
    for k in range(first, min(first + RUN, row.count)):
        out[count] = k
        count += value_at(row, k) != 0
    return count


cdef inline const double* read_common(
    const Plan* plan, Row row, Staged* staged, double* spare
) noexcept nogil:
    """The row's common values, dense. Its rare entries go straight to `staged`."""
    cdef Py_ssize_t[RUN] filled
    cdef Py_ssize_t i, k, column, position
    cdef double value
    staged.n_rare = 0
    if row.columns == NULL and plan.common_columns == NULL:
        if not row.single and row.stride == sizeof(double):
            return <const double*> row.values
        for k in range(row.count):
            spare[k] = value_at(&row, k)
        return spare

    memset(spare, 0, plan.n_common * sizeof(double))
    for k in range(ceil_div(row.count, RUN)):
        for i in range(list_filled(&row, k * RUN, filled)):
            value, column = value_at(&row, filled[i]), column_at(&row, filled[i])
            position = common_position(plan, column)
            if position >= 0:
                spare[position] = value
            else:
                (<real*> staged.values)[staged.n_rare] = value * plan.scale
                staged.columns[staged.n_rare] = plan.n_common + column
                staged.n_rare += 1
    return spare


cdef inline void stage(
    const Plan* plan, const Row* row, Staged* staged, double* spare
) noexcept nogil:
    cdef const double* common = read_common(plan, row[0], staged, spare)
    cdef const double* centre = plan.centre
    cdef double scale = plan.scale
    cdef real* values = <real*> staged.values
    cdef uint32_t* columns = staged.columns
    cdef Py_ssize_t k, count = plan.n_common
    if plan.quantised:
        quantise(plan, common, staged)
        return
    if plan.compact:
        count = staged.n_rare
        for k in range(plan.n_common):
            values[count] = (common[k] - centre[k]) * scale
            columns[count] = k
            count += common[k] != centre[k]
    else:
        for k in range(count):
            values[k] = (common[k] - centre[k]) * scale
    staged.count = count
    staged.half_norm = 0.5 * dot(values, values, count)
