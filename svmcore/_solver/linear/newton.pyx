"""Newton's method on the primal problem.

A squared loss is piecewise quadratic, so Newton steps with a line search end at the optimum. A loss
with a corner is rounded off over a width of 1 / sharpness. Each time the rounded problem is nearly
solved, the rounding is centred on the duals just found, and narrowed. This is the augmented
Lagrangian method, which converges without the width going to 0.

Most rows stay on a straight piece of their loss. So an iteration takes several steps on the rows
near a curved piece, and then searches along their sum with all rows, which keeps it a descent.
"""

cimport cython
from libc.math cimport INFINITY, fabs, isfinite, ldexp, sqrt
from libc.string cimport memcpy, memset

from svmcore._runtime.memory cimport Buffer, data_of
from svmcore._runtime.team cimport Team
from svmcore._solver.linear.design cimport Design
from svmcore._solver.linear.loops cimport Smoothing, Sums, Terms
from svmcore._solver.linear.steps cimport Stepper
from svmcore._solver.linear.stopping cimport Stopping
from svmcore._solver.linear.terms cimport TermSet

import numpy as np

from svmcore._tuning import linear as tuning

cdef double FIRST_SHARPNESS = tuning.FIRST_SHARPNESS
cdef double SHARPENING = tuning.SHARPENING
cdef double NEARLY_SOLVED = tuning.NEARLY_SOLVED
cdef double ROUGHLY_SOLVED = tuning.ROUGHLY_SOLVED
cdef double SETTLED = tuning.SETTLED
cdef double FAST_GAIN = tuning.FAST_GAIN
cdef int MOST_RECENTRINGS = tuning.MOST_RECENTRINGS
cdef double FIRST_TRAVEL = tuning.FIRST_TRAVEL
cdef double OWN_REACH = tuning.OWN_REACH
cdef double LARGEST_NEAR_SHARE = tuning.LARGEST_NEAR_SHARE
cdef double NEAR_ACCURACY = tuning.NEAR_ACCURACY
cdef double NEAR_SMOOTHING_ACCURACY = tuning.NEAR_SMOOTHING_ACCURACY
cdef double FLAT_ENOUGH = tuning.FLAT_ENOUGH
cdef int NEAR_ATTEMPTS = tuning.NEAR_ATTEMPTS
cdef int MOST_NEAR_STEPS = tuning.MOST_NEAR_STEPS
cdef int MOST_PROBES = tuning.MOST_PROBES

cdef double ROUNDING = 1e-14  # bounds the relative error of a long sum


def solve_by_newton(problem, Stepper stepper not None, start, goal):
    """The `Solution` reached from `start`, on the stepper's team. Its duals are the anchors."""
    cdef Newton newton = Newton(problem, stepper, start, goal)
    cdef double start_gap = start.gap
    with nogil:
        newton.begin(start_gap)
        while not newton.is_finished():
            newton.iterate()
    cdef Terms terms = newton.whole.terms
    anchors = np.empty(terms.count)
    memcpy(data_of(anchors, terms.count, sizeof(double)), terms.anchor, anchors.nbytes)
    return newton.stopping.solution(anchors, newton.smoothing.sharpness)


cdef int copy_in(void* destination, array, Py_ssize_t count, Py_ssize_t itemsize) except -1:
    memcpy(destination, data_of(array, count, itemsize), count * itemsize)
    return 0


@cython.final
cdef class Newton:
    cdef Design design
    cdef Team team
    cdef Stepper stepper
    cdef Stopping stopping
    cdef TermSet whole, near
    cdef Buffer places
    cdef Smoothing smoothing
    cdef bint l1
    cdef Py_ssize_t size

    cdef double* weights
    cdef double* combination  # the sum of dual * x, which equals the weights at an L2 optimum
    cdef double* gradient
    cdef double* step
    cdef double* saved_weights
    cdef double* saved_gradient

    cdef double objective, gap
    cdef double strain  # how far the duals have left their anchors
    cdef double smoothing_gap  # the part of the duality gap that only recentring removes
    cdef double recentred_gap  # what that was at the last recentring
    cdef int n_recentrings
    cdef double total_cost
    cdef double travel  # the mean size of the scores' latest move; infinite before the first
    cdef double drift  # the most that rounding in the running sums can have changed the gap by

    def __init__(self, problem, Stepper stepper, start, goal):
        self.design, self.team, self.stepper = problem.design, stepper.team, stepper
        self.size, self.l1 = self.design.size, problem.form.l1
        weights = np.array(start.weights)
        self.stopping = Stopping(goal, weights, start.n_iter, self.team.monitor)
        self.weights = <double*> data_of(weights, self.size, sizeof(double))
        self.combination, self.gradient = stepper.new_vector(), stepper.new_vector()
        self.saved_weights, self.saved_gradient = stepper.new_vector(), stepper.new_vector()
        self.step = stepper.new_vector()
        if problem.form.squared:
            self.smoothing = Smoothing(2, INFINITY, True)
        else:
            self.smoothing = Smoothing(start.sharpness, 1, False)
        self.total_cost, self.travel = problem.costs.sum(), INFINITY

        cdef Py_ssize_t count = len(problem.rows)
        self.whole, self.near = TermSet(self.design, self.team), TermSet(self.design, self.team)
        self.places = Buffer()
        self.whole.resize(count)
        copy_in(self.whole.terms.row, problem.rows, count, sizeof(Py_ssize_t))
        copy_in(self.whole.terms.lower, problem.lower, count, sizeof(double))
        copy_in(self.whole.terms.upper, problem.upper, count, sizeof(double))
        copy_in(self.whole.terms.cost, problem.costs, count, sizeof(double))
        memset(self.whole.terms.anchor, 0, count * sizeof(double))
        memset(self.whole.terms.move, 0, count * sizeof(double))
        if not problem.form.squared and start.duals is not None:
            copy_in(self.whole.terms.anchor, start.duals, count, sizeof(double))

    cdef int begin(self, double start_gap) except -1 nogil:
        self.refresh()
        cdef double first = self.first_sharpness()
        if self.design.loops.dot(self.weights, self.weights, self.size):
            self.travel = FIRST_TRAVEL / first
        if not self.smoothing.sharpness:  # Smoothing over a width leaves a gap of about its square.
            self.smoothing.sharpness = first * max(1, 1 / sqrt(start_gap))
            return self.measure()
        self.measure()
        if not self.smoothing.squared and self.gap > 10 * max(
            start_gap, self.stopping.aim
        ) * self.stopping.scale(self.objective):  # The start comes from some other problem.
            self.smoothing.sharpness = first
            self.measure()
        return 0

    cdef double first_sharpness(self) noexcept nogil:
        """In the units of the scores: those of the margin, or else of the residuals."""
        cdef Terms terms = self.whole.terms
        cdef double total = 0
        cdef Py_ssize_t k
        if not isfinite(terms.upper[0] - terms.lower[0]):
            return FIRST_SHARPNESS
        for k in range(terms.count):
            total += terms.cost[k] * fabs(terms.score[k] - 0.5 * (terms.lower[k] + terms.upper[k]))
        return FIRST_SHARPNESS * self.total_cost / total if total > 1e-200 else FIRST_SHARPNESS

    cdef bint is_finished(self) except -1 nogil:
        cdef double smoothed_objective = self.objective - self.smoothing_gap - self.strain
        return self.stopping.is_due(self.gap, self.objective, smoothed_objective)

    cdef int iterate(self) except -1 nogil:
        cdef double decrease = self.find_step(self.whole), reach = self.travel
        if (
            self.smoothing_gap > 0.5 * self.stopping.aim * self.stopping.scale(self.objective)
            and self.n_recentrings < MOST_RECENTRINGS
            and decrease < NEARLY_SOLVED * self.smoothing_gap
            and decrease < SETTLED * self.strain
            and decrease < ROUGHLY_SOLVED * self.objective
        ):
            self.recentre()
            decrease = self.find_step(self.whole)
            reach += 1 / self.smoothing.sharpness
        if reach < INFINITY and self.select_near(reach):
            self.extend_step(decrease)

        cdef double length = self.advance(self.whole), total = 0
        cdef Terms terms = self.whole.terms
        cdef Py_ssize_t k
        for k in range(terms.count):
            total += terms.cost[k] * fabs(terms.move[k])
        self.travel = length * total / self.total_cost
        self.drift += ROUNDING * length * total
        self.stopping.n_iter += 1
        return self.measure()

    cdef int refresh(self) except -1 nogil:
        """Start the running sums afresh."""
        cdef Terms terms = self.whole.terms
        memset(self.combination, 0, self.size * sizeof(double))
        memset(terms.dual, 0, terms.count * sizeof(double))
        self.drift = 0
        if self.design.loops.dot(self.weights, self.weights, self.size) == 0:
            memset(terms.score, 0, terms.count * sizeof(double))
            return 0
        return self.design.multiply(self.team, terms.row, terms.count, self.weights, terms.score)

    cdef int assess(self, TermSet terms, Sums* sums) except -1 nogil:
        cdef Py_ssize_t j
        terms.assess(self.smoothing, self.combination, sums)
        for j in range(self.size):
            self.gradient[j] = (0 if self.l1 else self.weights[j]) - self.combination[j]
        return 0

    cdef int measure(self) except -1 nogil:
        """Assess all terms, and find the objective and the duality gap."""
        cdef Sums sums
        cdef double gap, penalty = 0, largest = 1
        cdef Py_ssize_t j
        self.assess(self.whole, &sums)
        cdef double residual = 0.5 * self.design.loops.dot(self.gradient, self.gradient, self.size)
        if self.l1:  # Divided by `largest`, the duals are feasible.
            for j in range(self.size):
                penalty += fabs(self.weights[j])
                largest = max(largest, fabs(self.gradient[j]))
            gap = penalty + self.design.loops.dot(self.weights, self.gradient, self.size) / largest
            gap += (1 - 1 / largest) * (1 - 1 / largest) * sums.loss
        else:
            penalty = 0.5 * self.design.loops.dot(self.weights, self.weights, self.size)
            gap = sums.gap + residual
        self.objective, self.smoothing_gap = penalty + sums.loss, sums.gap
        if self.drift > max(gap, ROUNDING * self.stopping.scale(self.objective)):
            self.refresh()
            return self.measure()
        self.drift = max(self.drift, ROUNDING * ROUNDING * residual)
        self.gap, self.strain = gap, sums.strain
        return 0

    cdef int recentre(self) except -1 nogil:
        cdef Terms terms = self.whole.terms
        cdef Py_ssize_t k
        for k in range(terms.count):
            terms.anchor[k] = terms.dual[k] / terms.cost[k]
        if not self.smoothing_gap * FAST_GAIN < self.recentred_gap:
            self.smoothing.sharpness *= SHARPENING
        self.recentred_gap = self.smoothing_gap
        self.n_recentrings += 1
        self.stopping.marked_merit = INFINITY  # It is another function from here on.
        return self.measure()

    cdef double find_step(self, TermSet terms) except? -1 nogil:
        """Returns about twice the decrease that the step promises."""
        self.stepper.find(
            &terms.terms, self.smoothing.sharpness, self.weights, self.gradient, self.step
        )
        return -self.first_slope()

    cdef double first_slope(self) noexcept nogil:
        """The slope along the step. An L1 penalty is replaced by its chord, which lies above it."""
        cdef double slope = 0
        cdef Py_ssize_t j
        if not self.l1:
            return self.design.loops.dot(self.gradient, self.step, self.size)
        for j in range(self.size):
            slope += self.gradient[j] * self.step[j] + (
                fabs(self.weights[j] + self.step[j]) - fabs(self.weights[j])
            )
        return slope

    cdef bint select_near(self, double reach) except -1 nogil:
        """Gather the terms that may reach a curved piece, if they are few enough to gain by it."""
        cdef Terms terms = self.whole.terms
        cdef Py_ssize_t* places = <Py_ssize_t*> self.places.reserve(terms.count, sizeof(Py_ssize_t))
        cdef double width = 1 / self.smoothing.sharpness, score, depth, distance
        cdef Py_ssize_t k, count = 0
        cdef int _
        for k in range(terms.count):
            count += terms.curvature[k] != 0
        if count > LARGEST_NEAR_SHARE * terms.count:
            return False
        for _ in range(NEAR_ATTEMPTS):
            count = 0
            for k in range(terms.count):
                score = terms.score[k] - width * terms.anchor[k]
                depth = min(score - terms.lower[k], terms.upper[k] - score)
                distance = max(depth, -depth - self.smoothing.cap * width)
                places[count] = k
                count += (terms.curvature[k] != 0) | (
                    distance <= reach + OWN_REACH * fabs(terms.move[k])
                )
            if count <= LARGEST_NEAR_SHARE * terms.count:
                self.near.select(self.whole, places, count)
                return True
            reach /= 4
        return False

    cdef int extend_step(self, double decrease) except -1 nogil:
        """Replace the step by the sum of several, taken as if only the near terms could bend."""
        cdef Sums sums
        cdef Py_ssize_t j, _
        cdef double enough = NEAR_ACCURACY * decrease
        if not self.smoothing.squared:
            enough = min(0.1 * decrease, max(enough, NEAR_SMOOTHING_ACCURACY * self.smoothing_gap))
        memcpy(self.saved_weights, self.weights, self.size * sizeof(double))
        memcpy(self.saved_gradient, self.gradient, self.size * sizeof(double))
        for _ in range(MOST_NEAR_STEPS):
            if self.advance(self.near) == 0 or self.team.monitor.out_of_time():
                break
            self.assess(self.near, &sums)
            if not self.find_step(self.near) > enough:
                break
        self.near.restore(self.whole)
        for j in range(self.size):
            self.step[j] = self.weights[j] - self.saved_weights[j]
            self.weights[j], self.gradient[j] = self.saved_weights[j], self.saved_gradient[j]
        return 0

    cdef double advance(self, TermSet chosen) except -1 nogil:
        """Move the weights and these terms' scores along the step. Returns how far."""
        cdef Terms terms = chosen.terms
        self.design.multiply(self.team, terms.row, terms.count, self.step, terms.move)
        cdef double length = self.search(chosen)
        if length:
            self.design.loops.add(self.step, length, self.weights, self.size)
            self.design.loops.add(terms.move, length, terms.score, terms.count)
        return length

    cdef double search(self, TermSet terms) except -1 nogil:
        """Find where the slope, which rises piecewise linearly, is near 0."""
        cdef double first = self.first_slope(), slope, curvature, length = 1
        cdef double stiffness = 0  # of the penalty
        if not self.l1:
            stiffness = self.design.loops.dot(self.step, self.step, self.size)
        cdef double short = 0, long = INFINITY
        cdef Sums sums
        cdef int attempt
        if not first < 0:
            return 0
        for attempt in range(MOST_PROBES):
            terms.probe(self.smoothing, length, &sums)
            slope = first + stiffness * length + sums.rise
            curvature = stiffness + sums.curvature
            if fabs(slope) <= FLAT_ENOUGH * min(-first, curvature * length):
                return length
            if self.l1 and length == 1 and slope < 0:  # The chord holds no further.
                return length
            if slope < 0:
                short = length
            else:
                long = length
            length -= slope / curvature
            if not short < length < long or attempt % 4 == 3:
                # The root may be orders of magnitude away.
                if short == 0:
                    length = ldexp(long, -1 - attempt)
                elif long == INFINITY:
                    length = ldexp(short, 1 + attempt)
                else:
                    length = sqrt(short * long)
        return short
