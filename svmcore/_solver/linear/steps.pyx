"""Newton steps under the L2 penalty: by a Cholesky factor, or by conjugate gradients."""

from libc.string cimport memcpy, memset

from svmcore._runtime.memory cimport Buffer
from svmcore._solver.linear.gram cimport Gram

from svmcore._tuning import linear as tuning

cdef double GRADIENT_SHARE = tuning.GRADIENT_SHARE
cdef double DIAGONAL_SHARE = tuning.DIAGONAL_SHARE
cdef Py_ssize_t MOST_CONJUGATE_STEPS = tuning.MOST_CONJUGATE_STEPS


cdef class Stepper:
    """Finds the steps of one problem."""

    def __init__(self, Design design not None, Team team not None):
        self.design, self.team, self.arena = design, team, Arena()

    cdef int find(
        self, const Terms* terms, double sharpness, const double* weights, const double* gradient,
        double* step,
    ) except -1 nogil:
        raise NotImplementedError

    cdef double* new_vector(self) except NULL:
        return <double*> self.arena.take(self.design.size + 1, sizeof(double))


cdef class CholeskyStepper(Stepper):
    cdef Gram gram

    def __init__(self, design, team):
        super().__init__(design, team)
        self.gram = Gram(design, team)

    cdef int find(
        self, const Terms* terms, double sharpness, const double* weights, const double* gradient,
        double* step,
    ) except -1 nogil:
        cdef Py_ssize_t j
        self.gram.update(terms, sharpness)
        self.gram.factorise(1, sharpness, NULL)
        for j in range(self.design.size):
            step[j] = -gradient[j]
        self.gram.solve(step)
        return 0


cdef class ConjugateStepper(Stepper):
    """Never forms the Hessian, so it takes any number of features."""

    cdef Buffer row_buffer, value_buffer
    cdef Py_ssize_t n_curved
    cdef Py_ssize_t* rows
    cdef double* curvatures
    cdef double* scores
    cdef double* diagonal
    cdef double* residual
    cdef double* direction
    cdef double* product
    cdef Py_ssize_t* columns

    def __init__(self, design, team):
        super().__init__(design, team)
        self.row_buffer, self.value_buffer = Buffer(), Buffer()
        self.diagonal, self.residual = self.new_vector(), self.new_vector()
        self.direction, self.product = self.new_vector(), self.new_vector()
        self.columns = <Py_ssize_t*> self.new_vector()

    cdef int find(
        self, const Terms* terms, double sharpness, const double* weights, const double* gradient,
        double* step,
    ) except -1 nogil:
        cdef Py_ssize_t j, _, size = self.design.size
        cdef double length, earlier, enough = 0, remaining = 0
        self.gather(terms, sharpness)
        for j in range(size):
            step[j], self.direction[j], self.residual[j] = 0, 0, -gradient[j]
        for _ in range(MOST_CONJUGATE_STEPS):
            earlier, remaining = remaining, 0
            for j in range(size):
                self.product[j] = self.residual[j] / self.diagonal[j]
                remaining += self.residual[j] * self.product[j]
            if not remaining > enough or (earlier and self.team.monitor.out_of_time()):
                break
            if earlier:
                self.design.loops.add(self.direction, remaining / earlier, self.product, size)
            else:
                enough = GRADIENT_SHARE * GRADIENT_SHARE * remaining
            memcpy(self.direction, self.product, size * sizeof(double))

            self.design.multiply(self.team, self.rows, self.n_curved, self.direction, self.scores)
            for j in range(self.n_curved):
                self.scores[j] *= self.curvatures[j]
            self.design.combine(self.team, self.rows, self.n_curved, self.scores, self.product)
            length = remaining / self.design.loops.dot(self.direction, self.product, size)
            self.design.loops.add(self.direction, length, step, size)
            self.design.loops.add(self.product, -length, self.residual, size)
        return 0

    cdef int gather(self, const Terms* terms, double sharpness) except -1 nogil:
        """List the rows that have curvature, and make the preconditioner."""
        self.rows = <Py_ssize_t*> self.row_buffer.reserve(terms.count, sizeof(Py_ssize_t))
        self.curvatures = <double*> self.value_buffer.reserve(2 * terms.count, sizeof(double))
        self.scores = self.curvatures + terms.count
        self.n_curved = 0
        memset(self.diagonal, 0, self.design.size * sizeof(double))
        cdef double* values = self.product
        cdef Py_ssize_t k, j
        for k in range(terms.count):
            if terms.curvature[k] == 0:
                continue
            self.rows[self.n_curved] = terms.row[k]
            self.curvatures[self.n_curved] = sharpness * terms.curvature[k]
            self.n_curved += 1
            for j in range(self.design.entries(terms.row[k], self.columns, values)):
                self.diagonal[self.columns[j]] += terms.curvature[k] * values[j] * values[j]
            if self.n_curved % 256 == 0:
                self.team.monitor.poll()
        for j in range(self.design.size):
            self.diagonal[j] = 1 + DIAGONAL_SHARE * sharpness * self.diagonal[j]
        return 0
