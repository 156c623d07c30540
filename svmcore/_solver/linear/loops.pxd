# The inner loops of the linear solvers, which `loops_simd.pyx` compiles for each back end.

from svmcore._runtime.matrix cimport Row

cdef enum:
    STRIP_HEIGHT = 6  # rows of a Gram matrix that `update_strip` writes
    STRIP_DEPTH = 48  # the most outer products that it takes at once
    PADDING = 16  # it reads and writes whole multiples of this many columns


cdef struct Layout:
    # Where the rows of X lie. Each row's values are contiguous.
    Row first_row
    Py_ssize_t row_stride  # dense: bytes between rows
    const void* row_starts  # CSR; NULL if dense
    Py_ssize_t n_features
    double bias  # a constant last column; 0 if there is none


cdef struct Terms:
    # Each term costs `cost` times the distance of `score` from [lower, upper], or its square.
    Py_ssize_t count
    Py_ssize_t* row  # the term's row of X
    double* lower
    double* upper
    double* cost
    double* anchor  # the multiplier that the smoothing is centred on, divided by the cost
    double* score  # x . w
    double* move  # x . (the latest step)
    double* dual  # minus the derivative of the smoothed loss, as last assessed
    double* curvature  # the cost if the smoothed loss was quadratic there, else 0


cdef struct Smoothing:
    # dual = cost * clip(sharpness * (the way back into the interval) + anchor, -cap, cap)
    double sharpness
    double cap
    bint squared


cdef struct Sums:
    double loss  # the true one
    double strain  # the sum of cost * (dual / cost - anchor)**2 / (2 * sharpness)
    double gap  # the terms' share of the duality gap
    double rise  # of the smoothed loss's slope, from the start of a step
    double curvature  # the derivative of that


cdef struct Loops:
    double (*dot)(const double* a, const double* b, Py_ssize_t count) noexcept nogil
    # total += factor * a
    void (*add)(const double* a, double factor, double* total, Py_ssize_t count) noexcept nogil
    # scores[k] = X[rows[k]] . weights
    void (*multiply)(
        const Layout* X, const Py_ssize_t* rows, Py_ssize_t count, const double* weights,
        double* scores,
    ) noexcept nogil
    # total += sum of factors[k] * X[rows[k]]
    void (*combine)(
        const Layout* X, const Py_ssize_t* rows, Py_ssize_t count, const double* factors,
        double* total,
    ) noexcept nogil
    # Starts loading a row that will soon be needed.
    void (*prefetch)(const Layout* X, Py_ssize_t row) noexcept nogil
    # Adds the sum of factors[k] * outer(vectors[k], vectors[k]) to the strip of `matrix` at row
    # `top`, from the diagonal rightwards. Entries left of the diagonal are left undefined.
    void (*update_strip)(
        double* matrix, Py_ssize_t top, Py_ssize_t size, Py_ssize_t stride, const double* vectors,
        const double* factors, Py_ssize_t count,
    ) noexcept nogil
    # Updates `dual` and `curvature`, and writes the changes in `dual` from changes[0] on.
    # Gives the loss, the strain and the gap.
    Sums (*assess)(
        const Terms* terms, Py_ssize_t first, Py_ssize_t last, Smoothing smoothing, double* changes
    ) noexcept nogil
    # Gives the rise and the curvature at `length` along the step.
    Sums (*probe)(
        const Terms* terms, Py_ssize_t first, Py_ssize_t last, Smoothing smoothing, double length
    ) noexcept nogil
