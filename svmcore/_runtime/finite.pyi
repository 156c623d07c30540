from typing import Any

from numpy.typing import NDArray

from svmcore._runtime.team import Team

def all_finite(array: NDArray[Any], team: Team) -> bool: ...
