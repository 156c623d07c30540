"""The loops declared in `loops.pxd`. They are built in float64 only, whatever X holds."""

from libc.stdint cimport int32_t, int64_t

from svmcore._runtime.matrix cimport integer_at
from svmcore._runtime.memory cimport prefetch_run
from svmcore._runtime.simd cimport (
    LANES, dot, exported, if_greater, lane_sum, load, load_from, mixed_dot, splat, store, vmax,
    vmin, vreal,
)
from svmcore._solver.linear.loops cimport (
    STRIP_DEPTH, STRIP_HEIGHT, Layout, Loops, Smoothing, Sums, Terms,
)


ctypedef fused stored:
    float
    double

ctypedef fused column:
    int32_t
    int64_t

cdef enum:
    ROWS_AHEAD = 8


cdef inline void dense_add(
    const stored* a, double factor, double* total, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t j = 0
    while j + LANES <= count:
        store(total + j, load(total + j) + splat(factor) * load_from(a, sizeof(stored), j))
        j += LANES
    cdef int i
    for i in range(LANES - 1):
        if j + i < count:
            total[j + i] += factor * a[j + i]


cdef inline double sparse_dot(
    const stored* values, const column* columns, Py_ssize_t count, const double* weights
) noexcept nogil:
    cdef double a = 0, b = 0, c = 0, d = 0
    cdef Py_ssize_t k = 0
    while k + 4 <= count:
        a += values[k] * weights[columns[k]]
        b += values[k + 1] * weights[columns[k + 1]]
        c += values[k + 2] * weights[columns[k + 2]]
        d += values[k + 3] * weights[columns[k + 3]]
        k += 4
    while k < count:
        a += values[k] * weights[columns[k]]
        k += 1
    return (a + b) + (c + d)


cdef inline void sparse_add(
    const stored* values, const column* columns, Py_ssize_t count, double factor, double* total
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(count):
        total[columns[k]] += factor * values[k]


cdef inline double row_dot(
    const Layout* X, const stored* values, Py_ssize_t row, const double* weights
) noexcept nogil:
    if X.row_starts == NULL:
        values = <const stored*> (<const char*> values + row * X.row_stride)
        return mixed_dot(values, sizeof(stored), weights, X.n_features)
    cdef Py_ssize_t start = integer_at(X.row_starts, X.first_row.wide, row)
    cdef Py_ssize_t count = integer_at(X.row_starts, X.first_row.wide, row + 1) - start
    if X.first_row.wide:
        return sparse_dot(values + start, <int64_t*> X.first_row.columns + start, count, weights)
    return sparse_dot(values + start, <int32_t*> X.first_row.columns + start, count, weights)


cdef inline void row_add(
    const Layout* X, const stored* values, Py_ssize_t row, double factor, double* total
) noexcept nogil:
    if X.row_starts == NULL:
        values = <const stored*> (<const char*> values + row * X.row_stride)
        dense_add(values, factor, total, X.n_features)
        return
    cdef Py_ssize_t start = integer_at(X.row_starts, X.first_row.wide, row)
    cdef Py_ssize_t count = integer_at(X.row_starts, X.first_row.wide, row + 1) - start
    if X.first_row.wide:
        sparse_add(values + start, <int64_t*> X.first_row.columns + start, count, factor, total)
    else:
        sparse_add(values + start, <int32_t*> X.first_row.columns + start, count, factor, total)


cdef inline void prefetch_row(const Layout* X, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t value_size = X.first_row.stride, index_size = 8 if X.first_row.wide else 4
    if X.row_starts == NULL:
        prefetch_run(X.first_row.values + row * X.row_stride, X.n_features * value_size)
        return
    cdef Py_ssize_t start = integer_at(X.row_starts, X.first_row.wide, row)
    cdef Py_ssize_t count = integer_at(X.row_starts, X.first_row.wide, row + 1) - start
    prefetch_run(X.first_row.values + start * value_size, count * value_size)
    prefetch_run(<const char*> X.first_row.columns + start * index_size, count * index_size)


cdef inline void look_ahead(
    const Layout* X, const Py_ssize_t* rows, Py_ssize_t k, Py_ssize_t count
) noexcept nogil:
    if k + ROWS_AHEAD < count and rows[k + ROWS_AHEAD] != rows[k] + ROWS_AHEAD:
        prefetch_row(X, rows[k + ROWS_AHEAD])


cdef void multiply(
    const Layout* X, const Py_ssize_t* rows, Py_ssize_t count, const double* weights, double* scores
) noexcept nogil:
    cdef double offset = X.bias * weights[X.n_features] if X.bias else 0
    cdef Py_ssize_t k
    for k in range(count):
        look_ahead(X, rows, k, count)
        if X.first_row.single:
            scores[k] = offset + row_dot(X, <float*> X.first_row.values, rows[k], weights)
        else:
            scores[k] = offset + row_dot(X, <double*> X.first_row.values, rows[k], weights)


cdef void combine(
    const Layout* X, const Py_ssize_t* rows, Py_ssize_t count, const double* factors, double* total
) noexcept nogil:
    cdef double factor_sum = 0
    cdef Py_ssize_t k
    for k in range(count):
        look_ahead(X, rows, k, count)
        factor_sum += factors[k]
        if X.first_row.single:
            row_add(X, <float*> X.first_row.values, rows[k], factors[k], total)
        else:
            row_add(X, <double*> X.first_row.values, rows[k], factors[k], total)
    if X.bias:
        total[X.n_features] += X.bias * factor_sum


cdef void update_strip(
    double* matrix, Py_ssize_t top, Py_ssize_t size, Py_ssize_t stride, const double* vectors,
    const double* factors, Py_ssize_t count,
) noexcept nogil:
    cdef double[STRIP_DEPTH][STRIP_HEIGHT] scaled
    cdef vreal[STRIP_HEIGHT] left, right
    cdef vreal left_values, right_values
    cdef double* corner
    cdef Py_ssize_t k, i, j = top - top % (2 * LANES)
    for k in range(count):
        for i in range(STRIP_HEIGHT):
            scaled[k][i] = factors[k] * vectors[k * stride + top + i]
    while j < size:
        for i in range(STRIP_HEIGHT):
            left[i] = right[i] = splat(0)
        for k in range(count):
            left_values = load(vectors + k * stride + j)
            right_values = load(vectors + k * stride + j + LANES)
            for i in range(STRIP_HEIGHT):
                left[i] += splat(scaled[k][i]) * left_values
                right[i] += splat(scaled[k][i]) * right_values
        for i in range(STRIP_HEIGHT):
            corner = matrix + (top + i) * stride + j
            store(corner, load(corner) + left[i])
            store(corner + LANES, load(corner + LANES) + right[i])
        j += 2 * LANES


cdef struct Response:
    vreal dual  # divided by the cost
    vreal curved  # 1 or 0


cdef inline Response respond(
    const Terms* terms, Py_ssize_t k, Smoothing smoothing, vreal score
) noexcept nogil:
    cdef vreal zero = splat(0), cap = splat(smoothing.cap), sharpness = splat(smoothing.sharpness)
    cdef vreal anchor = load(terms.anchor + k)
    cdef vreal up = anchor + sharpness * (load(terms.lower + k) - score)
    cdef vreal down = anchor + sharpness * (load(terms.upper + k) - score)
    cdef vreal pull = vmax(up, -down)  # negative inside the interval
    cdef Response response
    response.dual = vmin(vmax(up, zero), cap) + vmax(vmin(down, zero), -cap)
    response.curved = if_greater(zero, pull, zero, if_greater(cap, pull, splat(1), zero))
    return response


cdef Sums assess(
    const Terms* terms, Py_ssize_t first, Py_ssize_t last, Smoothing smoothing, double* changes
) noexcept nogil:
    cdef vreal zero = splat(0), loss = zero, gap = zero, strain = zero
    cdef vreal score, cost, below, above, distance, dual, shift
    cdef Response response
    cdef Py_ssize_t k = first
    while k < last:
        score, cost = load(terms.score + k), load(terms.cost + k)
        response = respond(terms, k, smoothing, score)
        below, above = load(terms.lower + k) - score, load(terms.upper + k) - score
        distance = vmax(vmax(below, -above), zero)
        if smoothing.squared:
            loss += cost * distance * distance
        else:
            loss += cost * distance
            gap += cost * (distance - response.dual * if_greater(
                response.dual, zero, below, if_greater(zero, response.dual, above, zero)
            ))
            shift = response.dual - load(terms.anchor + k)
            strain += cost * shift * shift
        dual = cost * response.dual
        store(changes + k - first, dual - load(terms.dual + k))
        store(terms.dual + k, dual)
        store(terms.curvature + k, cost * response.curved)
        k += LANES
    return Sums(lane_sum(loss), 0.5 * lane_sum(strain) / smoothing.sharpness, lane_sum(gap), 0, 0)


cdef Sums probe(
    const Terms* terms, Py_ssize_t first, Py_ssize_t last, Smoothing smoothing, double length
) noexcept nogil:
    cdef vreal rise = splat(0), curvature = splat(0), score, move, weighted
    cdef Response before, after
    cdef Py_ssize_t k = first
    while k < last:
        score, move = load(terms.score + k), load(terms.move + k)
        before = respond(terms, k, smoothing, score)
        after = respond(terms, k, smoothing, score + splat(length) * move)
        weighted = load(terms.cost + k) * move
        rise += weighted * (before.dual - after.dual)
        curvature += weighted * move * after.curved
        k += LANES
    return Sums(0, 0, 0, lane_sum(rise), smoothing.sharpness * lane_sum(curvature))


cdef Loops loops
loops.dot, loops.add = dot, dense_add[double]
loops.multiply, loops.combine, loops.prefetch = multiply, combine, prefetch_row
loops.update_strip, loops.assess, loops.probe = update_strip, assess, probe
routines = exported(&loops)
