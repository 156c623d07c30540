from svmcore._runtime.memory cimport Buffer
from svmcore._runtime.monitor cimport Monitor
from svmcore._solver.block cimport Block, BlockRoutines, Dot

# Like `smo`, but may also stop early when rounding blurs its directions. Reports
# the size that its basis reached.
cdef Py_ssize_t pivot(
    Block* block, const BlockRoutines* routines, Dot dot, double tolerance, Py_ssize_t max_steps,
    Buffer room, Monitor monitor, Py_ssize_t* basis_size,
) except -1 nogil

cdef double pivot_cycles(Py_ssize_t block_size, Py_ssize_t n_free) noexcept nogil
