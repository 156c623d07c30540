"""Lets compiled code notice Ctrl-C, a time limit and a failure on another thread."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY, NAN


cdef extern from "<time.h>" nogil:
    enum: TIME_UTC

    struct timespec:
        long long tv_sec
        long tv_nsec

    int timespec_get(timespec* time, int base)


cdef extern from "pythread.h" nogil:
    unsigned long PyThread_get_thread_ident()


# A check takes the GIL, which can cost 5 ms beside a busy Python thread.
cdef double SECONDS_BETWEEN_CHECKS = 0.05


class Cancelled(Exception):
    """Unwinds a thread whose work has failed or been interrupted elsewhere."""


cdef double seconds_now() noexcept nogil:
    cdef timespec now
    timespec_get(&now, TIME_UTC)
    return now.tv_sec + 1e-9 * now.tv_nsec


@cython.final
cdef class Monitor:
    """Watches one call to `fit` or `predict`. `report(monitor)` is called now and then."""

    def __init__(self, max_time=None, report=None):
        cdef double now = seconds_now()
        self.deadline = INFINITY if max_time is None else now + max_time
        self.next_check = now + SECONDS_BETWEEN_CHECKS
        self.owner = PyThread_get_thread_ident()
        self.report = report
        self.gap = NAN

    cdef int poll(self) except -1 nogil:
        if self.cancelled or (
            PyThread_get_thread_ident() == self.owner and seconds_now() >= self.next_check
        ):
            with gil:
                self.check()
        return 0

    cpdef int check(self) except -1:
        if self.cancelled:
            raise Cancelled
        PyErr_CheckSignals()
        if self.report is not None:
            self.report(self)
        self.next_check = seconds_now() + SECONDS_BETWEEN_CHECKS
        return 0

    cpdef bint out_of_time(self) noexcept nogil:
        return seconds_now() >= self.deadline
