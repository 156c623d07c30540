from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats
from svmcore._solver.linear.problem import Goal, Problem, Solution

class Descent:
    def solve(
        self, duals: Floats | None, goal: Goal, sure_passes: float = ..., most_passes: float = ...
    ) -> Solution: ...

class IntervalDescent(Descent):
    def __init__(self, problem: Problem, norms: Floats, seed: int, team: Team) -> None: ...
