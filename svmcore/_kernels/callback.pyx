"""A kernel that Python code computes, one bounded block at a time."""

from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory

from svmcore._kernels.kernel cimport Kernel, Terms
from svmcore._runtime.team cimport Team

import numpy as np

from svmcore._tuning import kernel as tuning


cdef object array_over(const void* data, Py_ssize_t count, object dtype):
    size = count * np.dtype(dtype).itemsize
    return np.frombuffer(PyMemoryView_FromMemory(<char*> data, size, PyBUF_WRITE), dtype)


def spans(first, end):
    """Slices short enough that a block between any two of them stays small."""
    step = tuning.CALLBACK_BLOCK_ROWS
    return [slice(start, min(start + step, end)) for start in range(first, end, step)]


cdef class CallbackKernel(Kernel):
    """`evaluate(a, b)` gives the float64 kernel values between two arrays of row numbers."""

    cdef object evaluate

    def __init__(self, evaluate, Py_ssize_t n_rows):
        self.evaluate, self.n_rows, self.itemsize = evaluate, n_rows, 8
        self.cycles_per_value, self.runs_python = tuning.CALLBACK_VALUE_CYCLES, True
        # Unequal sides expose a function that is right only for one input paired with itself.
        probe = np.arange(0, n_rows, n_rows // 8 + 1)
        values = abs(evaluate(probe, probe[: max(1, len(probe) - 1)]))
        self.largest_value = values.max()
        self.typical_value = values.diagonal().mean() or self.largest_value

    cdef int block(
        self, const Py_ssize_t* rows, Py_ssize_t first, Py_ssize_t count, void* out,
        Py_ssize_t stride, Team team,
    ) except -1 nogil:
        with gil:
            which = array_over(rows, count, np.intp).copy()
            values = array_over(out, count * stride, np.float64).reshape(count, stride)
            for down in spans(first, count):
                for across in spans(0, down.stop):
                    team.monitor.poll()
                    values[down, across] = self.evaluate(which[down], which[across])
        return 0

    cdef int add_sums(
        self, const Py_ssize_t* targets, Py_ssize_t n_targets, Terms terms, double* sums, Team team
    ) except -1 nogil:
        with gil:
            target_rows = array_over(targets, n_targets, np.intp).copy()
            source_rows = array_over(terms.rows, terms.count, np.intp).copy()
            factors = array_over(terms.weights, terms.count, np.float64)
            totals = array_over(sums, n_targets, np.float64)
            for down in spans(0, n_targets):
                for across in spans(0, terms.count):
                    team.monitor.poll()
                    values = self.evaluate(target_rows[down], source_rows[across])
                    totals[down] += np.einsum("ts,s->t", values, factors[across])
        return 0
