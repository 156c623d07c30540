"""Solves a run of problems with one solver, without returning to Python in between."""

from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.float cimport DBL_EPSILON
from libc.math cimport fabs
from libc.stdint cimport int8_t

from svmcore._runtime.memory cimport data_of
from svmcore._solver.bundle cimport MAX_MEMBERS, Member
from svmcore._solver.doubts cimport CARRIED
from svmcore._solver.dual cimport Dual, coefficient, linear_term, squared_norm
from svmcore._solver.progress cimport Status
from svmcore._solver.rounds cimport Goal
from svmcore._solver.seeding cimport count_instalments, seed
from svmcore._solver.solver cimport Solver
from svmcore._solver.start cimport follow_bounds, make_feasible


cdef inline double* doubles(array, Py_ssize_t count) except? NULL:
    return <double*> data_of(array, count, sizeof(double))


cdef inline Py_ssize_t* integers(array, Py_ssize_t count) except? NULL:
    return <Py_ssize_t*> data_of(array, count, sizeof(Py_ssize_t))


cdef class Batch:
    """Fills in `solutions`, whose `b`, `scores` and `errors` come in as the start's.

    The problems are `n_members` series of equal length, and bundle i has the i-th of each.
    """

    cdef object arrays
    cdef Dual whole
    cdef Goal goal
    cdef double tol, growth
    cdef Py_ssize_t n_members, n_bundles
    cdef const Py_ssize_t* starts
    cdef const double* known_coefficients
    cdef const double* totals
    cdef const double* gap_unit
    cdef const double* least_spread
    cdef double* offsets
    cdef double* gaps
    cdef double* errors
    cdef double* linear_terms
    cdef double* squared_norms
    cdef Py_ssize_t* n_steps
    cdef Py_ssize_t* statuses
    cdef Py_ssize_t* kernel_counts

    def __init__(self, problems, Py_ssize_t n_members, start, limits, solutions):
        self.arrays, self.growth = (problems, start, solutions), start.growth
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
        self.known_coefficients = doubles(start.known_coefficients, n_rows)
        self.totals = doubles(problems.totals, n_problems * self.whole.n_groups)
        self.gap_unit = doubles(problems.gap_unit, n_problems)
        self.least_spread = doubles(problems.least_spread, n_problems)
        self.offsets = doubles(solutions.offsets, n_problems * self.whole.n_groups)
        self.gaps = doubles(solutions.gaps, n_problems)
        self.errors = doubles(solutions.errors, n_problems)
        self.linear_terms = doubles(solutions.linear_terms, n_problems)
        self.squared_norms = doubles(solutions.squared_norms, n_problems)
        self.n_steps = integers(solutions.n_steps, n_problems)
        self.statuses = integers(solutions.statuses, n_problems)
        self.kernel_counts = integers(solutions.kernel_counts, 2 * n_problems)
        max_steps = PY_SSIZE_T_MAX if limits.max_iter < 0 else min(limits.max_iter, PY_SSIZE_T_MAX)
        self.goal = Goal(max_steps, limits.shrinking, limits.checked, limits.scores_held_out)
        self.tol = limits.tol
        self.n_members, self.n_bundles = n_members, n_problems // n_members

    def solve(self, Solver solver not None, Py_ssize_t first, Py_ssize_t end):
        cdef Py_ssize_t index
        with nogil:
            for index in range(first, end):
                self.solve_bundle(solver, index)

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

    cdef int solve_bundle(self, Solver solver, Py_ssize_t first) except -1 nogil:
        cdef Py_ssize_t k
        self.enlist(solver, first, self.n_members)
        self.move_to_start(solver, first)
        if self.run(solver, first) != Status.CONVERGED and self.n_members > 1:
            for k in range(self.n_members):  # Each goes on alone, to find its own end.
                self.enlist(solver, first + k * self.n_bundles, 1)
                self.run(solver, first + k * self.n_bundles)
        return 0

    cdef void enlist(self, Solver solver, Py_ssize_t first, Py_ssize_t count) noexcept nogil:
        cdef Member* member
        cdef Py_ssize_t k, index
        solver.bundle.size = count
        solver.rounds.reset_counts()
        for k in range(count):
            member, index = &solver.bundle.members[k], first + k * self.n_bundles
            member.dual, member.n_steps = self.problem(index), self.n_steps[index]
            member.tolerance = self.tol * self.gap_unit[index]
            member.least_spread, member.error = self.least_spread[index], self.errors[index]

    cdef int move_to_start(self, Solver solver, Py_ssize_t first) except -1 nogil:
        """Make each guess feasible, and bring the known scores to it."""
        cdef const double* known[MAX_MEMBERS]
        cdef double[MAX_MEMBERS] scales, changes
        cdef double before
        cdef Member* members = solver.bundle.members
        cdef Py_ssize_t k, index, row, n_rows = solver.bundle.shape.n_rows
        cdef const double* totals = self.totals + first * self.whole.n_groups
        solver.rounds.use(solver.kernel, self.goal)
        cdef Py_ssize_t n_instalments = count_instalments(solver.rounds, totals)
        for k in range(self.n_members):
            index = first + k * self.n_bundles
            known[k] = self.known_coefficients + self.starts[index]
            scales[k] = follow_bounds(&members[k].dual, self.growth)
            members[k].error *= scales[k]
            if n_instalments == 0:
                make_feasible(&members[k].dual, self.totals + index * self.whole.n_groups)
        solver.rounds.update.begin()
        for row in range(n_rows):
            for k in range(self.n_members):
                before = scales[k] * known[k][row]
                changes[k] = coefficient(&members[k].dual, row) - before
                # Scaling can miss the new bounds by a last bit, which is not worth a pass.
                changes[k] *= fabs(changes[k]) > 4 * DBL_EPSILON * fabs(before)
            solver.rounds.update.add(row, changes)
        solver.rounds.update.apply(solver.rounds.outsiders.kernel, NULL, n_rows)
        return seed(solver.rounds, totals, n_instalments) if n_instalments else 0

    cdef Status run(self, Solver solver, Py_ssize_t first) except Status.RAISED nogil:
        """Solve the members enlisted, and write down how each ended."""
        cdef Status status = solver.solve(self.goal)
        cdef const Member* member
        cdef Py_ssize_t k, index, group, size = solver.bundle.size
        cdef Py_ssize_t n_computed = solver.rounds.n_computed()
        for k in range(size):
            member, index = &solver.bundle.members[k], first + k * self.n_bundles
            self.statuses[index] = status
            self.errors[index] = solver.verifier.doubts.error_of(CARRIED)
            self.gaps[index], self.n_steps[index] = member.extremes.gap, member.n_steps
            self.linear_terms[index] = linear_term(&member.dual)
            self.squared_norms[index] = squared_norm(&member.dual)
            for group in range(self.whole.n_groups):
                self.offsets[index * self.whole.n_groups + group] = member.extremes.offset[group]
            self.kernel_counts[2 * index] += n_computed // size
            self.kernel_counts[2 * index + 1] += solver.rounds.cache.n_reused // size
        return status
