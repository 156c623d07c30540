from svmcore._solver.bundle cimport Bundle


cdef struct Candidate:
    double key
    Py_ssize_t item


# Moves the `wanted` candidates with the largest keys to the front. Returns how many there are.
cdef Py_ssize_t keep_largest(
    Candidate* candidates, Py_ssize_t count, Py_ssize_t wanted
) noexcept nogil

# Writes to `chosen` up to `each` variables of `rows` for each group and direction, those that gain
# most by moving and at least `least_urge`, and returns their number. A variable that is `taken`
# (at least 0 there) is passed over. If `varied`, all strong violators get a like chance: the very
# worst are outliers and neighbours of each other. `spare` holds 8 * `each` candidates.
cdef Py_ssize_t select_violators(
    Bundle bundle, const Py_ssize_t* rows, Py_ssize_t count, const int* taken, double least_urge,
    Py_ssize_t each, bint varied, Candidate* spare, Py_ssize_t* chosen,
) noexcept nogil
