"""The number reader and writer agree with Python's, bit for bit and digit for digit."""

from decimal import Decimal, localcontext

import numpy as np
import pytest

from svmcore._training.libsvm.printing import print_table
from svmcore._training.libsvm.scanning import scan_text
from svmcore._training.libsvm.table import plain_table

EDGES = [0.0, -0.0, 5e-324, 2.2250738585072014e-308, 1.7976931348623157e308, 1e22, 1e23, 2.0**53]
EDGES += [1e-4, 9.9999995e-5, 0.1, 0.5, 99999.95, 999999.5, 999999.4, 1e6, 1e15 - 1, 1e15, 1e17]


def sample():
    generator = np.random.default_rng(0)
    any_bits = generator.integers(2**64, size=10_000, dtype=np.uint64).view(np.float64)
    ordinary = generator.normal(size=10_000) * 10.0 ** generator.integers(-6, 17, 10_000)
    short = generator.integers(10**7, size=10_000) / 10.0 ** generator.integers(0, 12, 10_000)
    return np.concatenate([any_bits[np.isfinite(any_bits)], ordinary, short, EDGES])


def assert_read_as_python_does(words):
    (leading, *_), *_ = scan_text("\n".join(words), 1)
    assert leading.tobytes() == np.array([float(word) for word in words]).tobytes()


@pytest.mark.parametrize("style", ["", ".17g", ".16e", ".8g", ".18e", ".30e", "+.6f"])
def test_reading_is_correctly_rounded(style):
    assert_read_as_python_does([format(value, style) for value in sample().tolist()])


@pytest.mark.parametrize("n_digits", [17, 19, 20, 25, 800])
def test_reading_near_the_middle_of_two_floats(n_digits):
    values = sample()[: -len(EDGES) : 10]
    with localcontext(prec=1200):
        middles = [(Decimal(x) + Decimal(np.nextafter(x, 0))) / 2 for x in values.tolist()]
        assert_read_as_python_does([format(middle, f".{n_digits - 1}e") for middle in middles])


def test_reading_odd_spellings():
    long = [
        "0." + "0" * 400 + "1e401",
        "1" + "0" * 400 + "e-400",
        "0e" + "9" * 30,
        "1e-" + "9" * 30,
    ]
    assert_read_as_python_does([".5", "5.", "+.5E+1", "-0", "007", "1e-400", *long])


@pytest.mark.parametrize("precision", [6, 17])
def test_writing_matches_printf(precision):
    values = sample()
    text = print_table(plain_table(values[:, np.newaxis]), precision)
    assert text.split() == [f"{value:.{precision}g}" for value in values]


def test_writing_is_shortest_by_default():
    values = sample()
    text = print_table(plain_table(values[:, np.newaxis]))
    assert text.split() == [repr(value).removesuffix(".0") for value in values.tolist()]
