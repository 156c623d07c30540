# The one problem that every kernel model reduces to:
#
#     maximise  linear.b - b'Kb/2  subject to  lower <= b <= upper, sum(b) fixed in each group
#
# A row has one variable, or two adjacent ones (regression). Rows are numbered within the problem.
# In LIBSVM's terms b = y * alpha and the gradient is -y * G, so the gap below is its stopping rule.

from libc.math cimport sqrt
from libc.stdint cimport int8_t, uint64_t
from libc.string cimport memcpy

cdef enum:
    MAX_GROUPS = 2


cdef struct Dual:
    Py_ssize_t n_rows
    int copies  # variables for each row: 1 or 2
    int n_groups
    bint is_one_block  # set by the solver: small enough to take whole, with no selection
    const Py_ssize_t* kernel_rows  # row -> its number in the kernel
    const double* linear
    const double* lower
    const double* upper
    const int8_t* group
    double* b
    double* scores  # for each row, K b; current for the active rows


cdef struct Extremes:
    # For each group: the best variable to raise and to lower (-1 if none), and their gradients.
    Py_ssize_t[MAX_GROUPS] rising, falling
    double[MAX_GROUPS] highest, lowest
    double[MAX_GROUPS] offset  # the gradient that all free variables have at the optimum
    double gap  # highest - lowest, in the worst group
    Py_ssize_t n_free


cdef struct ExtremesRoutines:
    # Over `count` variables of the listed rows. Fills a line of `rises` and of `falls` for each
    # group (see `Bundle`), and may write up to a vector past them.
    Extremes (*find)(
        const Dual* dual, const Py_ssize_t* rows, Py_ssize_t count, double* rises, double* falls
    ) noexcept nogil


cdef inline Py_ssize_t row_of(const Dual* dual, Py_ssize_t variable) noexcept nogil:
    return variable >> (dual.copies - 1)


cdef inline Py_ssize_t variable_at(
    const Dual* dual, const Py_ssize_t* rows, Py_ssize_t position
) noexcept nogil:
    """Counts through the variables of the listed rows."""
    cdef int shift = dual.copies - 1
    return (rows[position >> shift] << shift) | (position & shift)


cdef inline double gradient(const Dual* dual, Py_ssize_t variable) noexcept nogil:
    return dual.linear[variable] - dual.scores[row_of(dual, variable)]


cdef inline bint may_rise(const Dual* dual, Py_ssize_t variable) noexcept nogil:
    return dual.b[variable] < dual.upper[variable]


cdef inline bint may_fall(const Dual* dual, Py_ssize_t variable) noexcept nogil:
    return dual.b[variable] > dual.lower[variable]


cdef inline double coefficient(const Dual* dual, Py_ssize_t row) noexcept nogil:
    """The row's weight in the kernel expansion."""
    return dual.b[row] if dual.copies == 1 else dual.b[2 * row] + dual.b[2 * row + 1]


cdef inline double coefficient_norm(const Dual* dual) noexcept nogil:
    cdef double squares = 0
    cdef Py_ssize_t row
    for row in range(dual.n_rows):
        squares += coefficient(dual, row) * coefficient(dual, row)
    return sqrt(squares)


cdef inline double linear_term(const Dual* dual) noexcept nogil:
    cdef double total = 0
    cdef Py_ssize_t v
    for v in range(dual.n_rows * dual.copies):
        total += dual.linear[v] * dual.b[v]
    return total


cdef inline double squared_norm(const Dual* dual) noexcept nogil:
    """b'Kb, which is that of w. All the scores must be current."""
    cdef double total = 0
    cdef Py_ssize_t row
    for row in range(dual.n_rows):
        total += coefficient(dual, row) * dual.scores[row]
    return total


cdef inline double unless(bint allowed) noexcept nogil:
    """0 or infinity. Which way a variable may move is a coin toss, too dear to branch on."""
    cdef uint64_t bits = (<uint64_t> allowed - 1) & 0x7FF0000000000000ULL
    cdef double penalty
    memcpy(&penalty, &bits, sizeof(double))
    return penalty


cdef inline double scatter(Py_ssize_t variable) noexcept nogil:
    """A fixed, evenly spread number in [0, 1), to shuffle by."""
    return <long long> ((<uint64_t> variable * 0x9E3779B97F4A7C15ULL) >> 11) * 2.0 ** -53


cdef inline double moved_within(
    double value, double change, double lower, double upper
) noexcept nogil:
    """value + change, landing exactly on a bound that it passes or misses only by rounding."""
    cdef double slack = min(1e-12 * (upper - lower), 1e-9 * (abs(value) + abs(change)))
    if change > 0 and value + change >= upper - slack:
        return upper
    if change < 0 and value + change <= lower + slack:
        return lower
    return value + change
