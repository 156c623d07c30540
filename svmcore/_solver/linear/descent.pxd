from libc.stdint cimport uint64_t

from svmcore._runtime.memory cimport Arena
from svmcore._runtime.team cimport Team
from svmcore._solver.linear.design cimport Design
from svmcore._solver.linear.stopping cimport Stopping


cdef class Descent:
    cdef Design design
    cdef Team team
    cdef Arena arena
    cdef object arrays  # keeps the problem's memory alive
    cdef uint64_t random_state

    cdef Py_ssize_t count, n_models
    cdef const Py_ssize_t* rows
    cdef const double* costs
    cdef const double* norms  # squared, for each row of X
    cdef object cost_array, weight_array, dual_array
    cdef double* weights  # the sum of dual * x, for each model
    cdef double* duals

    cdef Py_ssize_t* active  # the terms that sweeps visit
    cdef Py_ssize_t n_active
    cdef double threshold  # a term that rests on a bound by more than this is dropped

    # Added to by `visit` and `survey`.
    cdef double violation  # the largest met
    cdef double gap  # the terms' shares of the duality gap
    cdef double dual_objective
    cdef double products  # with a row of X

    # Optimises one term's duals. Returns whether it stays active.
    cdef bint visit(self, Py_ssize_t term) noexcept nogil
    # Finds `gap` and `violation` exactly, lists the active terms anew, and returns the loss.
    cdef double survey(self) except? -1 nogil

    cdef int sweep(self) except -1 nogil
    cdef int iterate(self, double aim, Stopping stopping) except -1 nogil
    cdef void* view(self, array, Py_ssize_t count, Py_ssize_t itemsize) except? NULL
    cdef double score(self, Py_ssize_t term, Py_ssize_t model) noexcept nogil
    cdef void add_row(self, Py_ssize_t term, Py_ssize_t model, double factor) noexcept nogil
