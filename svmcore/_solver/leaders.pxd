# Finds where the largest of many keys stands, a vector at a time. NaNs are passed over.

from libc.math cimport INFINITY

from svmcore._runtime.simd cimport if_greater, lane_max, splat, vmax, vreal


cdef struct Leader:
    vreal key  # the largest in each lane
    vreal position  # where it was first met


cdef inline void enter(Leader* leader, vreal keys, vreal positions) noexcept nogil:
    leader.position = if_greater(keys, leader.key, positions, leader.position)
    leader.key = vmax(keys, leader.key)


cdef inline Py_ssize_t best_position(const Leader* leader) noexcept nogil:
    """The lowest among equals."""
    cdef vreal best = splat(lane_max(leader.key))
    return <Py_ssize_t> -lane_max(if_greater(best, leader.key, splat(-INFINITY), -leader.position))
