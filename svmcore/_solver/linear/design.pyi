from svmcore._runtime.matrix import Matrix
from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats

class Design:
    matrix: Matrix
    size: int
    row_cycles: float
    def __init__(self, X: Features, bias: float) -> None: ...
    def scores(self, weights: Floats, team: Team) -> Floats: ...
    def squared_norms(self, team: Team) -> Floats: ...
