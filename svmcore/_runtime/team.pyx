"""Threads that share a job by claiming its chunks from an atomic counter.

The caller works too and waits only for chunks already claimed, so a busy machine costs little more
than one thread would. Threads start when there is enough work and end with the `with` block, which
keeps `fork` safe.
"""

from threading import Thread

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.pythread cimport PyThread_allocate_lock, PyThread_free_lock

from svmcore._runtime.monitor cimport seconds_now

from svmcore._runtime.config import thread_count
from svmcore._runtime.monitor import Cancelled
from svmcore._tuning import threads as tuning


cdef extern from "<stdatomic.h>" nogil:
    long long atomic_load(atomic_llong* counter)
    void atomic_store(atomic_llong* counter, long long value)
    long long atomic_exchange(atomic_llong* counter, long long value)
    long long atomic_fetch_sub(atomic_llong* counter, long long value)


cdef extern from "pythread.h" nogil:
    int PyThread_acquire_lock_timed(PyThread_type_lock lock, long long microseconds, int signals)
    void PyThread_release_lock(PyThread_type_lock lock)


cdef double CYCLES_TO_START_THREAD = tuning.CYCLES_TO_START_THREAD
cdef double CYCLES_TO_WAKE_THREAD = tuning.CYCLES_TO_WAKE_THREAD
cdef double SPIN_SECONDS = tuning.SPIN_SECONDS
cdef long long NAP_MICROSECONDS = 20_000  # between polls by a caller that waits


cdef inline void ring(Bell* bell) noexcept nogil:
    if atomic_load(&bell.asleep) and atomic_exchange(&bell.asleep, 0):
        PyThread_release_lock(bell.lock)


cdef bint wait_for(Bell* bell, bint (*ready)(Team) noexcept nogil, Team team) noexcept nogil:
    """Spin, then nap until the bell rings. Returns whether `ready(team)` holds."""
    cdef double give_up = seconds_now() + SPIN_SECONDS
    while seconds_now() < give_up:
        if ready(team):
            return True
    atomic_store(&bell.asleep, 1)
    if ready(team) or not PyThread_acquire_lock_timed(bell.lock, NAP_MICROSECONDS, 0):
        if not atomic_exchange(&bell.asleep, 0):  # Rung meanwhile: take the ring off the lock.
            PyThread_acquire_lock_timed(bell.lock, -1, 0)
    return ready(team)


cdef bint has_news(Team team) noexcept nogil:
    return (
        atomic_load(&team.unclaimed) > 0
        or atomic_load(&team.errand_unclaimed)
        or atomic_load(&team.closing)
    )


cdef bint job_done(Team team) noexcept nogil:
    return atomic_load(&team.unfinished) == 0


cdef bint errand_done(Team team) noexcept nogil:
    return atomic_load(&team.errand_unfinished) == 0


# Cython can catch an exception only with the GIL, which a chunk must not take. So a chunk is called
# through a pointer that hides its exception, and the -1 that it returns is handled by hand.
ctypedef int (*UncheckedTask)(void*, Py_ssize_t, Buffer) noexcept nogil
ctypedef int (*UncheckedErrand)(void*) noexcept nogil
ctypedef int (*UncheckedPoll)(Monitor) noexcept nogil


cdef int poll(Monitor monitor) except -1 nogil:
    return monitor.poll()


cdef UncheckedPoll unchecked_poll = <UncheckedPoll> poll


cdef int raise_pending() except -1:
    return -1


cdef int call_in_python(void* function, Py_ssize_t index, Buffer scratch) except -1 nogil:
    with gil:
        (<object> function)(index)
    return 0


@cython.final
cdef class Team:
    """Up to `n_jobs` threads, the caller's included. Use it as a context manager."""

    def __init__(self, n_jobs=1, Monitor monitor=None):
        self.n_jobs = n_jobs
        self.monitor = Monitor() if monitor is None else monitor
        self.shared, self.scratch = Buffer(), Buffer()
        self.threads = []

    def __dealloc__(self):
        if self.bells != NULL:
            for i in range(self.most_threads):
                if self.bells[i].lock != NULL:
                    PyThread_free_lock(self.bells[i].lock)
            PyMem_Free(self.bells)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        atomic_store(&self.closing, 1)
        for i in range(self.n_workers):
            ring(&self.bells[i + 1])
        for thread in self.threads:
            thread.join()

    @property
    def size(self):
        return self.share()

    cdef Py_ssize_t share(self) except -1 nogil:
        if self.parent is not None:
            return max(
                self.first_share, self.parent.share() // atomic_load(&self.parent.busy_lanes)
            )
        if not self.most_threads:
            with gil:
                self.most_threads = thread_count(self.n_jobs)
        return self.most_threads

    def map(self, function, items, at_once=None):
        """`[function(item, team) for item in items]`, side by side.

        At most `at_once` calls run at a time, and each gets a team with its share of the threads.
        The last calls also get the threads that have nothing left to start.
        """
        cdef Py_ssize_t lanes = min(len(items), at_once or len(items))
        if lanes > 1:
            lanes = min(lanes, self.size)
        if lanes <= 1:
            return [function(item, self) for item in items]

        results = [None] * len(items)
        pending = iter(list(enumerate(items)))

        cdef Py_ssize_t size = self.size
        atomic_store(&self.busy_lanes, lanes)

        def run_lane(lane):
            cdef Team team = Team(monitor=self.monitor)
            team.parent, team.most_threads = self, self.most_threads
            team.first_share = (size + lane) // lanes
            with team:
                for position, item in pending:
                    results[position] = function(item, team)
            atomic_fetch_sub(&self.busy_lanes, 1)

        cdef void* context = <void*> run_lane
        with nogil:
            self.run(call_in_python, context, lanes, lanes * CYCLES_TO_START_THREAD)
        return results

    cdef int run(self, Task task, void* context, Py_ssize_t count, double cycles) except -1 nogil:
        cdef Py_ssize_t i, wanted = self.muster(cycles, count)
        if wanted == 0:
            for i in range(count):
                self.monitor.poll()
                task(context, i, self.scratch)
            return 0

        self.task, self.context, self.n_chunks = task, context, count
        atomic_store(&self.unfinished, count)
        atomic_store(&self.unclaimed, count)
        for i in range(wanted):
            ring(&self.bells[i + 1])
        self.work(self.scratch)
        return self.await_others(job_done)

    cdef int run_beside(
        self, Errand errand, Errand main, void* context, double cycles
    ) except -1 nogil:
        if self.muster(cycles, 2) == 0:
            main(context)
            return errand(context)
        self.errand, self.errand_context = errand, context
        atomic_store(&self.errand_unfinished, 1)
        atomic_store(&self.errand_unclaimed, 1)
        ring(&self.bells[1])
        if (<UncheckedErrand> main)(context) < 0:
            self.note_failure()
        self.take_errand()
        return self.await_others(errand_done)

    cdef Py_ssize_t muster(self, double cycles, Py_ssize_t most) except -1 nogil:
        """How many workers to wake, for a job that can use `most` threads. They have started."""
        cdef Py_ssize_t wanted = <Py_ssize_t> min(cycles / CYCLES_TO_WAKE_THREAD, most) - 1
        if wanted > 0:
            self.cycles_seen += cycles
            wanted = <Py_ssize_t> min(self.cycles_seen / CYCLES_TO_START_THREAD, wanted)
        if wanted > self.n_workers:
            wanted = min(wanted, self.share() - 1)
        if wanted > self.n_workers:
            with gil:
                self.hire(wanted)
        return max(wanted, 0)

    cdef int hire(self, Py_ssize_t n_workers) except -1:
        if self.bells == NULL:
            self.bells = <Bell*> PyMem_Calloc(self.most_threads, sizeof(Bell))
            if self.bells == NULL:
                raise MemoryError
        for i in range(n_workers + 1):
            if self.bells[i].lock == NULL:
                self.bells[i].lock = PyThread_allocate_lock()
                if self.bells[i].lock == NULL:
                    raise MemoryError
                PyThread_acquire_lock_timed(self.bells[i].lock, -1, 0)
        while self.n_workers < n_workers:
            thread = Thread(target=self._serve, args=(self.n_workers + 1, Buffer()), name="svmcore")
            try:
                thread.start()
            except RuntimeError as error:
                raise MemoryError("there is no room to start a thread; try n_jobs=1") from error
            self.threads.append(thread)
            self.n_workers += 1
        return 0

    def _serve(self, Py_ssize_t worker, Buffer scratch):
        with nogil:
            while not atomic_load(&self.closing):
                if wait_for(&self.bells[worker], has_news, self):
                    self.take_errand()
                    self.work(scratch)

    cdef void work(self, Buffer scratch) noexcept nogil:
        cdef long long ticket
        while atomic_load(&self.unclaimed) > 0:
            # The job cannot change while this thread holds a ticket, so it is safe to read.
            ticket = atomic_fetch_sub(&self.unclaimed, 1)
            if ticket > 0:
                self.run_chunk(self.n_chunks - ticket, scratch)

    cdef void run_chunk(self, Py_ssize_t index, Buffer scratch) noexcept nogil:
        if not self.monitor.cancelled and (
            unchecked_poll(self.monitor) < 0
            or (<UncheckedTask> self.task)(self.context, index, scratch) < 0
        ):
            self.note_failure()
        if atomic_fetch_sub(&self.unfinished, 1) == 1:
            ring(&self.bells[0])

    cdef void take_errand(self) noexcept nogil:
        if atomic_load(&self.errand_unclaimed) and atomic_exchange(&self.errand_unclaimed, 0):
            if (<UncheckedErrand> self.errand)(self.errand_context) < 0:
                self.note_failure()
            atomic_store(&self.errand_unfinished, 0)
            ring(&self.bells[0])

    cdef int await_others(self, bint (*done)(Team) noexcept nogil) except -1 nogil:
        """Then raise what any of them has."""
        while not wait_for(&self.bells[0], done, self):
            if unchecked_poll(self.monitor) < 0:
                self.note_failure()
        if self.monitor.cancelled:
            with gil:
                self.raise_failure()
        return 0

    cdef void note_failure(self) noexcept nogil:
        """Keep the exception that this thread has pending for the caller, and stop the others."""
        with gil:
            try:
                raise_pending()
            except BaseException as error:
                if self.error is None or isinstance(self.error, Cancelled):
                    self.error = error
            self.monitor.cancelled = True

    cdef int raise_failure(self) except -1:
        error, self.error = self.error, None
        raise error or Cancelled
