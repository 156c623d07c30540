"""A Cholesky factor that follows variables as they enter and leave."""

from libc.math cimport hypot, sqrt
from libc.string cimport memmove

from svmcore._runtime.memory cimport real_at


cdef inline double against_reference(
    const Block* block, Py_ssize_t slot, Py_ssize_t reference, Py_ssize_t other
) noexcept nogil:
    return real_at(block.values, block.itemsize, slot * block.stride + other) - real_at(
        block.values, block.itemsize, reference * block.stride + other
    )


cdef void solve_against(
    Basis* basis, const Block* block, Py_ssize_t slot, double* x
) noexcept nogil:
    cdef Py_ssize_t i, j, member, size = basis.size
    cdef Py_ssize_t reference = basis.reference[block.group[slot]]
    cdef double* y = basis.column
    cdef const double* row
    cdef double value
    for i in range(size):
        member = basis.members[i]
        y[i] = against_reference(block, slot, reference, member) - against_reference(
            block, slot, reference, basis.reference[block.group[member]]
        )
    for i in range(size):
        row = basis.factor + i * basis.capacity
        value = y[i] = y[i] / row[i]
        for j in range(i + 1, size):
            y[j] -= value * row[j]
    for i in range(size - 1, -1, -1):
        row = basis.factor + i * basis.capacity
        x[i] = (y[i] - basis.dot(row + i + 1, x + i + 1, size - i - 1)) / row[i]


cdef void append(Basis* basis, Py_ssize_t slot, double curvature) noexcept nogil:
    cdef Py_ssize_t i
    basis.column[basis.size] = sqrt(curvature)
    basis.members[basis.size] = slot
    for i in range(basis.size + 1):
        basis.factor[i * basis.capacity + basis.size] = basis.column[i]
    basis.size += 1


cdef void delete_column(Basis* basis, Py_ssize_t position) noexcept nogil:
    cdef Py_ssize_t i, j, first
    cdef double* row
    cdef double* below
    cdef double length, cosine, sine
    basis.size -= 1
    for i in range(position, basis.size):
        basis.members[i] = basis.members[i + 1]
    for i in range(basis.size + 1):
        row, first = basis.factor + i * basis.capacity, max(position, i - 1)
        memmove(row + first, row + first + 1, (basis.size - first) * sizeof(double))
    # Givens rotations clear what now lies under the diagonal.
    for i in range(position, basis.size):
        row = basis.factor + i * basis.capacity
        below = row + basis.capacity
        length = hypot(row[i], below[i])
        cosine, sine = row[i] / length, below[i] / length
        for j in range(i, basis.size):
            row[j], below[j] = cosine * row[j] + sine * below[j], cosine * below[j] - sine * row[j]


cdef bint remove(Basis* basis, const Block* block, Py_ssize_t slot) noexcept nogil:
    cdef Py_ssize_t i, j, position = 0, group = block.group[slot]
    cdef double* row
    if slot != basis.reference[group]:
        while basis.members[position] != slot:
            position += 1
        delete_column(basis, position)
        return True

    # The group's first member becomes its reference: subtracting its column from the later ones
    # keeps the factor triangular.
    while position < basis.size and block.group[basis.members[position]] != group:
        position += 1
    if position == basis.size:
        return False
    for i in range(position + 1):
        row = basis.factor + i * basis.capacity
        for j in range(position + 1, basis.size):
            if block.group[basis.members[j]] == group:
                row[j] -= row[position]
    basis.reference[group] = basis.members[position]
    delete_column(basis, position)
    return True
