cimport cython

from svmcore._runtime.memory cimport Buffer
from svmcore._runtime.team cimport Team
from svmcore._solver.linear.design cimport Design
from svmcore._solver.linear.loops cimport Smoothing, Sums, Terms


@cython.final
cdef class TermSet:
    cdef Terms terms  # padded with weightless terms to whole vectors
    cdef Design design
    cdef Team team
    cdef Buffer storage, partial_sums
    cdef Py_ssize_t* origin  # after `select`: each term's place in the set that it came from

    # The job in hand.
    cdef Smoothing smoothing
    cdef double length
    cdef double* changes

    cdef int resize(self, Py_ssize_t count) except -1 nogil
    # Becomes a copy of the terms of `whole` at the given places, which must outlive it.
    cdef int select(self, TermSet whole, Py_ssize_t* places, Py_ssize_t count) except -1 nogil
    # Hands the duals back.
    cdef void restore(self, TermSet whole) noexcept nogil

    # `Loops.assess` on all terms, which keeps `combination` equal to the sum of dual * x.
    cdef int assess(self, Smoothing smoothing, double* combination, Sums* sums) except -1 nogil
    # `Loops.probe` on all terms.
    cdef int probe(self, Smoothing smoothing, double length, Sums* sums) except -1 nogil
