"""Solves a run of problems with one solver, without returning to Python in between."""

from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int8_t

from svmcore._runtime.memory cimport data_of
from svmcore._solver.dual cimport Dual, coefficient
from svmcore._solver.rounds cimport Goal, Solver
from svmcore._solver.start cimport make_feasible


cdef inline double* doubles(array, Py_ssize_t count) except? NULL:
    return <double*> data_of(array, count, sizeof(double))


cdef inline Py_ssize_t* integers(array, Py_ssize_t count) except? NULL:
    return <Py_ssize_t*> data_of(array, count, sizeof(Py_ssize_t))


cdef class Batch:
    """Fills in `solutions`, whose `b` and `scores` start as the guess and the known scores."""

    cdef object arrays
    cdef Dual whole
    cdef Goal goal
    cdef const Py_ssize_t* starts
    cdef const double* known_coefficients
    cdef const double* totals
    cdef const double* gap_unit
    cdef const double* least_spread
    cdef double* offsets
    cdef double* gaps
    cdef double* doubts
    cdef Py_ssize_t* n_steps
    cdef Py_ssize_t* statuses
    cdef Py_ssize_t* kernel_counts

    def __init__(self, problems, known_coefficients, limits, solutions):
        self.arrays = problems, known_coefficients, solutions
        cdef Py_ssize_t n_rows, n_problems
        n_rows, self.whole.copies = problems.linear.shape
        n_problems, self.whole.n_groups = problems.totals.shape
        cdef Py_ssize_t n_variables = n_rows * self.whole.copies
        self.whole.kernel_rows = integers(problems.kernel_rows, n_rows)
        self.whole.linear = doubles(problems.linear, n_variables)
        self.whole.lower = doubles(problems.lower, n_variables)
        self.whole.upper = doubles(problems.upper, n_variables)
        self.whole.group = <int8_t*> data_of(problems.group, n_variables, sizeof(int8_t))
        self.whole.b = doubles(solutions.b, n_variables)
        self.whole.scores = doubles(solutions.scores, n_rows)
        self.starts = integers(problems.starts, n_problems + 1)
        self.known_coefficients = doubles(known_coefficients, n_rows)
        self.totals = doubles(problems.totals, n_problems * self.whole.n_groups)
        self.gap_unit = doubles(problems.gap_unit, n_problems)
        self.least_spread = doubles(problems.least_spread, n_problems)
        self.offsets = doubles(solutions.offsets, n_problems * self.whole.n_groups)
        self.gaps = doubles(solutions.gaps, n_problems)
        self.doubts = doubles(solutions.doubts, n_problems)
        self.n_steps = integers(solutions.n_steps, n_problems)
        self.statuses = integers(solutions.statuses, n_problems)
        self.kernel_counts = integers(solutions.kernel_counts, 2 * n_problems)
        max_steps = PY_SSIZE_T_MAX if limits.max_iter < 0 else min(limits.max_iter, PY_SSIZE_T_MAX)
        self.goal = Goal(limits.tol, 0, max_steps, limits.shrinking, limits.checked)

    def solve(self, Solver solver not None, Py_ssize_t first, Py_ssize_t end):
        cdef Py_ssize_t index
        with nogil:
            for index in range(first, end):
                self.solve_one(solver, index)

    cdef Dual problem(self, Py_ssize_t index) noexcept nogil:
        cdef Dual dual = self.whole
        cdef Py_ssize_t row = self.starts[index], variable = row * dual.copies
        dual.n_rows = self.starts[index + 1] - row
        dual.kernel_rows += row
        dual.scores += row
        dual.linear += variable
        dual.lower += variable
        dual.upper += variable
        dual.group += variable
        dual.b += variable
        return dual

    cdef int solve_one(self, Solver solver, Py_ssize_t index) except -1 nogil:
        cdef Dual dual = self.problem(index)
        cdef const double* known = self.known_coefficients + self.starts[index]
        cdef Py_ssize_t row, group
        solver.update.n_computed = solver.cache.n_computed = solver.cache.n_reused = 0
        make_feasible(&dual, self.totals + index * dual.n_groups)
        solver.update.begin(&dual)
        for row in range(dual.n_rows):
            solver.update.add(row, coefficient(&dual, row) - known[row])
        solver.update.apply(solver.first_kernel, NULL, dual.n_rows)

        cdef Goal goal = self.goal
        goal.tolerance *= self.gap_unit[index]
        goal.least_spread = self.least_spread[index]
        self.statuses[index] = solver.solve(&dual, goal)
        self.gaps[index], self.n_steps[index] = solver.extremes.gap, solver.n_steps
        self.doubts[index] = solver.doubt()
        for group in range(dual.n_groups):
            self.offsets[index * dual.n_groups + group] = solver.extremes.offset[group]
        self.kernel_counts[2 * index] = solver.update.n_computed + solver.cache.n_computed
        self.kernel_counts[2 * index + 1] = solver.cache.n_reused
        return 0
