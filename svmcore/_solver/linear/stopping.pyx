"""When a linear solver stops."""

cimport cython
from libc.math cimport INFINITY, NAN, fabs, isfinite

from svmcore._tuning import linear as tuning
from svmcore._solver.linear.problem import Solution

cdef Py_ssize_t PATIENCE = tuning.PATIENCE


@cython.final
cdef class Stopping:
    """Follows a solver that has done `n_iter` iterations and changes `weights` in place."""

    def __init__(self, goal, weights, Py_ssize_t n_iter, Monitor monitor not None):
        self.monitor, self.weight_array = monitor, weights
        self.tol, self.aim, self.max_iter, self.ceiling = goal
        self.first_iter = self.n_iter = n_iter
        self.least_gap = self.marked_gap = self.marked_merit = INFINITY

    cdef double scale(self, double objective) noexcept nogil:
        return min(objective, self.ceiling)

    cdef bint is_due(self, double gap, double objective, double merit) except -1 nogil:
        self.gap = max(gap, 0) / self.scale(objective) if objective else 0
        if not isfinite(gap + objective):
            self.gap = NAN
        self.monitor.gap = self.gap
        if not self.gap > self.aim:
            return True

        self.idle += 1
        if self.gap < 0.9 * self.marked_gap:
            self.marked_gap, self.idle = self.gap, 0
        if merit + 1e-12 * fabs(merit) < self.marked_merit:
            self.marked_merit, self.idle = merit, 0
        if self.gap <= min(self.tol, self.least_gap):
            # Converged. Going on towards the aim may add half to the work, and must lose nothing.
            self.max_iter = min(self.max_iter, self.n_iter + self.n_iter // 2 + 2)
            with gil:
                self.best_array = self.weight_array.copy()
        self.least_gap = min(self.gap, self.least_gap)
        # Even a late problem gets one iteration, so that each class has a model.
        return (
            self.n_iter >= self.max_iter
            or self.idle > PATIENCE + self.n_iter // 4
            or (self.n_iter > self.first_iter and self.monitor.out_of_time())
        )

    cdef object solution(self, duals, double sharpness):
        if self.best_array is None or self.gap <= self.least_gap:
            return Solution(self.weight_array, duals, sharpness, self.gap, self.n_iter)
        return Solution(self.best_array, duals, sharpness, self.least_gap, self.n_iter)
