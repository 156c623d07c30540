from typing import Any

from numpy.typing import NDArray

from svmcore._kernels.kernel import Kernel

class PrecomputedKernel(Kernel):
    def __init__(self, array: NDArray[Any], itemsize: int) -> None: ...
