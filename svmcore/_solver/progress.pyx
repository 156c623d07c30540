"""Tells slow progress from none, and an optimum from luck."""

cimport cython
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs, isinf, isnan

from svmcore._solver.dual cimport Dual

from svmcore._tuning import kernel as tuning

cdef Py_ssize_t IDLE_ROUNDS = tuning.IDLE_ROUNDS
cdef Py_ssize_t FAILED_CHECKS = tuning.FAILED_CHECKS
cdef double UNBOUNDED_SCORE = tuning.UNBOUNDED_SCORE


@cython.final
cdef class Progress:
    def __init__(self, double typical_value):
        self.typical_value = typical_value

    cdef void reset(self) noexcept nogil:
        self.travel = self.squared_travel = self.largest_unbounded = 0
        self.renew_patience()

    cdef void renew_patience(self) noexcept nogil:
        self.best_gap = self.best_checked_gap = INFINITY
        self.gain_since = self.total_gain = 0
        self.idle_rounds = self.failed_checks = 0

    cdef void note_move(self, Bundle bundle, Py_ssize_t variable, double* changes) noexcept nogil:
        cdef const Dual* dual
        cdef int k
        for k in range(bundle.size):
            dual = &bundle.members[k].dual
            self.travel += fabs(changes[k])
            self.squared_travel += changes[k] * changes[k] / bundle.size
            if isinf(dual.upper[variable] - dual.lower[variable]) and changes[k] != 0:
                self.largest_unbounded = max(self.largest_unbounded, fabs(dual.b[variable]))

    cdef void note_gain(self, double gain) noexcept nogil:
        self.gain_since += gain
        self.total_gain += fabs(gain)

    cdef Status outlook(self, Bundle bundle, Py_ssize_t rounds_a_sweep) noexcept nogil:
        if self.largest_unbounded * self.typical_value > UNBOUNDED_SCORE:
            return UNBOUNDED
        if isnan(bundle.gap):
            return OVERFLOWED
        self.idle_rounds += 1
        # Once the moves are so large that rounding drowns the tolerance, a gain proves nothing.
        cdef bint drowned = DBL_EPSILON * self.typical_value * self.travel > 1e3 * bundle.target
        if bundle.gap < 0.9 * self.best_gap or (
            self.gain_since > 1e-6 * self.total_gain and not drowned
        ):
            self.best_gap, self.gain_since, self.idle_rounds = bundle.gap, 0, 0
        return STALLED if self.idle_rounds > IDLE_ROUNDS * rounds_a_sweep else RUNNING

    cdef Status verdict(self, Bundle bundle, double norm) noexcept nogil:
        if bundle.gap <= bundle.target:
            # A gap below the rounding of the scores themselves would be luck.
            if DBL_EPSILON * self.typical_value * norm > bundle.target:
                return STALLED
            return COLLAPSED if bundle.has_collapsed() else CONVERGED
        self.failed_checks += bundle.gap > self.best_checked_gap / 2
        self.best_checked_gap = min(self.best_checked_gap, bundle.gap)
        return STALLED if self.failed_checks >= FAILED_CHECKS else RUNNING
