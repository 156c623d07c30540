"""The points of a grid and their accuracies, in grid.py's order and words."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple, TypeAlias

from svmcore._training.libsvm.faults import quoted
from svmcore._training.libsvm.header import finite_numbers
from svmcore._training.libsvm.streams import format_error, reading

LARGEST_EXPONENT = 1000  # of 2, within float64 either way

Axis: TypeAlias = Sequence[float | None]  # [None] if it is not searched

_RESULT = re.compile(r"(?:log2c=(\S+)\s+)?(?:log2g=(\S+)\s+)?rate=(\S+)")


class Point(NamedTuple):
    log2c: float | None
    log2g: float | None

    def exponents(self) -> dict[str, float]:
        return {name: x for name, x in zip("cg", self, strict=True) if x is not None}


def coarse_to_fine(log2c: Axis, log2g: Axis) -> list[Point]:
    """The order in which grid.py visits the points, which decides its ties."""
    costs, gammas = _middle_first(log2c), _middle_first(log2g)

    def turn(place: tuple[int, int]) -> tuple[float, int, int]:
        """The two axes gain values at the same pace, and a point comes once both have its own."""
        i, j = place
        return max((i / len(costs), 1, j), (j / len(gammas), 0, i))

    places = sorted(((i, j) for i in range(len(costs)) for j in range(len(gammas))), key=turn)
    return [Point(costs[i], gammas[j]) for i, j in places]


def _middle_first(values: Axis) -> Axis:
    if len(values) < 2:
        return values
    middle = len(values) // 2
    halves = zip_longest(_middle_first(values[:middle]), _middle_first(values[middle + 1 :]))
    return [values[middle], *(x for x in chain.from_iterable(halves) if x is not None)]


def best_point(rates: Mapping[Point, float], order: Iterable[Point]) -> Point:
    """The first of the most accurate points, or its equal with that gamma and the smallest C."""
    top = max(rates.values())
    tied = [point for point in order if rates.get(point) == top]
    return min((p for p in tied if p.log2g == tied[0].log2g), key=lambda p: p.log2c or 0)


def progress_line(source: str, point: Point, best: Point, rates: Mapping[Point, float]) -> str:
    exponents = " ".join(map(str, point.exponents().values()))
    values = "".join(f"{name}={2.0**x}, " for name, x in best.exponents().items())
    return f"[{source}] {exponents} {rates[point]} (best {values}rate={rates[best]})"


def final_line(best: Point, rate: float) -> str:
    return "".join(f"{2.0**x} " for x in best.exponents().values()) + str(rate)


def result_line(point: Point, rate: float) -> str:
    return "".join(f"log2{name}={x} " for name, x in point.exponents().items()) + f"rate={rate}\n"


def read_results(path: str, like: Point) -> dict[Point, float]:
    """The results of an earlier search over the same axes as `like`."""
    rates = {}
    with reading(path) as file:
        texts = [text.partition("#")[0].strip() for text in file]
    for line, text in enumerate(texts, start=1):
        if not text:
            continue
        match = _RESULT.fullmatch(text)
        if not match or [word is None for word in match.groups()[:2]] != [x is None for x in like]:
            layout = "".join(f"log2{name}=... " for name in like.exponents())
            raise format_error(path, line, f"expected '{layout}rate=...', got {quoted(text)}")
        *exponents, rate = finite_numbers(list(filter(None, match.groups())), path, line).tolist()
        if max(map(abs, exponents)) > LARGEST_EXPONENT:
            raise format_error(path, line, f"an exponent lies beyond {LARGEST_EXPONENT}")
        rates[Point(*(None if x is None else exponents.pop(0) for x in like))] = rate
    return rates
