"""The Hessian of a linear model, kept up to date as rows enter and leave it, and its factor."""

cimport cython
from libc.math cimport sqrt
from libc.string cimport memset

from svmcore._runtime.memory cimport ceil_div, round_up
from svmcore._solver.linear.design cimport part_count
from svmcore._solver.linear.loops cimport PADDING, STRIP_DEPTH, STRIP_HEIGHT

from svmcore._tuning import linear as tuning

cdef double DAMPING = tuning.DAMPING
cdef double MOST_CANCELLATION = tuning.MOST_CANCELLATION
cdef double SPARSE_PRODUCT_COST = tuning.SPARSE_PRODUCT_COST
cdef Py_ssize_t COLUMNS_PER_BAND = tuning.COLUMNS_PER_BAND


@cython.final
cdef class Gram:
    def __init__(self, Design design not None, Team team not None):
        self.design, self.team, self.arena = design, team, Arena()
        self.row_buffer, self.factor_buffer = Buffer(), Buffer()
        self.size = design.size
        cdef Py_ssize_t height = round_up(self.size, STRIP_HEIGHT)
        self.stride = round_up(height, PADDING)
        if self.stride % 64 == 0:  # A column would fall in a few sets of the cache.
            self.stride += 8
        self.area = height * self.stride
        self.sums = <double*> self.arena.take(self.area, sizeof(double))
        self.factor = <double*> self.arena.take(self.area, sizeof(double))
        self.peak = <double*> self.arena.take(self.size, sizeof(double))
        self.multipliers = <double*> self.arena.take(self.size, sizeof(double))
        self.held = <unsigned char*> self.arena.take(design.matrix.n_rows, 1)
        clear(self)

    cdef int update(self, const Terms* terms, double sharpness) except -1 nogil:
        cdef Py_ssize_t k, n_curved = 0, n_changes = 0
        for k in range(terms.count):
            n_curved += terms.curvature[k] != 0
            n_changes += (terms.curvature[k] != 0) != self.held[terms.row[k]]
        if n_changes > n_curved:
            clear(self)
        add_changes(self, terms, min(n_changes, n_curved))
        for k in range(self.size):
            if self.peak[k] > MOST_CANCELLATION * (self.sums[k * self.stride + k] + 1 / sharpness):
                clear(self)
                return add_changes(self, terms, n_curved)
        return 0

    cdef int factorise(self, double ridge, double sharpness, const double* support) except -1 nogil:
        cdef Py_ssize_t i, j, left
        cdef double* row
        memset(self.factor, 0, self.area * sizeof(double))
        for i in range(self.size):
            row = self.factor + i * self.stride
            self.design.loops.add(
                self.sums + i * self.stride + i, sharpness, row + i, self.size - i
            )
            row[i] += ridge + DAMPING * sharpness * self.peak[i]
            if support != NULL:
                for j in range(i, self.size):
                    if support[i] == 0 or support[j] == 0:
                        row[j] = i == j
        self.panel = 0
        while self.panel < self.size:
            factorise_panel(self, ridge, sharpness)
            left = self.size - self.panel - STRIP_DEPTH
            if left > 0:
                self.team.run(
                    eliminate_panel, <void*> self, ceil_div(left, STRIP_HEIGHT),
                    left * left * STRIP_DEPTH / 12.0,
                )
            self.panel += STRIP_DEPTH
        return 0

    cdef void exclude(self, Py_ssize_t j) noexcept nogil:
        # What row j took from the rows below it goes back, as an update of rank one.
        cdef double* rest = self.factor + j * self.stride
        cdef double* row
        cdef double entry, pivot, weight = 1 / rest[j]
        cdef Py_ssize_t i
        for i in range(j):
            self.factor[i * self.stride + j] = 0
        for i in range(j + 1, self.size):
            row = self.factor + i * self.stride + i
            entry, pivot, rest[i] = rest[i], row[0], 0
            if entry != 0:
                self.design.loops.add(row + 1, -entry / pivot, rest + i + 1, self.size - i - 1)
                self.design.loops.add(row, weight * entry * entry / pivot, row, self.size - i)
                self.design.loops.add(rest + i + 1, weight * entry, row + 1, self.size - i - 1)
                weight *= pivot / row[0]
                self.multipliers[i] = -1 / row[0]

    cdef void solve(self, double* vector) noexcept nogil:
        cdef Py_ssize_t i
        cdef double* row
        for i in range(self.size):
            row = self.factor + i * self.stride
            self.design.loops.add(
                row + i + 1, vector[i] * self.multipliers[i], vector + i + 1, self.size - i - 1
            )
        for i in reversed(range(self.size)):
            row = self.factor + i * self.stride
            vector[i] = self.multipliers[i] * (
                self.design.loops.dot(row + i + 1, vector + i + 1, self.size - i - 1) - vector[i]
            )


cdef void clear(Gram gram) noexcept nogil:
    memset(gram.sums, 0, gram.area * sizeof(double))
    memset(gram.peak, 0, gram.size * sizeof(double))
    memset(gram.held, 0, gram.design.matrix.n_rows)


cdef int add_changes(Gram gram, const Terms* terms, Py_ssize_t n_changes) except -1 nogil:
    if n_changes == 0:
        return 0
    cdef Py_ssize_t* rows = <Py_ssize_t*> gram.row_buffer.reserve(n_changes + 1, sizeof(Py_ssize_t))
    cdef double* factors = <double*> gram.factor_buffer.reserve(n_changes + 1, sizeof(double))
    cdef Py_ssize_t k, row, count = 0
    cdef int change
    for k in range(terms.count):
        row = terms.row[k]
        change = (terms.curvature[k] != 0) - gram.held[row]
        gram.held[row] += change
        rows[count], factors[count] = row, change * terms.cost[k]
        count += change != 0

    # Tasks split a small matrix's rows of X among them, and a large one's strips.
    cdef double cycles = count * gram.design.row_cycles * (2 + gram.design.row_cycles / 10)
    gram.n_changes = count
    gram.n_bands = max(1, gram.size // COLUMNS_PER_BAND)
    gram.n_parts = part_count(cycles, gram.area) if gram.n_bands == 1 else 1
    gram.parts = <double*> gram.team.shared.reserve((gram.n_parts - 1) * gram.area, sizeof(double))
    gram.team.run(add_block, <void*> gram, gram.n_parts * gram.n_bands, cycles)
    for k in range(gram.n_parts - 1):
        gram.design.loops.add(gram.parts + k * gram.area, 1, gram.sums, gram.area)
    for k in range(gram.size):
        gram.peak[k] = max(gram.peak[k], gram.sums[k * gram.stride + k])
    return 0


cdef int add_block(void* gram, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef Py_ssize_t n_parts = (<Gram> gram).n_parts
    return add_band(<Gram> gram, index % n_parts, index // n_parts, scratch)


cdef Py_ssize_t band_top(Gram gram, Py_ssize_t band) noexcept nogil:
    """Where the triangle is cut, so that the bands have equal areas."""
    cdef double share = 1 - sqrt(1 - <double> band / gram.n_bands)
    return round_up(<Py_ssize_t> (share * gram.size), STRIP_HEIGHT)


cdef int add_band(Gram gram, Py_ssize_t part, Py_ssize_t band, Buffer scratch) except -1 nogil:
    cdef double* sums = gram.sums
    if part:
        sums = gram.parts + (part - 1) * gram.area
        memset(sums, 0, gram.area * sizeof(double))
    cdef Py_ssize_t stride = gram.stride, top = band_top(gram, band)
    cdef Py_ssize_t bottom = band_top(gram, band + 1)
    cdef double* packed = <double*> scratch.reserve((STRIP_DEPTH + 2) * stride + 2, sizeof(double))
    cdef double* values = packed + STRIP_DEPTH * stride
    cdef Py_ssize_t* columns = <Py_ssize_t*> (values + stride + 1)
    cdef double[STRIP_DEPTH] packed_factors
    cdef const Py_ssize_t* rows = <Py_ssize_t*> gram.row_buffer.data
    cdef const double* factors = <double*> gram.factor_buffer.data
    cdef Py_ssize_t k, strip, count, depth = 0
    cdef Py_ssize_t last = gram.n_changes * (part + 1) // gram.n_parts
    cdef double one = 1
    for k in range(gram.n_changes * part // gram.n_parts, last):
        if k + 4 < last:
            gram.design.loops.prefetch(&gram.design.layout, rows[k + 4])
        count = gram.size
        if gram.design.matrix.is_sparse:
            count = gram.design.entries(rows[k], columns, values)
        if SPARSE_PRODUCT_COST * count * count < gram.size * gram.size:
            add_sparse_product(sums, stride, top, bottom, columns, values, count, factors[k])
        else:
            memset(packed + depth * stride, 0, stride * sizeof(double))
            gram.design.loops.combine(
                &gram.design.layout, rows + k, 1, &one, packed + depth * stride
            )
            packed_factors[depth] = factors[k]
            depth += 1
        if depth == STRIP_DEPTH or (depth and k == last - 1):
            for strip in range(top // STRIP_HEIGHT, bottom // STRIP_HEIGHT):
                gram.design.loops.update_strip(
                    sums, strip * STRIP_HEIGHT, gram.size, stride, packed, packed_factors, depth
                )
            depth = 0
        if k % 512 == 0:
            gram.team.monitor.poll()
    return 0


cdef inline void add_sparse_product(
    double* sums, Py_ssize_t stride, Py_ssize_t top, Py_ssize_t bottom, const Py_ssize_t* columns,
    const double* values, Py_ssize_t count, double factor,
) noexcept nogil:
    cdef Py_ssize_t a, b
    cdef double scaled
    cdef double* row
    for a in range(count):
        if top <= columns[a] < bottom:
            row, scaled = sums + columns[a] * stride, factor * values[a]
            for b in range(a, count):
                row[columns[b]] += scaled * values[b]


cdef void factorise_panel(Gram gram, double ridge, double sharpness) noexcept nogil:
    """Finish STRIP_DEPTH rows of the factor, from which the earlier panels are already gone."""
    cdef Py_ssize_t i, j, first = gram.panel, stride = gram.stride
    cdef double* row
    for i in range(first, min(first + STRIP_DEPTH, gram.size)):
        row = gram.factor + i * stride
        if i % STRIP_HEIGHT == 0 and i > first:
            gram.design.loops.update_strip(
                gram.factor, i, gram.size, stride, gram.factor + first * stride,
                gram.multipliers + first, i - first,
            )
        for j in range(i - i % STRIP_HEIGHT, i):
            gram.design.loops.add(
                gram.factor + j * stride + i, gram.factor[j * stride + i] * gram.multipliers[j],
                row + i, gram.size - i,
            )
        if not row[i] > 0.5 * ridge:  # Lost to rounding. A large pivot still gives a way down.
            row[i] = 1 + sharpness * gram.peak[i]
        gram.multipliers[i] = -1 / row[i]


cdef int eliminate_panel(void* gram, Py_ssize_t strip, Buffer scratch) except -1 nogil:
    cdef Py_ssize_t first = (<Gram> gram).panel, stride = (<Gram> gram).stride
    cdef double* factor = (<Gram> gram).factor
    (<Gram> gram).design.loops.update_strip(
        factor, first + STRIP_DEPTH + strip * STRIP_HEIGHT, (<Gram> gram).size, stride,
        factor + first * stride, (<Gram> gram).multipliers + first, STRIP_DEPTH,
    )
    return 0
