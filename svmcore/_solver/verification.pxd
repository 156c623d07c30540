cimport cython
from libc.stdint cimport uint8_t

from svmcore._kernels.kernel cimport Kernel
from svmcore._runtime.memory cimport Arena
from svmcore._solver.bundle cimport Bundle, Member
from svmcore._solver.rounds cimport Rounds
from svmcore._solver.scores cimport ScoreUpdate
from svmcore._solver.selection cimport Candidate
from svmcore._solver.shrinking cimport ActiveSet


cdef enum:  # Grades: how a score was last summed in full. Moves since were added to that.
    CARRIED  # never
    RESCORED  # in float32
    AGED  # in float64, but before the last refresh
    EXACT
    N_GRADES


@cython.final
cdef class Verifier:
    cdef Rounds rounds
    cdef Bundle bundle
    cdef ActiveSet active
    cdef ScoreUpdate update
    cdef Kernel kernel  # It knows each row's roughness. Its exact twin, if it has one, recomputes.

    cdef double[N_GRADES] errors  # the worst seen at each grade, for each unit of roughness
    cdef double last_error  # the worst among the rows last summed again
    cdef double travel_then  # squared, when the first of the EXACT scores was made so
    cdef double cycles_then  # that the rounds had taken at the last refresh
    cdef Arena arena
    cdef uint8_t* grades  # for each row
    cdef int* listed  # variable -> 0 if its row is exact or about to be, else -1
    cdef Py_ssize_t* rows  # about to be made exact
    cdef Py_ssize_t count
    cdef double* rounded
    cdef Candidate* candidates

    # Scores taken over from another solution are exact near its extremes and rough elsewhere, so a
    # sample would miss their error. It is taken from the members, unless the scores are `fresh`.
    cdef void reset(self, bint fresh) noexcept nogil
    cdef double worst_error(self) noexcept nogil
    # Where moves were carried through the rough kernel: sums again, mostly from the cache, the
    # scores of the cached rows that still have its error. Returns whether there were any.
    cdef bint rescore(self) except -1 nogil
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

    cdef double likely_error(self) noexcept nogil  # on the high side, from the coefficients alone
    cdef void age_the_rest(self) noexcept nogil
    cdef double error_of(self, int grade) noexcept nogil
    cdef double doubt(self, Py_ssize_t row) noexcept nogil  # how far off the row's score may be
    cdef int sample(self, Py_ssize_t each) except -1 nogil
    cdef void allow_for_moves(self) noexcept nogil
    cdef void list_of_each_grade(self, Py_ssize_t each) noexcept nogil
    cdef void list_doubtful(self, const Member* member) noexcept nogil
    cdef void begin_list(self) noexcept nogil
    cdef bint is_listed(self, Py_ssize_t row) noexcept nogil
    cdef void list_row(self, Py_ssize_t row) noexcept nogil
    cdef int recompute(self) except -1 nogil  # the rows listed, and then measures the bundle again
    cdef int start_afresh(self, Kernel kernel) except -1 nogil
    cdef int note_errors(self, int grade) except -1 nogil
