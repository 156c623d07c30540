"""Sets aside rows that rest at a bound, and brings them back up to date when they are needed."""

cimport cython
from libc.string cimport memcpy

from svmcore._solver.bundle cimport MAX_MEMBERS
from svmcore._solver.dual cimport Dual, coefficient

from svmcore._tuning import kernel as tuning

cdef double LEAST_SHRINK = tuning.LEAST_SHRINK
cdef double RESTORE_PATIENCE = tuning.RESTORE_PATIENCE

cdef enum:
    GLANCE = 101  # rows looked at to see whether a full scan would pay


cdef inline bint rests(
    const double* urges, int copies, double least_urge, const int* slots, Py_ssize_t row
) noexcept nogil:
    cdef Py_ssize_t first = row * copies, last = first + copies - 1
    return (max(urges[first], urges[last]) < least_urge) & (max(slots[first], slots[last]) < 0)


@cython.final
cdef class ActiveSet:
    def __init__(self, Py_ssize_t max_rows):
        self.arena, self.batches, self.remembered = Arena(), Buffer(), Buffer()
        self.rows = <Py_ssize_t*> self.arena.take(max_rows, sizeof(Py_ssize_t))
        self.leaving = <Py_ssize_t*> self.arena.take(max_rows + 1, sizeof(Py_ssize_t))

    cdef void reset(self, const Py_ssize_t* rows, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(count):
            self.rows[i] = i if rows == NULL else rows[i]
        self.count, self.n_batches, self.n_remembered, self.cycles = count, 0, 0, 0

    cdef int shrink(self, Bundle bundle, double least_urge, const int* slots) except -1 nogil:
        cdef const Dual* dual
        cdef const double* urges = bundle.urges
        cdef int k, copies = bundle.shape.copies, size = bundle.size
        cdef Py_ssize_t i, row, n_resting = 0, n_leaving = 0, n_staying = 0
        for i in range(GLANCE):
            row = self.rows[i * self.count // GLANCE]
            n_resting += rests(urges, copies, least_urge, slots, row)
        if n_resting <= LEAST_SHRINK * GLANCE:
            return 0
        for i in range(self.count):
            self.leaving[n_leaving] = self.rows[i]
            n_leaving += rests(urges, copies, least_urge, slots, self.rows[i])

        cdef Batch* batches = <Batch*> self.batches.extend(self.n_batches + 1, sizeof(Batch))
        cdef Remembered* remembered = <Remembered*> self.remembered.extend(
            self.n_remembered + (self.count - n_leaving) * size + 1, sizeof(Remembered)
        ) + self.n_remembered
        batches[self.n_batches] = Batch(self.count, self.n_remembered, self.cycles)
        self.leaving[n_leaving] = -1
        for i in range(self.count):
            row = self.rows[i]
            self.rows[n_staying] = row
            n_staying += row != self.leaving[i - n_staying]
        memcpy(self.rows + n_staying, self.leaving, n_leaving * sizeof(Py_ssize_t))
        for k in range(size):
            dual = &bundle.members[k].dual
            for i in range(n_staying):
                remembered[i * size + k] = Remembered(self.rows[i], coefficient(dual, self.rows[i]))
        self.count = n_staying
        self.n_batches += 1
        self.n_remembered += n_staying * size
        return 0

    cdef bint is_overdue(self, double cycles_per_row) noexcept nogil:
        cdef Batch batch = (<Batch*> self.batches.data)[self.n_batches - 1]
        return self.cycles - batch.cycles_then > (
            RESTORE_PATIENCE * (batch.end - self.count) * cycles_per_row
        )

    cdef int restore(self, Bundle bundle, Kernel kernel, ScoreUpdate update) except -1 nogil:
        cdef Batch batch = (<Batch*> self.batches.data)[self.n_batches - 1]
        cdef const Remembered* then = <Remembered*> self.remembered.data
        cdef double[MAX_MEMBERS] changes
        cdef Py_ssize_t k, i = batch.first_remembered
        update.begin()
        while i < self.n_remembered:
            for k in range(bundle.size):
                changes[k] = coefficient(&bundle.members[k].dual, then[i].row)
                changes[k] -= then[i + k].coefficient
            update.add(then[i].row, changes)
            i += bundle.size
        update.apply(kernel, self.rows + self.count, batch.end - self.count)
        self.count, self.n_remembered = batch.end, batch.first_remembered
        self.n_batches -= 1
        return 0
