from svmcore._kernels.kernel import Kernel
from svmcore._runtime.team import Team

class Solver:
    def __init__(
        self,
        kernel: Kernel,
        max_variables: int,
        max_members: int,
        cache_bytes: int,
        team: Team,
        same_rows: bool,
    ) -> None: ...
