from svmcore._runtime.types import Floats
from svmcore._solver.problems import Limits, Problems, Solutions
from svmcore._solver.solver import Solver

class Batch:
    def __init__(
        self,
        problems: Problems,
        n_members: int,
        known_coefficients: Floats,
        limits: Limits,
        solutions: Solutions,
    ) -> None: ...
    def solve(self, solver: Solver, first: int, end: int) -> None: ...
