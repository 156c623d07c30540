"""Support vector machines: a fast drop-in for `sklearn.svm`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from svmcore._runtime.config import show_config

if TYPE_CHECKING:
    from svmcore import io as io
    from svmcore import plot as plot
    from svmcore._estimators import *  # noqa: F403

__version__ = "0.1.0"

# Importing scikit-learn takes over a second, so the estimators load on first use.
_ESTIMATORS = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM", "LinearSVC", "LinearSVR", "l1_min_c"]
_ESTIMATORS += ["SVCCV", "SVRCV", "GridEdgeWarning"]
_MODULES = ["io", "plot"]

__all__ = ["show_config"]
__all__ += _ESTIMATORS


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"svmcore.{name}")
    if name not in _ESTIMATORS:
        raise AttributeError(f"module 'svmcore' has no attribute {name!r}")
    return getattr(import_module("svmcore._estimators"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_ESTIMATORS, *_MODULES})
