cimport cython

from svmcore._kernels.kernel cimport Kernel
from svmcore._runtime.memory cimport Arena
from svmcore._solver.bundle cimport Bundle, Member
from svmcore._solver.doubts cimport Doubts
from svmcore._solver.recomputation cimport Recomputation
from svmcore._solver.scores cimport ScoreUpdate
from svmcore._solver.selection cimport Candidate
from svmcore._solver.shrinking cimport ActiveSet


cdef struct Patience:
    # Rounds may go on unrefreshed for so many cycles, or while the gap is over the likely error.
    double cycles, error


cdef inline bint has_run_out(Patience patience, double cycles, Bundle bundle) noexcept nogil:
    return cycles > patience.cycles and bundle.target < bundle.gap < patience.error


@cython.final
cdef class Verifier:
    # Decides which scores are summed `again`.
    cdef Doubts doubts
    cdef Recomputation again
    cdef bint is_swamped  # whether rounding comes back as fast as refreshes remove it

    cdef Kernel kernel
    cdef Bundle bundle
    cdef ActiveSet active
    cdef ScoreUpdate update
    cdef double cycles_then  # that the rounds had taken at the last refresh
    cdef double least_error  # that a refresh has found
    cdef int n_futile  # refreshes in a row that did not halve it
    cdef Arena arena
    cdef Candidate* candidates

    cdef void reset(self, bint fresh) noexcept nogil  # see `Doubts.reset`
    cdef Patience patience(self) noexcept nogil
    # Whether the rounds may be converging on errors, and have cost much more than a refresh would.
    cdef bint is_overdue(self) noexcept nogil
    # Makes exact the scores in play whose error would show in a gap of `accuracy`.
    cdef int refresh(self, double accuracy) except -1 nogil
    # Makes exact every active score that could decide a gap.
    cdef int verify(self) except -1 nogil
    # Right after `verify`: makes every support vector's score exact too, if their errors would be
    # over that share of |w|^2 in an objective and it takes under `spare_cycles`.
    cdef int sharpen_objectives(self, double share, double spare_cycles) except -1 nogil
    # Right after `verify`: makes exact the score of each row that a member holds still, if it may
    # be off by much more than the target.
    cdef int sharpen_held_out(self) except -1 nogil

    cdef void judge_refresh(self, double error) noexcept nogil
    cdef int sample(self, Py_ssize_t each) except -1 nogil
    cdef void list_of_each_grade(self, Py_ssize_t each) noexcept nogil
    cdef void list_doubtful(self, const Member* member) noexcept nogil
