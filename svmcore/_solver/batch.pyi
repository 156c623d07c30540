from svmcore._solver.problems import Limits, Problems, Solutions, Start
from svmcore._solver.solver import Solver

class Batch:
    def __init__(
        self,
        problems: Problems,
        n_members: int,
        start: Start,
        limits: Limits,
        solutions: Solutions,
    ) -> None: ...
    def solve(self, solver: Solver, first: int, end: int) -> None: ...
