"""What the command line asks of a suite."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Options:
    names: list[str]
    data: Path | None
    quick: bool
    patience: float | None
    chart: Path | None

    def chosen(self, workloads: Iterable[Any]) -> list[Any]:
        """Those named, or all. "magic" also names "magic/poly"."""
        workloads = list(workloads)
        known = {name for w in workloads for name in (w.name, w.name.partition("/")[0])}
        if unknown := set(self.names) - known:
            raise SystemExit(
                f"Unknown workload {min(unknown)!r}. Known: {', '.join(sorted(known))}"
            )
        wanted = set(self.names) or known
        return [w for w in workloads if {w.name, w.name.partition("/")[0]} & wanted]
