from svmcore._kernels.tiles cimport Group
from svmcore._runtime.memory cimport Buffer
from svmcore._runtime.team cimport Team
from svmcore._kernels.rows cimport Rows


cdef struct Sources:
    # The caller fills these in:
    void* rows  # a Rows
    const Py_ssize_t* which  # NULL for all, in order
    Py_ssize_t count
    const double* weights  # `n_outputs` lines, `weight_stride` apart
    Py_ssize_t n_outputs, weight_stride
    const Py_ssize_t* segment_ends  # rising to `count`; NULL for one segment
    # `pack_slab` sets these:
    Group* groups
    Py_ssize_t n_groups
    Py_ssize_t end  # the sources before it are packed, or were in an earlier slab


cdef struct Targets:
    void* rows  # a Rows
    const Py_ssize_t* which  # NULL for all, in order
    Py_ssize_t first, end
    # Either: sums[t * stride + sum_columns[segment * n_outputs + r]] += K(t, segment) . weights[r]
    double* sums
    const Py_ssize_t* sum_columns  # NULL for column r
    # or, where targets and sources are the same list: block[t * stride + s] = K(t, s) for s <= t.
    void* block
    Py_ssize_t stride
    double* half_norms  # if not NULL, gets each target's


# Packs the next sources into `room`: about `max_bytes` of them, and at least one group.
cdef int pack_slab(Sources* sources, Buffer room, double max_bytes, Team team) except -1 nogil

# Evaluates the targets against the slab that is packed.
cdef int sweep(const Sources* sources, const Targets* targets, Team team) except -1 nogil


cdef inline Sources sources_of(
    Rows rows, const Py_ssize_t* which, Py_ssize_t count, const double* weights,
    Py_ssize_t n_outputs, Py_ssize_t weight_stride,
) noexcept nogil:
    return Sources(<void*> rows, which, count, weights, n_outputs, weight_stride, NULL, NULL, 0, 0)


cdef inline Targets targets_of(
    Rows rows, const Py_ssize_t* which, Py_ssize_t first, Py_ssize_t end, Py_ssize_t stride
) noexcept nogil:
    return Targets(<void*> rows, which, first, end, NULL, NULL, NULL, stride, NULL)
