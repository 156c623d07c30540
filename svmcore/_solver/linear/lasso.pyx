"""Newton steps under the L1 penalty: coordinate descent on the quadratic model of the loss."""

from libc.math cimport copysign, fabs, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from svmcore._runtime.matrix cimport Row, value_at
from svmcore._runtime.memory cimport Buffer
from svmcore._solver.linear.gram cimport Gram
from svmcore._solver.linear.loops cimport Terms
from svmcore._solver.linear.shuffle cimport shuffle
from svmcore._solver.linear.steps cimport Stepper

from svmcore._tuning import linear as tuning

cdef double GRADIENT_SHARE = tuning.GRADIENT_SHARE
cdef double GRAM_LASSO_ACCURACY = tuning.GRAM_LASSO_ACCURACY
cdef Py_ssize_t MOST_LASSO_SWEEPS = tuning.MOST_LASSO_SWEEPS


cdef class LassoStepper(Stepper):
    """A subclass holds the model: it gives `prepare`, `slope` and `shift`."""

    cdef double* target  # weights + step
    cdef double* diagonal
    cdef Py_ssize_t* order  # the coordinates to visit
    cdef Py_ssize_t n_visited
    cdef bint signs_changed

    def __init__(self, design, team):
        super().__init__(design, team)
        self.target, self.diagonal = self.new_vector(), self.new_vector()
        self.order = <Py_ssize_t*> self.new_vector()

    cdef int find(
        self, const Terms* terms, double sharpness, const double* weights, const double* gradient,
        double* step,
    ) except -1 nogil:
        cdef Py_ssize_t j, sweep
        memcpy(self.target, weights, self.design.size * sizeof(double))
        self.prepare(terms, sharpness, gradient)
        cdef double enough = self.enough(self.sweep())
        cdef bint exact
        for sweep in range(1, MOST_LASSO_SWEEPS):
            self.team.monitor.poll()
            exact, self.signs_changed = self.accelerate(sweep), False
            if not self.sweep() > enough or (exact and not self.signs_changed):
                break
            if self.team.monitor.out_of_time():
                break
        for j in range(self.design.size):
            step[j] = self.target[j] - weights[j]
        return 0

    cdef double sweep(self) noexcept nogil:
        """Minimise along each coordinate in turn. Returns the size of the violations met."""
        cdef double free, value, change, violation = 0
        cdef Py_ssize_t k, j
        for k in range(self.n_visited):
            j = self.order[k]
            free = self.diagonal[j] * self.target[j] - self.slope(j)
            value = 0
            if fabs(free) > 1 and self.diagonal[j] > 0:
                value = (free - copysign(1, free)) / self.diagonal[j]
            change = value - self.target[j]
            if change != 0:
                violation += fabs(change) * self.diagonal[j]
                self.signs_changed |= value * self.target[j] <= 0
                self.target[j] = value
                self.shift(j, change)
        return violation

    cdef int prepare(
        self, const Terms* terms, double sharpness, const double* gradient
    ) except -1 nogil:
        raise NotImplementedError

    cdef double slope(self, Py_ssize_t j) noexcept nogil:
        return 0

    cdef void shift(self, Py_ssize_t j, double change) noexcept nogil:
        pass

    cdef double enough(self, double first_violation) noexcept nogil:
        return GRADIENT_SHARE * first_violation

    cdef bint accelerate(self, Py_ssize_t sweep) except -1 nogil:
        """Returns whether the weights that are not 0 are now optimal for their signs."""
        return False


cdef class GramLassoStepper(LassoStepper):
    """For few features: a sweep never touches X."""

    cdef Gram gram
    cdef double sharpness
    cdef double* slopes
    cdef double* leap

    def __init__(self, design, team):
        super().__init__(design, team)
        self.gram = Gram(design, team)
        self.slopes, self.leap = self.new_vector(), self.new_vector()

    cdef int prepare(
        self, const Terms* terms, double sharpness, const double* gradient
    ) except -1 nogil:
        cdef Py_ssize_t i, j, stride = self.gram.stride
        self.gram.update(terms, sharpness)
        self.sharpness, self.n_visited = sharpness, self.design.size
        for i in range(self.design.size):
            self.order[i], self.slopes[i] = i, gradient[i]
            self.diagonal[i] = sharpness * self.gram.sums[i * stride + i]
            for j in range(i):
                self.gram.sums[i * stride + j] = self.gram.sums[j * stride + i]
        return 0

    cdef double slope(self, Py_ssize_t j) noexcept nogil:
        return self.slopes[j]

    cdef void shift(self, Py_ssize_t j, double change) noexcept nogil:
        self.design.loops.add(
            self.gram.sums + j * self.gram.stride, self.sharpness * change, self.slopes,
            self.design.size,
        )

    cdef double enough(self, double first_violation) noexcept nogil:
        # One stiff row can make the first violation dwarf the penalty's slope of 1.
        return GRAM_LASSO_ACCURACY * min(first_violation, 1)

    cdef bint accelerate(self, Py_ssize_t sweep) except -1 nogil:
        """Correlated features make sweeps crawl, so now and then solve directly."""
        if sweep % (1 + self.design.size // 32):  # A factor costs about so many sweeps.
            return False
        self.gram.factorise(0, self.sharpness, self.target)
        while self.leap_until_blocked():
            self.team.monitor.poll()
        return True

    cdef bint leap_until_blocked(self) noexcept nogil:
        """Head for the optimum with the present signs. Returns whether a weight reached 0 first."""
        cdef Py_ssize_t j, blocking = -1, size = self.design.size
        cdef double change, length = 1
        for j in range(size):
            self.leap[j] = -self.slopes[j] - copysign(1, self.target[j]) if self.target[j] else 0
        self.gram.solve(self.leap)
        for j in range(size):
            if self.target[j] * (self.target[j] + length * self.leap[j]) < 0:
                length, blocking = -self.target[j] / self.leap[j], j
        for j in range(size):
            change = -self.target[j] if j == blocking else length * self.leap[j]
            if change != 0 and self.target[j] != 0:
                self.target[j] += change
                self.shift(j, change)
                if self.target[j] == 0:
                    self.gram.exclude(j)
        return blocking >= 0


cdef struct Entry:
    Py_ssize_t term
    double value


cdef class ColumnLassoStepper(LassoStepper):
    """For many features: copies out the columns that may move, on the rows that have curvature."""

    cdef Buffer entry_buffer, score_buffer
    cdef const double* gradient
    cdef Entry* entries  # scaled by the root of the curvature
    cdef Py_ssize_t* starts  # column j is entries[starts[j]:ends[j]]
    cdef Py_ssize_t* ends
    cdef double* scores  # the copied columns times the step so far
    cdef uint64_t random_state  # always starts at 0
    cdef Py_ssize_t* row_columns
    cdef double* row_values

    def __init__(self, design, team):
        super().__init__(design, team)
        self.entry_buffer, self.score_buffer = Buffer(), Buffer()
        self.starts, self.ends = <Py_ssize_t*> self.new_vector(), <Py_ssize_t*> self.new_vector()
        self.row_columns, self.row_values = <Py_ssize_t*> self.new_vector(), self.new_vector()

    cdef int prepare(
        self, const Terms* terms, double sharpness, const double* gradient
    ) except -1 nogil:
        cdef Py_ssize_t j, count, total = 0
        self.gradient, self.n_visited = gradient, 0
        for j in range(self.design.size):
            self.diagonal[j], self.ends[j] = 0, -1
            if self.target[j] != 0 or fabs(gradient[j]) > 1:
                self.order[self.n_visited], self.ends[j] = j, 0
                self.n_visited += 1
        self.transpose(terms, sharpness, False)
        for j in range(self.design.size):
            if self.ends[j] >= 0:
                count = self.ends[j]
                self.starts[j] = self.ends[j] = total
                total += count
        self.entries = <Entry*> self.entry_buffer.reserve(total, sizeof(Entry))
        self.scores = <double*> self.score_buffer.reserve(terms.count, sizeof(double))
        memset(self.scores, 0, terms.count * sizeof(double))
        return self.transpose(terms, sharpness, True)

    cdef Py_ssize_t read_row(self, Py_ssize_t index) noexcept nogil:
        """`Design.entries`, but of a dense row only the chosen columns."""
        if self.design.matrix.is_sparse:
            return self.design.entries(index, self.row_columns, self.row_values)
        cdef Row row = self.design.matrix.row(index)
        cdef Py_ssize_t j, k, count = 0
        for k in range(self.n_visited):
            j = self.row_columns[count] = self.order[k]
            self.row_values[count] = value_at(&row, j) if j < row.count else self.design.layout.bias
            count += self.row_values[count] != 0
        return count

    cdef bint accelerate(self, Py_ssize_t sweep) except -1 nogil:
        """A fixed order would crawl where columns are alike."""
        shuffle(self.order, self.n_visited, &self.random_state)
        return False

    cdef int transpose(self, const Terms* terms, double sharpness, bint write) except -1 nogil:
        """Advance `ends` past each chosen column's entries, and with `write`, store them."""
        cdef Py_ssize_t k, i, j
        cdef double scale, value
        for k in range(terms.count):
            if k % 256 == 0:
                self.team.monitor.poll()
            if terms.curvature[k] == 0:
                continue
            scale = sqrt(sharpness * terms.curvature[k])
            for i in range(self.read_row(terms.row[k])):
                j = self.row_columns[i]
                if self.ends[j] < 0:
                    continue
                if write:
                    value = scale * self.row_values[i]
                    self.entries[self.ends[j]] = Entry(k, value)
                    self.diagonal[j] += value * value
                self.ends[j] += 1
        return 0

    cdef double slope(self, Py_ssize_t j) noexcept nogil:
        cdef double total = self.gradient[j]
        cdef Py_ssize_t k
        for k in range(self.starts[j], self.ends[j]):
            total += self.entries[k].value * self.scores[self.entries[k].term]
        return total

    cdef void shift(self, Py_ssize_t j, double change) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(self.starts[j], self.ends[j]):
            self.scores[self.entries[k].term] += change * self.entries[k].value
