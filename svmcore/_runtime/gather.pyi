from typing import Any

from numpy.typing import NDArray

from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers

def gathered(array: NDArray[Any], rows: Integers, team: Team) -> Floats: ...
