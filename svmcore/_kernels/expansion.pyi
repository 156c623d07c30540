from svmcore._kernels.rows import Scheme
from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats, Integers

class Expansion:
    def __init__(
        self,
        scheme: Scheme,
        vectors: Features,
        weights: Floats,
        segment_sizes: Integers,
        columns: Integers,
        team: Team,
    ) -> None: ...
    def largest_half_norm(self, team: Team) -> float: ...
    def evaluate(self, X: Features, team: Team) -> tuple[Floats, Floats]: ...
