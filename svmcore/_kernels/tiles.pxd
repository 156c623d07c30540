# The contract between the vector code (`tiles_simd.pyx`) and the code that steers it.
#
# A tile holds the kernel values between a few *targets*, read row by row, and one group of
# *sources*, packed so that each vector lane is a source. Every `void*` here points to reals of the
# precision that the routines were built for.

from libc.stdint cimport int32_t, uint32_t

from svmcore._runtime.matrix cimport Row

cdef enum Kind:  # in the order of formula.KINDS
    LINEAR
    POLY
    RBF
    SIGMOID

cdef enum:
    TILE_ROWS = 6  # targets that share each load of the sources
    STRETCH = 64  # features of a quantised row that share a step
    STRETCH_SIZE = 1 + STRETCH // 2  # in reals


cdef struct Plan:
    # The kernel function, and how rows are staged for it; see `layout.py`.
    Kind kind
    int degree
    double gamma, coef0
    double scale  # applied to both rows, so that their product is the function's argument
    double far_half_norm  # RBF: beyond it, |x|^2 + |z|^2 - 2 x.z has lost too many digits
    bint compact, quantised
    Py_ssize_t n_common
    Py_ssize_t row_size  # the reals that the common columns take: fewer than they, if quantised
    const double* centre
    const int32_t* common_columns  # NULL if every column is common
    const int32_t* common_slots  # column & slot_mask -> the only position that it can have
    Py_ssize_t slot_mask


cdef struct Staged:
    # A row, centred, scaled and rounded. If not compact, it is `row_size` values with no columns.
    # If compact: first the rare entries, whose column is `n_common` + the input's, then the
    # non-zero common ones.
    void* values
    uint32_t* columns
    int32_t n_rare, count
    double half_norm


cdef inline double offset_of(const Plan* plan, const Staged* target) noexcept nogil:
    """What a target adds to the function's argument."""
    return -target.half_norm if plan.kind == RBF else 0


cdef struct Group:
    Py_ssize_t first, count  # which of the sources
    Py_ssize_t width  # count, rounded up to whole panels; the padding weighs 0
    Py_ssize_t segment
    void* offsets  # width: what each source adds to the argument
    void* weights  # outputs x width
    void* panels  # panels x row_size x panel width
    # Rare entries, hashed by column. Bucket b is postings[bucket_starts[b]:bucket_starts[b + 1]].
    Py_ssize_t n_buckets
    uint32_t* bucket_starts
    void* postings


cdef struct TileRoutines:
    Py_ssize_t dense_panel, compact_panel  # sources in a panel
    Py_ssize_t posting_size
    bint pairs_are_fast  # whether the processor has an instruction for quantised products

    # Fills `staged`, whose arrays need one spare entry. `spare` holds n_common doubles.
    void (*stage)(const Plan* plan, const Row* row, Staged* staged, double* spare) noexcept nogil

    # Fills `group` from `group.count` sources. Row r of `weights` starts at r * `stride`.
    void (*pack)(
        const Plan* plan, const Staged* sources, const double* weights, Py_ssize_t n_outputs,
        Py_ssize_t stride, Group* group,
    ) noexcept nogil

    # Writes the function's arguments to `tile`, which has room for a multiple of TILE_ROWS rows.
    void (*multiply)(
        const Plan* plan, const Staged* targets, Py_ssize_t count, const Group* group, void* tile
    ) noexcept nogil

    # Turns `size` arguments into kernel values, in place.
    void (*apply)(const Plan* plan, void* tile, Py_ssize_t size) noexcept nogil

    # `multiply` and then `apply`.
    void (*evaluate)(
        const Plan* plan, const Staged* targets, Py_ssize_t count, const Group* group, void* tile
    ) noexcept nogil

    # sums[t * stride + columns[r]] += tile row t . the group's weights r. For NULL, column r.
    void (*weigh)(
        const void* tile, Py_ssize_t count, const Group* group, Py_ssize_t n_outputs,
        const Py_ssize_t* columns, double* sums, Py_ssize_t stride,
    ) noexcept nogil

    # For the linear kernel: w += weight * row, and row . w with w in reals.
    void (*accumulate)(const Plan* plan, const Staged* row, double weight, double* w) noexcept nogil
    double (*project)(const Plan* plan, const Staged* row, const void* w) noexcept nogil
