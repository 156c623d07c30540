"""The loss terms that a Newton solver works on: all of a problem's, or those near the margin."""

cimport cython

from svmcore._runtime.memory cimport ceil_div, round_up
from svmcore._runtime.team cimport Task
from svmcore._solver.linear.loops cimport PADDING

cdef enum:
    N_ARRAYS = 10  # those of `Terms`, and `changes`
    CHUNK = 4096
    CYCLES_PER_TERM = 5


@cython.final
cdef class TermSet:
    def __init__(self, Design design not None, Team team not None):
        self.design, self.team = design, team
        self.storage, self.partial_sums = Buffer(), Buffer()

    cdef int resize(self, Py_ssize_t count) except -1 nogil:
        cdef Py_ssize_t array, k, padded = round_up(count, PADDING)
        cdef double* data = <double*> self.storage.reserve(N_ARRAYS * padded, sizeof(double))
        for array in range(N_ARRAYS):
            for k in range(count, padded):
                data[array * padded + k] = 0
        self.terms = Terms(
            count=count,
            row=<Py_ssize_t*> data,
            lower=data + padded,
            upper=data + 2 * padded,
            cost=data + 3 * padded,
            anchor=data + 4 * padded,
            score=data + 5 * padded,
            move=data + 6 * padded,
            dual=data + 7 * padded,
            curvature=data + 8 * padded,
        )
        self.changes = data + 9 * padded
        return 0

    cdef int select(self, TermSet whole, Py_ssize_t* places, Py_ssize_t count) except -1 nogil:
        self.resize(count)
        self.origin = places
        cdef Terms mine = self.terms, theirs = whole.terms
        cdef Py_ssize_t k, place
        for k in range(count):
            place = places[k]
            mine.row[k], mine.cost[k] = theirs.row[place], theirs.cost[place]
            mine.lower[k], mine.upper[k] = theirs.lower[place], theirs.upper[place]
            mine.anchor[k], mine.score[k] = theirs.anchor[place], theirs.score[place]
            mine.dual[k] = theirs.dual[place]
        return 0

    cdef void restore(self, TermSet whole) noexcept nogil:
        cdef Py_ssize_t k
        for k in range(self.terms.count):
            whole.terms.dual[self.origin[k]] = self.terms.dual[k]

    cdef int assess(self, Smoothing smoothing, double* combination, Sums* sums) except -1 nogil:
        self.smoothing = smoothing
        add_up(self, assess_chunk, sums)
        return self.design.combine(
            self.team, self.terms.row, self.terms.count, self.changes, combination
        )

    cdef int probe(self, Smoothing smoothing, double length, Sums* sums) except -1 nogil:
        self.smoothing, self.length = smoothing, length
        return add_up(self, probe_chunk, sums)


cdef int add_up(TermSet terms, Task task, Sums* sums) except -1 nogil:
    cdef Py_ssize_t chunk, n_chunks = ceil_div(terms.terms.count, CHUNK)
    cdef Sums* parts = <Sums*> terms.partial_sums.reserve(n_chunks, sizeof(Sums))
    terms.team.run(task, <void*> terms, n_chunks, CYCLES_PER_TERM * terms.terms.count)
    sums[0] = Sums(0, 0, 0, 0, 0)
    for chunk in range(n_chunks):
        terms.design.loops.add(
            <double*> (parts + chunk), 1, <double*> sums, sizeof(Sums) // sizeof(double)
        )
    return 0


cdef int assess_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef const Terms* terms = &(<TermSet> context).terms
    cdef Sums* parts = <Sums*> (<TermSet> context).partial_sums.data
    parts[index] = (<TermSet> context).design.loops.assess(
        terms, index * CHUNK, min((index + 1) * CHUNK, terms.count), (<TermSet> context).smoothing,
        (<TermSet> context).changes + index * CHUNK,
    )
    return 0


cdef int probe_chunk(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil:
    cdef const Terms* terms = &(<TermSet> context).terms
    cdef Sums* parts = <Sums*> (<TermSet> context).partial_sums.data
    parts[index] = (<TermSet> context).design.loops.probe(
        terms, index * CHUNK, min((index + 1) * CHUNK, terms.count), (<TermSet> context).smoothing,
        (<TermSet> context).length,
    )
    return 0
