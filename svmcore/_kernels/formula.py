"""The built-in kernel functions, as parameters. `functions.pxd` computes them."""

from typing import NamedTuple

KINDS = ("linear", "poly", "rbf", "sigmoid")


class Formula(NamedTuple):
    """x.z, (gamma x.z + coef0)**degree, exp(-gamma |x - z|**2) or tanh(gamma x.z + coef0)."""

    kind: str
    gamma: float = 1.0
    coef0: float = 0.0
    degree: int = 1
