from svmcore._solver.rounds cimport Rounds

# How many instalments suit the bundle's groups, which must sum to `totals`. It is 0 unless the
# bundle is one problem, not a small one, with every variable at 0 and that mass still to place.
cdef Py_ssize_t count_instalments(Rounds rounds, const double* totals) noexcept nogil

# Places the mass in that many, and keeps the scores current.
cdef int seed(Rounds rounds, const double* totals, Py_ssize_t n_instalments) except -1 nogil
