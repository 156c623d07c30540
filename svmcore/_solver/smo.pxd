from svmcore._runtime.memory cimport Buffer
from svmcore._solver.block cimport Block, BlockRoutines

# Takes steps until the gap is within `tolerance`, at most `max_steps`, and returns their number.
# Updates the block's `b` and `gradient`. A step exceeds the pair's own best by up to `overshoot`.
cdef Py_ssize_t smo(
    Block* block, const BlockRoutines* routines, double tolerance, Py_ssize_t max_steps,
    double overshoot, Buffer room,
) except -1 nogil
