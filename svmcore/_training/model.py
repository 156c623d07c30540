"""A fitted kernel model as plain arrays, in LIBSVM's layout."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from svmcore._kernels.formula import Formula
from svmcore._runtime.types import Floats, Integers
from svmcore._training.kernels import KernelChoice, Precomputed


@dataclass(frozen=True)
class KernelModel:
    """The value for the pair (i, j), i < j, is positive for class i.

    Support vectors are grouped by class. One of class c has its coefficient against class o on
    line o if o < c, and on line o - 1 otherwise. Without classes there is one group and one line.
    """

    kernel: KernelChoice
    support: Integers  # the training rows
    vectors: Any  # those rows; None for a precomputed kernel
    class_sizes: Integers
    coefficients: Floats
    intercepts: Floats  # one for each pair

    @property
    def n_classes(self) -> int:
        return len(self.class_sizes)

    def class_slices(self) -> list[slice]:
        ends = np.cumsum(self.class_sizes).tolist()
        return [slice(*span) for span in zip([0, *ends], ends, strict=False)]

    def check_consistent(self, n_classes: int, n_columns: int | None) -> None:
        """Raise ValueError unless the arrays fit together, and fit input of `n_columns`."""
        count = self.support.size
        shapes = {
            "support": (self.support, (count,)),
            "support counts": (self.class_sizes, (n_classes,)),
            "coefficients": (self.coefficients, (max(n_classes - 1, 1), count)),
            "intercepts": (self.intercepts, (max(n_classes * (n_classes - 1) // 2, 1),)),
        }
        numbers = [self.coefficients, self.intercepts]
        if isinstance(self.kernel, Formula):
            shapes["support vectors"] = self.vectors, (count, n_columns or 0)
            numbers.append(
                self.vectors if isinstance(self.vectors, np.ndarray) else self.vectors.data
            )

        for name, (array, due) in shapes.items():
            _require(array.shape == due, f"its {name} have shape {array.shape}, not {due}")
        _require(
            (self.class_sizes >= 0).all() and self.class_sizes.sum() == count,
            f"its support counts do not add up to its {count} support vectors",
        )
        _require(all(np.isfinite(array).all() for array in numbers), "it holds NaN or infinity")
        if isinstance(self.kernel, Precomputed):
            _require(
                ((self.support >= 0) & (self.support < (n_columns or 0))).all(),
                "its support lies outside the training rows",
            )


def _require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(f"The model is inconsistent or was altered: {fault}.")
