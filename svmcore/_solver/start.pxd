from svmcore._solver.dual cimport Dual

# Moves `b` a short way to a point within the bounds whose groups sum to `totals`.
cdef void make_feasible(Dual* dual, const double* totals) noexcept nogil
