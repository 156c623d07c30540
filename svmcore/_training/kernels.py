"""Builds the kernel that a fit runs on, and chooses its precision."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from svmcore import _tuning as tuning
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

OVERFLOW_MESSAGE = (
    "The kernel values are not finite: they overflow float64. Scale the features, or lower gamma "
    "or degree."
)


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
        raise ValueError(
            "gamma='scale' is not finite: the variance of X is beyond float64. Scale the features."
        )
    return 1 / (X.shape[1] * variance) if variance > 0 else 1.0


def training_kernel(
    choice: KernelChoice, X: Any, n_rows: int, largest_bound: float, centred: bool, team: Team
) -> tuple[Kernel, Layout | None]:
    """The kernel of X for coefficients up to `largest_bound`, and the layout of its rows.

    `centred` allows the linear kernel to be that of the rows minus the layout's centre.
    """
    if isinstance(choice, Callback):
        function, take = choice.function, choice.take
        return CallbackKernel(lambda a, b: function(take(X, a), take(X, b)), n_rows), None
    if isinstance(choice, Precomputed):
        rounded = PrecomputedKernel(X, 4)
        small = _is_small(n_rows, 0)
        return rounded.exact if small or not _suits_float32(rounded, largest_bound) else rounded, None

    layout = choose_layout(X, centred=choice.kind == "rbf" or (choice.kind == "linear" and centred))
    build = LinearKernel if choice.kind == "linear" else FeatureKernel
    matrix = Matrix(X)
    if not _is_small(n_rows, layout.work_per_value):
        kernel = build(matrix, choice, layout, 4, team)
        if _suits_float32(kernel, largest_bound) and kernel.far_share <= tuning.LARGEST_FAR_SHARE:
            return kernel, layout
        del kernel  # Its staged rows go before the float64 ones come.
    kernel = build(matrix, choice, layout, 8, team)
    if not kernel.largest_value < 1e300:
        raise ValueError(OVERFLOW_MESSAGE)
    return kernel, layout


def _is_small(n_rows: int, work_per_value: float) -> bool:
    return n_rows**2 * (work_per_value + tuning.FUNCTION_COST) <= tuning.SMALL_PROBLEM_WORK


def _suits_float32(kernel: Kernel, largest_bound: float) -> bool:
    return (
        1e-12 < kernel.typical_value <= kernel.largest_value < 1e12
        and kernel.typical_value * largest_bound <= tuning.LARGEST_FLOAT32_TERM
    )


def shared_among_problems(kernel: Kernel, cache_size: float, team: Team) -> tuple[Kernel, float]:
    """For many problems on the same rows: dear values are computed once, if half the cache holds them.

    Also returns the megabytes of cache that are left.
    """
    megabytes = kernel.n_rows**2 * kernel.itemsize / 2**20
    if not kernel.runs_python or megabytes > cache_size / 2:
        return kernel, cache_size
    return PrecomputedKernel(kernel.tabulate(team), kernel.itemsize), cache_size - megabytes


def centre_as_row(layout: Layout, n_features: int) -> Features:
    """The point that the layout takes for the origin."""
    if layout.common_columns is None:
        return layout.centre[np.newaxis]
    from scipy.sparse import csr_array  # Dense fits from the command line need not import it.

    entries = layout.centre, layout.common_columns, [0, len(layout.centre)]
    return csr_array(entries, shape=(1, n_features))
