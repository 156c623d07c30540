from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers

def fit_sigmoids(
    starts: Integers, values: Floats, signs: Floats, weights: Floats, team: Team
) -> Floats: ...
