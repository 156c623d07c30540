from svmcore._runtime.memory cimport Arena
from svmcore._runtime.team cimport Team
from svmcore._solver.linear.design cimport Design
from svmcore._solver.linear.loops cimport Terms


cdef class Stepper:
    cdef Design design
    cdef Team team
    cdef Arena arena

    # Writes the step that minimises, or nearly, the penalty plus a quadratic model of the loss. The
    # model's Hessian is the sum of sharpness * curvature * outer(x, x) over the terms. `gradient`
    # includes an L2 penalty's, but not an L1 penalty's.
    cdef int find(
        self, const Terms* terms, double sharpness, const double* weights, const double* gradient,
        double* step,
    ) except -1 nogil

    cdef double* new_vector(self) except NULL
