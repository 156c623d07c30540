"""Dual coordinate descent for Crammer and Singer's joint multiclass problem.

A row has a dual for each class. They sum to 0; the row's own class has at most its cost, and the
others at most 0. With margin = score + (1 for another class), they are optimal when every dual
below its bound belongs to a class with the largest margin.
"""

cimport cython
from libc.math cimport INFINITY

from svmcore._solver.linear.descent cimport Descent


@cython.final
cdef class JointDescent(Descent):
    """For a `JointProblem`."""

    cdef Py_ssize_t n_classes
    cdef const Py_ssize_t* labels
    cdef unsigned char* dropped  # by term, then class
    cdef double* scores  # by class, then term

    # The term in hand.
    cdef Py_ssize_t n_listed
    cdef Py_ssize_t* classes
    cdef double* margins
    cdef double* rooms  # from each dual up to its bound

    def __init__(self, problem, norms, seed, team):
        self.n_classes = problem.n_classes
        super().__init__(problem, norms, self.n_classes, seed, team)
        self.labels = <Py_ssize_t*> self.view(problem.labels, self.count, sizeof(Py_ssize_t))
        self.dropped = <unsigned char*> self.arena.take(self.count * self.n_classes, 1)
        self.scores = <double*> self.arena.take(self.count * self.n_classes, sizeof(double))
        self.classes = <Py_ssize_t*> self.arena.take(self.n_classes, sizeof(Py_ssize_t))
        self.margins = <double*> self.arena.take(self.n_classes, sizeof(double))
        self.rooms = <double*> self.arena.take(self.n_classes, sizeof(double))

    cdef bint visit(self, Py_ssize_t term) noexcept nogil:
        cdef Py_ssize_t k, model
        self.n_listed = 0
        for model in range(self.n_classes):
            if not self.dropped[term * self.n_classes + model]:
                self.list_class(term, model, self.score(term, model))
        if not self.review(term):
            return False
        cdef double norm = max(self.norms[self.rows[term]], 1e-300), value, change
        cdef double level = self.water_level(norm)
        for k in range(self.n_listed):
            model = self.classes[k]
            change = min(self.rooms[k], (level - self.margins[k]) / norm)
            value = self.duals[model * self.count + term] + change
            if change == self.rooms[k]:
                value = self.bound(term, model)
            if change != 0:
                self.duals[model * self.count + term] = value
                self.dual_objective -= change * (self.margins[k] + 0.5 * norm * change)
                self.add_row(term, model, change)
        return True

    cdef inline double bound(self, Py_ssize_t term, Py_ssize_t model) noexcept nogil:
        return self.costs[term] if model == self.labels[term] else 0

    cdef void list_class(self, Py_ssize_t term, Py_ssize_t model, double score) noexcept nogil:
        self.classes[self.n_listed] = model
        self.margins[self.n_listed] = score + (model != self.labels[term])
        self.rooms[self.n_listed] = self.bound(term, model) - self.duals[model * self.count + term]
        self.n_listed += 1

    cdef bint review(self, Py_ssize_t term) noexcept nogil:
        """Count the gap and violation, and drop idle classes. Returns whether two are left.

        Leaves the margins relative to the largest.
        """
        cdef double highest = -INFINITY, lowest = 0
        cdef Py_ssize_t k, n_kept = 0
        cdef bint idle
        for k in range(self.n_listed):
            highest = max(highest, self.margins[k])
        for k in range(self.n_listed):
            self.margins[k] -= highest
            self.gap -= self.rooms[k] * self.margins[k]
            if self.rooms[k] > 0:
                lowest = min(lowest, self.margins[k])
        self.violation = max(self.violation, -lowest)
        for k in range(self.n_listed):
            idle = self.rooms[k] <= 0 and self.margins[k] < lowest - self.threshold
            self.dropped[term * self.n_classes + self.classes[k]] = idle
            n_kept += not idle
        return n_kept > 1

    cdef double water_level(self, double norm) noexcept nogil:
        """The margin at which the changes, min(room, (level - margin) / norm), sum to 0."""
        cdef double total, level = -INFINITY
        cdef Py_ssize_t k, n_free, n_earlier = self.n_listed + 1
        while True:  # The level only rises, so the free classes only become fewer.
            total, n_free = 0, 0
            for k in range(self.n_listed):
                if self.margins[k] + norm * self.rooms[k] >= level:
                    total += self.margins[k]
                    n_free += 1
                else:
                    total -= norm * self.rooms[k]
            if n_free == 0 or n_free >= n_earlier:
                return level
            level, n_earlier = total / n_free, n_free

    cdef double survey(self) except? -1 nogil:
        cdef Py_ssize_t term, model
        cdef double loss = 0
        for model in range(self.n_classes):
            self.design.multiply(
                self.team, self.rows, self.count, self.weights + model * self.design.size,
                self.scores + model * self.count,
            )
        self.n_active = 0
        for term in range(self.count):
            self.n_listed = 0
            for model in range(self.n_classes):
                self.list_class(term, model, self.scores[model * self.count + term])
            self.active[self.n_active] = term
            self.n_active += self.review(term)
            loss -= self.costs[term] * self.margins[self.labels[term]]
        return loss
