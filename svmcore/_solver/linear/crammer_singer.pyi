from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats
from svmcore._solver.linear.descent import Descent
from svmcore._solver.linear.problem import JointProblem

class JointDescent(Descent):
    def __init__(self, problem: JointProblem, norms: Floats, seed: int, team: Team) -> None: ...
