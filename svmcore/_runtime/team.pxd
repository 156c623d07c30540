cimport cython
from cpython.pythread cimport PyThread_type_lock

from svmcore._runtime.memory cimport Buffer
from svmcore._runtime.monitor cimport Monitor


cdef extern from "<stdatomic.h>" nogil:
    ctypedef long long atomic_llong


# One chunk of a job. `scratch` belongs to the thread that runs it. Any thread may get any chunk,
# so what a chunk computes must depend on `index` alone. Keep a chunk under about 0.1 s.
ctypedef int (*Task)(void* context, Py_ssize_t index, Buffer scratch) except -1 nogil
# The whole of a job that is not cut into chunks.
ctypedef int (*Errand)(void* context) except -1 nogil


cdef struct Bell:  # Wakes one sleeping thread.
    atomic_llong asleep
    PyThread_type_lock lock


@cython.final
cdef class Team:
    cdef readonly Monitor monitor
    cdef Buffer shared  # scratch for the thread that calls `run`, which tasks may read
    cdef Buffer scratch
    cdef object n_jobs
    cdef Py_ssize_t most_threads  # 0 until someone asks
    # A lane of `map` has a share of its parent's threads, which grows as the other lanes finish.
    cdef Team parent
    cdef Py_ssize_t first_share
    cdef atomic_llong busy_lanes
    cdef list threads
    cdef object error
    cdef double cycles_seen
    cdef Bell* bells  # the caller's, then one for each worker
    cdef Py_ssize_t n_workers

    cdef Task task
    cdef void* context
    cdef Py_ssize_t n_chunks
    cdef atomic_llong unclaimed
    cdef atomic_llong closing
    cdef atomic_llong unfinished

    cdef Errand errand
    cdef void* errand_context
    cdef atomic_llong errand_unclaimed
    cdef atomic_llong errand_unfinished

    # Runs chunks 0..count-1 and returns when all are done, polling the monitor in between.
    # `cycles` is a rough cost of the whole job: one too small for threads stays on the caller's.
    cdef int run(self, Task task, void* context, Py_ssize_t count, double cycles) except -1 nogil
    # Runs `main` on this thread, and `errand` on another or else afterwards. Only `main` may use
    # the team, and it gets the errand's thread too once that is free.
    cdef int run_beside(
        self, Errand errand, Errand main, void* context, double cycles
    ) except -1 nogil

    cdef Py_ssize_t share(self) except -1 nogil  # the threads that it may use now
    cdef Py_ssize_t muster(self, double cycles, Py_ssize_t most) except -1 nogil
    cdef int hire(self, Py_ssize_t n_workers) except -1
    cdef void work(self, Buffer scratch) noexcept nogil
    cdef void run_chunk(self, Py_ssize_t index, Buffer scratch) noexcept nogil
    cdef void take_errand(self) noexcept nogil
    cdef int await_others(self, bint (*done)(Team) noexcept nogil) except -1 nogil
    cdef void note_failure(self) noexcept nogil
    cdef int raise_failure(self) except -1
