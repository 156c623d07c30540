from svmcore._solver.dual cimport Dual

# Scales `b` and its scores for bounds that have grown by `growth`. Returns the factor.
cdef double follow_bounds(Dual* dual, double growth) noexcept nogil

# Moves `b` a short way to a point within the bounds whose groups sum to `totals`.
cdef void make_feasible(Dual* dual, const double* totals) noexcept nogil
