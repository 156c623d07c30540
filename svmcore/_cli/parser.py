"""argparse, taught LIBSVM's habits, and the kinds of value that options take."""

import argparse
import math
import re
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

_Number = TypeVar("_Number", int, float)


class Parser(argparse.ArgumentParser):
    """Help is `--help` alone, since `-h` is svm-train's flag for shrinking."""

    def __init__(self, name: str, description: str, usage: str | None = None) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        usage = usage and f"%(prog)s [options] {usage}"
        super().__init__(name, usage, description, formatter_class=formatter, add_help=False)
        self.add_argument("--help", action="help", help="show this help and exit")

    def add_jobs(self) -> None:
        self.add_argument(
            "--jobs",
            type=number(int, lambda n: n != 0, "a whole number other than 0"),
            metavar="N",
            help="threads to use (default: all usable cores)",
        )

    def parse(self, arguments: Sequence[str]) -> argparse.Namespace:
        words: list[str] = []
        for argument in arguments:
            weight = re.fullmatch(r"-w([-+]?\d+)", argument)
            words += ["--weight", weight[1]] if weight else [argument]
        # argparse takes -1e-3 and -5,15,2 for options, unless they start with a space.
        return self.parse_intermixed_args([re.sub(r"^(?=-\.?\d)", " ", word) for word in words])

    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see '{self.prog} --help')")


def number(
    kind: Callable[[str], _Number], accepts: Callable[[_Number], bool], description: str
) -> Callable[[str], _Number]:
    def convert(text: str) -> _Number:
        try:
            if accepts(value := kind(text)):
                return value
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"expected {description}, got {text.strip()!r}")

    return convert


def numbered(names: Sequence[str]) -> Callable[[str], str]:
    """One of the names, given as itself or as its position."""
    known = {key: name for position, name in enumerate(names) for key in (str(position), name)}

    def convert(text: str) -> str:
        if text not in known:
            raise argparse.ArgumentTypeError(f"expected {listed(names)}, got {text.strip()!r}")
        return known[text]

    return convert


def listed(names: Sequence[str]) -> str:
    return ", ".join(f"{position} or {name}" for position, name in enumerate(names))


FINITE = number(float, math.isfinite, "a finite number")
POSITIVE = number(float, lambda x: 0 < x < math.inf, "a finite number above 0")
SWITCH = number(int, lambda n: n in (0, 1), "0 or 1")
