from typing import Any

from numpy.typing import NDArray

from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats

class Kernel:
    n_rows: int
    itemsize: int
    exact: Kernel | None
    rough: Kernel | None
    cycles_per_value: float
    largest_value: float
    typical_value: float
    far_share: float
    falls_with_distance: bool
    sums_many: bool
    runs_python: bool
    def tabulate(self, team: Team) -> NDArray[Any]: ...
    def times(self, weights: Floats, team: Team) -> Floats: ...
