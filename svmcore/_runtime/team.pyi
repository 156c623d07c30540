from collections.abc import Callable, Sequence
from typing import Self, TypeVar

from svmcore._runtime.monitor import Monitor

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

class Team:
    def __init__(self, n_jobs: int | None = 1, monitor: Monitor | None = None) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...
    @property
    def monitor(self) -> Monitor: ...
    @property
    def size(self) -> int: ...
    def map(
        self,
        function: Callable[[_Item, Team], _Result],
        items: Sequence[_Item],
        at_once: int | None = None,
    ) -> list[_Result]: ...
