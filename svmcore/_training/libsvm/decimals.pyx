"""Decimal text to float64 and back: exact short cuts for common cases, and CPython for the rest."""

from cpython.conversion cimport PyOS_double_to_string
from cpython.mem cimport PyMem_Free
from libc.math cimport fabs, isfinite, ldexp
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, strlen

cdef enum:
    EXACT_POWERS = 23  # of ten that float64 holds exactly
    EXACT_DIGITS = 15  # that survive a trip through float64
    REACH = 280  # Powers of ten up to this, times any 19 digits, stay normal and finite.

cdef double[EXACT_POWERS] exact_powers
# Entry REACH + e: 10**e is top_bits * 2**binary_exponents, rounded down to 64 bits.
cdef uint64_t[2 * REACH + 1] top_bits
cdef int[2 * REACH + 1] binary_exponents


cdef int tabulate_powers() except -1:
    cdef object exponent, shift, one = 1, guard_bits = 1100
    for exponent in range(EXACT_POWERS):
        exact_powers[exponent] = float(10**exponent)
    for exponent in range(-REACH, REACH + 1):
        power = 10 ** abs(exponent)
        scaled = (one << guard_bits) // power if exponent < 0 else power << guard_bits
        shift = scaled.bit_length() - 64
        top_bits[REACH + exponent] = scaled >> shift
        binary_exponents[REACH + exponent] = shift - guard_bits
    return 0


tabulate_powers()


cdef inline uint64_t high_product(uint64_t a, uint64_t b) noexcept nogil:
    """The top half of the 128-bit product, too low by under 3."""
    cdef uint64_t low = 0xFFFFFFFFU
    return (a >> 32) * (b >> 32) + ((a >> 32) * (b & low) >> 32) + ((a & low) * (b >> 32) >> 32)


cdef inline double scale_by_table(uint64_t digits, int exponent, bint cut) noexcept nogil:
    """digits * 10**exponent, or -1 if it lies too near the middle of two floats to tell.

    After Lemire, "Number parsing at a gigabyte per second" (2021), with one 64-bit product.
    `cut` says that further digits were dropped.
    """
    cdef int step, shift = 0
    for step in range(5, -1, -1):
        if not digits >> (64 - (1 << step)):
            digits <<= 1 << step
            shift += 1 << step
    cdef uint64_t product = high_product(digits, top_bits[REACH + exponent])
    cdef int spare = 10 + <int> (product >> 63)  # bits below the 53 that a float keeps
    cdef uint64_t half = <uint64_t> 1 << (spare - 1), rest = product & (2 * half - 1)
    if rest <= half <= rest + (24 if cut else 4):
        return -1
    cdef long long kept = (product >> spare) + (rest > half)
    return ldexp(<double> kept, binary_exponents[REACH + exponent] + 64 + spare - shift)


cdef const char* read_decimal(const char* text, double* value) except NULL nogil:
    cdef const char* first = text + (text[0] == c"-" or text[0] == c"+")
    cdef const char* at = first
    cdef const char* point = NULL
    cdef uint64_t digits = 0
    cdef Py_ssize_t exponent = 0, n_dropped = 0
    while True:
        while is_digit(at[0]):
            if digits < 1_000_000_000_000_000_000ULL:  # 64 bits hold 19 digits.
                digits = 10 * digits + (at[0] - c"0")
            else:
                n_dropped += 1
            at += 1
        if at[0] != c"." or point != NULL:
            break
        at += 1
        point = at
    if at - first == (point != NULL):
        return text
    exponent = n_dropped - (at - point if point != NULL else 0)
    if at[0] == c"e" or at[0] == c"E":
        at = read_exponent(at, &exponent)

    cdef double size = -1
    if digits == 0:
        size = 0
    elif not digits >> 53 and -EXACT_POWERS < exponent < EXACT_POWERS:
        # Both operands are exact, so the one rounding is the right one (Clinger, 1990).
        size = <double> <long long> digits
        size = size / exact_powers[-exponent] if exponent < 0 else size * exact_powers[exponent]
    elif -REACH <= exponent <= REACH:
        size = scale_by_table(digits, <int> exponent, n_dropped > 0)
    if size < 0:
        with gil:
            size = float(first[: at - first])
    value[0] = -size if text[0] == c"-" else size
    return at if isfinite(size) else text


cdef inline const char* read_exponent(const char* text, Py_ssize_t* exponent) noexcept nogil:
    """Adds the power that follows the "e" at `text`, if one does."""
    cdef const char* at = text + 1 + (text[1] == c"-" or text[1] == c"+")
    cdef Py_ssize_t power = 0
    if not is_digit(at[0]):
        return text
    while is_digit(at[0]):
        power = min(10 * power + (at[0] - c"0"), <Py_ssize_t> 1 << 48)
        at += 1
    exponent[0] += -power if text[1] == c"-" else power
    return at


cdef char* write_decimal(char* text, double value, int precision) except NULL:
    cdef int n_digits = precision if 0 < precision < EXACT_DIGITS else EXACT_DIGITS
    cdef int n_places = 0
    cdef double size = fabs(value), scaled
    cdef uint64_t digits
    cdef bint sure
    if 1e-4 <= size < exact_powers[n_digits] - 1:  # Here printf writes no exponent.
        if size != <double> <long long> size:
            while size * exact_powers[n_places] < exact_powers[n_digits - 1]:
                n_places += 1
        scaled = size * exact_powers[n_places]
        digits = <uint64_t> (scaled + 0.5)
        if precision == SHORTEST:
            sure = digits / exact_powers[n_places] == size
        elif precision < EXACT_DIGITS:
            sure = fabs(scaled - digits) < 0.49
        else:
            sure = digits == size
        if sure:
            text[0] = c"-"
            return write_fixed(text + (value < 0), digits, n_places)
    return write_in_python(text, value, precision)


cdef inline char* write_fixed(char* text, uint64_t digits, int n_places) noexcept:
    """digits / 10**n_places, without trailing zeros."""
    while n_places and digits % 10 == 0:
        digits //= 10
        n_places -= 1
    if not n_places:
        return write_digits(text, digits, 1)
    cdef uint64_t unit = <uint64_t> exact_powers[n_places]
    text = write_digits(text, digits // unit, 1)
    text[0] = c"."
    return write_digits(text + 1, digits % unit, n_places)


cdef char* write_in_python(char* text, double value, int precision) except NULL:
    cdef char style = c"r" if precision == SHORTEST else c"g"
    cdef char* written = PyOS_double_to_string(value, style, precision, 0, NULL)
    cdef size_t length = strlen(written)
    memcpy(text, written, length)
    PyMem_Free(written)
    return text + length
