# Reads the decimal number at `text`, correctly rounded and whatever the locale, and returns where
# it ends. Returns `text` if there is none, or if it overflows. The text must end in a non-digit.
cdef const char* read_decimal(const char* text, double* value) except NULL nogil

cdef enum:
    SHORTEST = 0  # as a precision: the fewest digits that read back as the same float64
    LONGEST_DECIMAL = 32  # characters

# Writes the value as printf's "%.{precision}g" does, and returns where it ends.
cdef char* write_decimal(char* text, double value, int precision) except NULL


cdef inline bint is_digit(char character) noexcept nogil:
    return <unsigned char> (character - c"0") < 10


cdef inline char* write_digits(char* text, unsigned long long number, int least) noexcept nogil:
    """The number, with leading zeros up to `least` digits."""
    cdef int position, count = 1
    cdef unsigned long long rest = number // 10
    while rest:
        rest //= 10
        count += 1
    count = max(count, least)
    for position in range(count - 1, -1, -1):
        text[position] = c"0" + number % 10
        number //= 10
    return text + count
