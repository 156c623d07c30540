"""The grid of a search: its axes, its points, and where each point lies among the chains."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import ParameterGrid

from svmcore._estimators.parameters import RULES

GRID_STEP = 3.0
MIDDLE_C = 3**0.5  # Six values then run from 1/9 to 27, through scikit-learn's default of 1.


def grid_axis(name: str, values: int | ArrayLike, middle: float) -> list[float]:
    """The values given, or that many around `middle`."""
    if isinstance(values, Integral) and int(values) >= 1:
        return [middle * GRID_STEP ** (k - (int(values) - 1) / 2) for k in range(int(values))]
    listed, rule = np.asarray(values, object), RULES[name]
    if listed.ndim != 1 or not len(listed):
        raise ValueError(f"'{name}s' must be a count of at least 1 or a list, got {values!r}.")
    for value in listed:
        if not (isinstance(value, Real) and rule.accepts(value)):
            raise ValueError(f"'{name}s' holds {value!r}, which {name} cannot be.")
    return np.array(listed.tolist()).tolist()


class SearchSpace:
    """`axes` are those of the machine. `kernel` is as an estimator with gamma="scale" stores it."""

    def __init__(self, axes: dict[str, list[float]], gammas: int | ArrayLike, kernel: Any) -> None:
        # Up through C, and back down under the next epsilon, so that each step is a short one.
        self.path: list[dict[str, float]] = []
        others = {name: sorted(set(values)) for name, values in axes.items() if name != "C"}
        for turn, rest in enumerate(ParameterGrid(others)):
            self.path += [{"C": C, **rest} for C in sorted(set(axes["C"]), reverse=turn % 2 == 1)]

        self.kernels, self._gammas = [kernel], []
        if isinstance(kernel, tuple) and kernel[0] != "linear":
            self._gammas = grid_axis("gamma", gammas, kernel[1])
            self.kernels = [(kernel[0], float(gamma), *kernel[2:]) for gamma in self._gammas]
            axes = {**axes, "gamma": self._gammas}
        self.points: list[dict[str, float]] = list(ParameterGrid(axes))

    def locate(self, point: dict[str, float]) -> tuple[int, int]:
        """Which of `kernels` the point has, and which step of `path`."""
        step = self.path.index({name: point[name] for name in self.path[0]})
        return self._gammas.index(point["gamma"]) if self._gammas else 0, step
