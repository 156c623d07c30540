from typing import Any

from numpy.typing import NDArray

from svmcore._kernels.kernel import Kernel
from svmcore._runtime.team import Team

def block_bytes(size: int, itemsize: int) -> int: ...

class KernelCache:
    size: int
    capacity: int
    n_computed: int
    n_reused: int
    def __init__(self, max_variables: int, budget: int, team: Team) -> None: ...
    def hold(self, kernel: Kernel, rows: list[int]) -> NDArray[Any]: ...
