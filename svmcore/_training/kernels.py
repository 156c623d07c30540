"""Builds the kernel that a fit runs on, and chooses its precision."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Any, TypeAlias

import numpy as np

from svmcore._kernels.callback import CallbackKernel
from svmcore._kernels.features import FeatureKernel
from svmcore._kernels.formula import Formula
from svmcore._kernels.kernel import Kernel
from svmcore._kernels.layout import Layout, choose_layout
from svmcore._kernels.linear import LinearKernel
from svmcore._kernels.precomputed import PrecomputedKernel
from svmcore._runtime.matrix import Matrix
from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats, Integers
from svmcore._training.moments import pooled_variance
from svmcore._tuning import kernel as tuning

OVERFLOW_CAUSE = "values overflow float64. Scale the features, or lower gamma or degree."
OVERFLOW_MESSAGE = f"The dual coefficients or intercepts are not finite: {OVERFLOW_CAUSE}"


@dataclass(frozen=True)
class Precomputed:
    """X is the kernel matrix itself."""


@dataclass(frozen=True)
class Callback:
    """X is any collection: `take(X, rows)` is a part of it, and `function` compares two parts."""

    function: Callable[[Any, Any], Floats]
    take: Callable[[Any, Integers], Any]


KernelChoice: TypeAlias = Formula | Precomputed | Callback


def count_samples(X: Any) -> int:
    return X.shape[0] if hasattr(X, "shape") else len(X)


def resolve_gamma(gamma: float | str, X: Features, weights: Floats, team: Team) -> float:
    if gamma == "auto":
        return 1 / X.shape[1]
    if gamma != "scale":
        return float(gamma)
    variance = pooled_variance(Matrix(X), weights, team)
    if not math.isfinite(variance) or 0 < variance < 1e-300:
        raise ValueError(OVERFLOW_MESSAGE)
    return 1 / (X.shape[1] * variance) if variance > 0 else 1.0


class TrainingKernels:
    """The kernel of X, built when first needed in the precision that a fit calls for.

    Fits on several threads may share it. `centred` lets the linear kernel be that of the rows minus
    the layout's centre. `passes` is about how often the fits would compute the whole matrix.
    """

    def __init__(
        self, choice: KernelChoice, X: Any, *, centred: bool, passes: float, cache_size: float
    ) -> None:
        self.choice, self.X, self.passes = choice, X, passes
        self.cache_left = cache_size  # megabytes that no table of values has taken
        self.layout: Layout | None = None
        if isinstance(choice, Formula):
            centred = choice.kind == "rbf" or (choice.kind == "linear" and centred)
            self.layout = choose_layout(X, centred=centred)
        self._built: dict[int, Kernel | None] = {}
        self._lock = Lock()

    def for_bound(self, largest_bound: float, team: Team) -> Kernel:
        """The kernel for coefficients up to that size."""
        with self._lock:
            if 4 not in self._built:
                self._built[4] = self._rounded(team)
            kernel = self._built[4]
            if kernel is None or kernel.typical_value * largest_bound > tuning.LARGEST_FLOAT32_TERM:
                kernel = self._built[8] = self._built.get(8) or self._exact(team)
            return kernel

    def _rounded(self, team: Team) -> Kernel | None:
        """The float32 kernel, unless the problem is too small to gain or too rough for it."""
        work = tuning.FUNCTION_COST + (self.layout.work_per_value if self.layout else 0)
        if (
            isinstance(self.choice, Callback)
            or self.X.shape[0] ** 2 * work <= tuning.SMALL_PROBLEM_WORK
        ):
            return None
        kernel = self._build(4, team)
        in_range = 1e-12 < kernel.typical_value <= kernel.largest_value < 1e12
        if in_range and kernel.far_share <= tuning.LARGEST_FAR_SHARE:
            return self._tabulated(kernel, team)
        return None

    def _exact(self, team: Team) -> Kernel:
        kernel = self._build(8, team)
        if not kernel.largest_value < 1e300:
            raise ValueError(OVERFLOW_MESSAGE)
        return self._tabulated(kernel, team) if self._built[4] is None else kernel

    def _build(self, itemsize: int, team: Team) -> Kernel:
        choice, X = self.choice, self.X
        if isinstance(choice, Precomputed):
            return PrecomputedKernel(X, itemsize)
        if isinstance(choice, Callback):
            function, take = choice.function, choice.take
            return CallbackKernel(lambda a, b: function(take(X, a), take(X, b)), count_samples(X))
        assert self.layout is not None
        build = LinearKernel if choice.kind == "linear" else FeatureKernel
        return build(Matrix(X), choice, self.layout, itemsize, team)

    def _tabulated(self, kernel: Kernel, team: Team) -> Kernel:
        """Dear values are computed once for all the problems, if half the cache holds them.

        The table is float64 whatever the kernel, so that each problem's check can read it too.
        """
        megabytes = kernel.n_rows**2 * 8 / 2**20
        saved = self.passes * (kernel.cycles_per_value - tuning.STORED_VALUE_CYCLES)
        if (
            saved < kernel.cycles_per_value / 2 + tuning.STORED_VALUE_CYCLES
            or megabytes > self.cache_left / 2
            or isinstance(kernel, LinearKernel)
        ):
            return kernel
        self.cache_left -= megabytes
        return PrecomputedKernel((kernel.exact or kernel).tabulate(team), kernel.itemsize)


def centre_as_row(layout: Layout, n_features: int) -> Features:
    """The point that the layout takes for the origin."""
    if layout.common_columns is None:
        return layout.centre[np.newaxis]
    from scipy.sparse import csr_array  # Dense fits from the command line need not import it.

    entries = layout.centre, layout.common_columns, [0, len(layout.centre)]
    return csr_array(entries, shape=(1, n_features))
