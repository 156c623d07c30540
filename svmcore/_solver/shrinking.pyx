"""Sets aside rows that rest at a bound, and brings them back up to date when they are needed."""

cimport cython
from libc.string cimport memcpy

from svmcore._runtime.memory cimport round_up
from svmcore._solver.bundle cimport MAX_MEMBERS
from svmcore._solver.dual cimport Dual, coefficient, may_fall, may_rise

from svmcore._tuning import kernel as tuning

cdef double LEAST_SHRINK = tuning.LEAST_SHRINK
cdef double RESTORE_PATIENCE = tuning.RESTORE_PATIENCE
cdef double SETTLED_SHARE = tuning.SETTLED_SHARE

cdef enum:
    GLANCE = 101  # rows looked at to see whether a full scan would pay


cdef inline bint rests(
    const double* urges, int copies, double least_urge, const int* slots, Py_ssize_t row
) noexcept nogil:
    cdef Py_ssize_t first = row * copies, last = first + copies - 1
    return (max(urges[first], urges[last]) < least_urge) & (max(slots[first], slots[last]) < 0)


cdef inline bint has_settled(const Dual* dual, const int* slots, Py_ssize_t row) noexcept nogil:
    cdef Py_ssize_t v
    for v in range(row * dual.copies, (row + 1) * dual.copies):
        if slots[v] >= 0 or (may_rise(dual, v) and may_fall(dual, v)):
            return False
    return True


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
        batches[self.n_batches] = Batch(self.count, self.n_remembered, 0, self.cycles)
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

    cdef Span work_ahead(
        self, Bundle bundle, const int* slots, ScoreUpdate update, Py_ssize_t unit, double n_values
    ) noexcept nogil:
        cdef Batch* batch = <Batch*> self.batches.data
        cdef Remembered* then
        cdef Span span = Span(NULL, 0)
        cdef Py_ssize_t k, n_stayed, wanted
        cdef double change
        for k in range(self.n_batches - 1):
            n_stayed = batch[k + 1].end
            if update.n_sources or self.count > (1 - SETTLED_SHARE) * n_stayed:
                break
            span = Span(self.rows + n_stayed, batch[k].end - n_stayed)
            wanted = round_up(1 + <Py_ssize_t> (n_values / span.count), unit)
            while batch[k].n_seen < n_stayed and update.n_sources < wanted:
                then = <Remembered*> self.remembered.data + batch[k].first_remembered
                then += batch[k].n_seen
                batch[k].n_seen += 1
                if has_settled(bundle.shape, slots, then.row):
                    change = coefficient(bundle.shape, then.row) - then.coefficient
                    then.coefficient = coefficient(bundle.shape, then.row)
                    update.add(then.row, &change)
        return span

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
