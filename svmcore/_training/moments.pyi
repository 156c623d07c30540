from svmcore._runtime.matrix import Matrix
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats

def pooled_variance(matrix: Matrix, weights: Floats, team: Team) -> float: ...
