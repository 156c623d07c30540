"""Coordinate descent on the dual problem, in random order and with shrinking.

The steps are those of Hsieh, Chang, Lin, Keerthi and Sundararajan (2008). An iteration sweeps the
active terms until they look solved, and then surveys all terms for the true duality gap.
"""

cimport cython
from libc.math cimport INFINITY, fabs, pow

from svmcore._runtime.memory cimport data_of
from svmcore._solver.linear.shuffle cimport shuffle

import numpy as np

from svmcore._tuning import linear as tuning

cdef double SHRINK_SHARE = tuning.SHRINK_SHARE
cdef double OVERSHOOT = tuning.OVERSHOOT
cdef double GAIN_PER_SURVEY = tuning.GAIN_PER_SURVEY
cdef double PASSES_PER_SURVEY = tuning.PASSES_PER_SURVEY

cdef enum:
    TERMS_AHEAD = 2
    CYCLES_PER_POLL = 1_000_000


cdef class Descent:
    """The driver. A subclass holds the loss: it gives `visit` and `survey`."""

    def __init__(self, problem, norms, Py_ssize_t n_models, uint64_t seed, Team team not None):
        self.design, self.team, self.arena, self.arrays = problem.design, team, Arena(), []
        self.random_state = seed
        self.count, self.n_models = len(problem.rows), n_models
        self.rows = <Py_ssize_t*> self.view(problem.rows, self.count, sizeof(Py_ssize_t))
        self.costs = <double*> self.view(problem.costs, self.count, sizeof(double))
        self.norms = <double*> self.view(norms, self.design.matrix.n_rows, sizeof(double))
        self.cost_array = problem.costs
        self.weight_array = np.zeros(n_models * self.design.size)
        self.dual_array = np.zeros((n_models, self.count))
        self.weights = <double*> data_of(self.weight_array, self.weight_array.size, sizeof(double))
        self.duals = <double*> data_of(self.dual_array, self.dual_array.size, sizeof(double))
        self.active = <Py_ssize_t*> self.arena.take(self.count, sizeof(Py_ssize_t))

    def solve(self, duals, goal, double sure_passes=INFINITY, double most_passes=INFINITY):
        """The `Solution` reached from feasible duals, or from None.

        After `sure_passes` over X it goes on only while it is on course to end by `most_passes`.
        """
        cdef Stopping stopping = Stopping(goal, self.weight_array, 0, self.team.monitor)
        cdef Py_ssize_t model, n_weights = self.weight_array.size
        cdef double objective, passes
        if duals is not None:
            np.multiply(duals, self.cost_array, out=self.dual_array)
            with nogil:
                for model in range(self.n_models):
                    self.design.combine(
                        self.team, self.rows, self.count, self.duals + model * self.count,
                        self.weights + model * self.design.size,
                    )
        self.threshold = INFINITY
        with nogil:
            while True:
                self.gap = self.violation = 0
                objective = self.survey()
                objective += 0.5 * self.design.loops.dot(self.weights, self.weights, n_weights)
                self.dual_objective = objective - self.gap
                if stopping.is_due(self.gap, objective, -self.dual_objective):
                    break
                passes = self.products / self.count
                if passes > sure_passes and not (
                    stopping.least_gap < pow(stopping.tol, min(passes / most_passes, 1))
                ):
                    break
                self.iterate(max(stopping.aim, min(stopping.gap, 1) / GAIN_PER_SURVEY), stopping)
                stopping.n_iter += 1
        return stopping.solution((self.dual_array / self.cost_array).ravel(), 0)

    cdef int iterate(self, double aim, Stopping stopping) except -1 nogil:
        cdef double limit = self.products + PASSES_PER_SURVEY * self.count * self.n_models
        self.threshold = max(self.threshold, SHRINK_SHARE * self.violation)
        while self.n_active and self.products < limit:
            self.gap = self.violation = 0
            self.sweep()
            self.threshold = SHRINK_SHARE * self.violation
            if not self.gap > aim * stopping.scale(self.dual_objective):
                break
            if self.team.monitor.out_of_time():
                break
        return 0

    cdef int sweep(self) except -1 nogil:
        cdef Py_ssize_t k, term, count = self.n_active
        cdef Py_ssize_t* active = self.active
        cdef double next_poll = self.products
        shuffle(active, count, &self.random_state)
        self.n_active = 0
        for k in range(count):
            if self.products >= next_poll:
                self.team.monitor.poll()
                next_poll += CYCLES_PER_POLL / self.design.row_cycles
            if k + TERMS_AHEAD < count:
                self.design.loops.prefetch(&self.design.layout, self.rows[active[k + TERMS_AHEAD]])
            term = active[self.n_active] = active[k]
            self.n_active += self.visit(term)
        return 0

    cdef bint visit(self, Py_ssize_t term) noexcept nogil:
        return False

    cdef double survey(self) except? -1 nogil:
        raise NotImplementedError

    cdef void* view(self, array, Py_ssize_t count, Py_ssize_t itemsize) except? NULL:
        self.arrays.append(array)
        return data_of(array, count, itemsize)

    cdef double score(self, Py_ssize_t term, Py_ssize_t model) noexcept nogil:
        cdef double score
        self.products += 1
        cdef const double* weights = self.weights + model * self.design.size
        self.design.loops.multiply(&self.design.layout, self.rows + term, 1, weights, &score)
        return score

    cdef void add_row(self, Py_ssize_t term, Py_ssize_t model, double factor) noexcept nogil:
        self.design.loops.combine(
            &self.design.layout, self.rows + term, 1, &factor,
            self.weights + model * self.design.size,
        )


@cython.final
cdef class IntervalDescent(Descent):
    """For a `Problem` with the L2 penalty. A dual above 0 pushes its score up towards `lower`."""

    cdef const double* lower
    cdef const double* upper
    cdef double* scores
    cdef bint squared

    def __init__(self, problem, norms, seed, team):
        super().__init__(problem, norms, 1, seed, team)
        self.lower = <double*> self.view(problem.lower, self.count, sizeof(double))
        self.upper = <double*> self.view(problem.upper, self.count, sizeof(double))
        self.scores = <double*> self.arena.take(self.count, sizeof(double))
        self.squared = problem.form.squared

    cdef bint visit(self, Py_ssize_t term) noexcept nogil:
        cdef double score = self.score(term, 0), dual = self.duals[term], cost = self.costs[term]
        if not self.review(term, score):
            return False
        cdef double ridge = 0.5 / cost if self.squared else 0
        cdef double curvature = max(self.norms[self.rows[term]] + ridge, 1e-300)
        cdef double below = self.lower[term] - score - ridge * dual
        cdef double above = self.upper[term] - score - ridge * dual
        cdef double stride = (1 if self.squared else OVERSHOOT) / curvature
        cdef double value = max(dual + stride * below, 0) + min(dual + stride * above, 0)
        if not self.squared:
            value = max(-cost, min(value, cost))
        if value != dual:
            self.dual_objective += (
                pushed(value, below, above) - pushed(dual, below, above)
                - 0.5 * curvature * (value - dual) * (value - dual)
            )
            self.duals[term] = value
            self.add_row(term, 0, value - dual)
        return True

    cdef inline bint review(self, Py_ssize_t term, double score) noexcept nogil:
        """Count the term's gap and violation. Returns whether it is worth visiting."""
        cdef double dual = self.duals[term], cost = self.costs[term], violation
        cdef double below = self.lower[term] - score, above = self.upper[term] - score
        self.gap += self.loss(term, score) - pushed(dual, below, above)
        if dual == 0:
            violation = max(below, -above)
        else:
            violation = below if dual > 0 else -above
            if self.squared:
                self.gap += 0.25 * dual * dual / cost
                violation = fabs(violation - 0.5 * fabs(dual) / cost)
            else:
                violation = -violation if fabs(dual) == cost else fabs(violation)
        self.violation = max(self.violation, violation)
        return violation >= -self.threshold

    cdef inline double loss(self, Py_ssize_t term, double score) noexcept nogil:
        cdef double distance = max(self.lower[term] - score, score - self.upper[term], 0)
        return self.costs[term] * distance * (distance if self.squared else 1)

    cdef double survey(self) except? -1 nogil:
        cdef double loss = 0
        cdef Py_ssize_t term
        if self.design.loops.dot(self.weights, self.weights, self.design.size) == 0:
            for term in range(self.count):
                self.scores[term] = 0
        else:
            self.design.multiply(self.team, self.rows, self.count, self.weights, self.scores)
            self.products += self.count
        self.n_active = 0
        for term in range(self.count):
            loss += self.loss(term, self.scores[term])
            self.active[self.n_active] = term
            self.n_active += self.review(term, self.scores[term])
        return loss


cdef inline double pushed(double dual, double below, double above) noexcept nogil:
    """The dual times the way to the end of the interval that it acts from, which is finite."""
    return dual * (below if dual > 0 else above) if dual else 0
