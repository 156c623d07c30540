from collections.abc import Callable

from svmcore._kernels.kernel import Kernel
from svmcore._runtime.types import Floats, Integers

def spans(first: int, end: int) -> list[slice]: ...

class CallbackKernel(Kernel):
    def __init__(self, evaluate: Callable[[Integers, Integers], Floats], n_rows: int) -> None: ...
