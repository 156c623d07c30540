cimport cython


@cython.final
cdef class Monitor:
    cdef double deadline
    cdef double next_check
    cdef unsigned long owner  # the thread that made it, which alone checks signals and reports
    cdef object report
    cdef readonly bint cancelled

    # What a progress bar shows; nothing else reads them. The counts change only under the GIL.
    cdef public double gap
    cdef public Py_ssize_t n_problems, n_solved

    # Raises on Ctrl-C or once cancelled. Cheap: call it every few milliseconds from any thread.
    cdef int poll(self) except -1 nogil
    cpdef int check(self) except -1
    cpdef bint out_of_time(self) noexcept nogil


cdef double seconds_now() noexcept nogil
