from svmcore._kernels.formula import Formula
from svmcore._kernels.layout import Layout
from svmcore._runtime.matrix import Matrix

def quantising_pays(layout: Layout) -> bool: ...

class Scheme:
    itemsize: int
    cycles_per_value: float
    def __init__(self, formula: Formula, layout: Layout, precision: int) -> None: ...

class Rows:
    scheme: Scheme
    matrix: Matrix
    def __init__(self, scheme: Scheme, matrix: Matrix) -> None: ...
