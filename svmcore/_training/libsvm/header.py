"""The `key value ...` lines at the top of a model file."""

import math
from typing import IO

import numpy as np

from svmcore._runtime.types import Floats, Integers
from svmcore._training.libsvm.faults import NUMBER, number_fault, quoted
from svmcore._training.libsvm.streams import FilePath, FormatError, format_error

KEYS = (
    *("svm_type", "kernel_type", "degree", "gamma", "coef0", "nr_class", "total_sv", "rho"),
    *("label", "probA", "probB", "prob_density_marks", "nr_sv"),
)
LARGEST_INTEGER = 2**31 - 1


def finite_numbers(words: list[str], path: FilePath, line: int) -> Floats:
    for word in words:
        if not (NUMBER.fullmatch(word) and math.isfinite(float(word))):
            raise format_error(path, line, number_fault(word))
    return np.array(words, np.float64)


class Header:
    """Reads up to the line `SV`. A value is checked when it is asked for."""

    def __init__(self, file: IO[str], path: FilePath) -> None:
        self.path = path
        self.entries: dict[str, tuple[int, list[str]]] = {}
        for line, text in enumerate(file, start=1):
            key, *words = text.partition("#")[0].split() or [""]
            if key == "SV" and not words:
                self.n_lines = line
                return
            if key in self.entries:
                raise format_error(path, line, f"{key} is given twice")
            if key in KEYS:
                self.entries[key] = line, words
            elif key:
                raise format_error(path, line, f"{quoted(key)} is not a key of a LIBSVM model file")
        raise format_error(path, None, "the model is truncated: it ends before the line 'SV'")

    def __contains__(self, key: str) -> bool:
        return key in self.entries

    def error(self, key: str, cause: str) -> FormatError:
        return format_error(self.path, self.entries[key][0], f"{key} {cause}")

    def _words(self, key: str, count: int) -> list[str]:
        if key not in self:
            raise format_error(self.path, None, f"the model has no {key} line")
        words = self.entries[key][1]
        if len(words) != count:
            raise self.error(key, f"has {len(words)} values, where the model needs {count}")
        return words

    def choice(self, key: str, options: tuple[str, ...]) -> str:
        [word] = self._words(key, 1)
        if word not in options:
            raise self.error(key, f"is {quoted(word)}, which is none of {', '.join(options)}")
        return word

    def reals(self, key: str, count: int = 1) -> Floats:
        return finite_numbers(self._words(key, count), self.path, self.entries[key][0])

    def integers(
        self, key: str, count: int = 1, lowest: int = 0, highest: int = LARGEST_INTEGER
    ) -> Integers:
        numbers = self.reals(key, count)
        if (numbers != numbers.round().clip(lowest, highest)).any():
            raise self.error(key, f"must be whole and from {lowest} to {highest}")
        return numbers.astype(np.intp)
