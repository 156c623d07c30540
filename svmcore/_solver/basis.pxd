from svmcore._solver.block cimport Block, Dot
from svmcore._solver.dual cimport MAX_GROUPS


cdef struct Basis:
    # Variables that move together so that their gradients stay equal within each group. Each
    # group's `reference` takes up the others' change, which keeps the sum fixed. `factor` is the
    # upper Cholesky factor of the kernel among the differences (member - its reference).
    Py_ssize_t size, capacity
    Py_ssize_t[MAX_GROUPS] reference  # slots, -1 for a group that has none
    Py_ssize_t* members
    double* factor  # capacity x capacity
    double* column  # what `solve_against` leaves for `append`
    Dot dot  # from the float64 routines


# Writes to `x` how much each member must fall for a unit rise of `slot`.
cdef void solve_against(Basis* basis, const Block* block, Py_ssize_t slot, double* x) noexcept nogil

# Adds the slot last solved against. `curvature` is the objective's along that direction.
cdef void append(Basis* basis, Py_ssize_t slot, double curvature) noexcept nogil

# Takes a member or a reference out. Returns False if that leaves its group without a reference.
cdef bint remove(Basis* basis, const Block* block, Py_ssize_t slot) noexcept nogil
