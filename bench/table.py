"""Prints a Markdown table a line at a time, since a run is long."""

from statistics import geometric_mean


class Table:
    def __init__(self, *headings: str, first_width: int = 26) -> None:
        self.widths = [first_width, *(max(len(heading), 8) for heading in headings[1:])]
        print()
        self.add(*headings)
        self.add(*("-" * width for width in self.widths))

    def add(self, *cells: object) -> None:
        texts = [_text(cell) for cell in cells] + [""] * (len(self.widths) - len(cells))
        padded = (text.ljust(width) for text, width in zip(texts, self.widths, strict=True))
        print(f"| {' | '.join(padded)} |", flush=True)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if abs(cell) >= 1000 else f"{cell:.3g}"
    return "" if cell is None else str(cell)


def times(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}x" if ratio < 3 else f"{ratio:.1f}x"


def summarise(what: str, ratios: dict[str, float]) -> None:
    if ratios:
        worst = min(ratios, key=ratios.__getitem__)
        mean = times(geometric_mean(ratios.values()))
        print(f"{what}: {mean} in geometric mean; least {times(ratios[worst])}, on {worst}")
