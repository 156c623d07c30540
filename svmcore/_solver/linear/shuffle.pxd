from libc.stdint cimport uint64_t


cdef inline void shuffle(Py_ssize_t* items, Py_ssize_t count, uint64_t* state) noexcept nogil:
    """Draws on the high bits of a linear congruential generator with Knuth's constants."""
    cdef Py_ssize_t k, other
    for k in range(1, count):
        state[0] = state[0] * 6364136223846793005ULL + 1442695040888963407ULL
        other = <Py_ssize_t> ((state[0] >> 12) * (1.0 / (1ULL << 52)) * (k + 1))
        items[k], items[other] = items[other], items[k]
