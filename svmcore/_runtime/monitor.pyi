from collections.abc import Callable

class Cancelled(Exception): ...

class Monitor:
    gap: float
    n_problems: int
    n_solved: int
    @property
    def cancelled(self) -> bool: ...
    def __init__(
        self, max_time: float | None = None, report: Callable[[Monitor], None] | None = None
    ) -> None: ...
    def out_of_time(self) -> bool: ...
