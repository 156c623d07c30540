from svmcore._kernels.formula import Formula
from svmcore._kernels.kernel import Kernel
from svmcore._kernels.layout import Layout
from svmcore._runtime.matrix import Matrix
from svmcore._runtime.team import Team

class FeatureKernel(Kernel):
    def __init__(
        self,
        matrix: Matrix,
        formula: Formula,
        layout: Layout,
        precision: int,
        team: Team | None = None,
    ) -> None: ...
