"""SVCCV and SVRCV."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from svmcore._estimators.classifiers import SVC, require_probability
from svmcore._estimators.docstrings import documented
from svmcore._estimators.regressors import SVR
from svmcore._estimators.search_base import Search
from svmcore._estimators.search_space import MIDDLE_C, grid_axis
from svmcore._runtime.types import Floats
from svmcore._training.training import Examples


@documented
class SVCCV(ClassifierMixin, Search):
    """`SVC` with C and gamma chosen by cross-validation, far faster than by `GridSearchCV`.

    Parameters
    ----------
    {search_parameters}
    {kernel_parameters}
    {classifier_parameters}
    {solver_parameters}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    {search_attributes}
    """

    _searched = SVC

    def __init__(
        self,
        *,
        Cs: int | ArrayLike = 6,
        gammas: int | ArrayLike = 5,
        cv: Any = None,
        scoring: Any = None,
        refit: bool = True,
        transformer: Any = None,
        error_score: float | str = np.nan,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
        max_time: float | None = None,
        probability: bool = False,
        class_weight: dict[Any, float] | str | None = None,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self._store_parameters(locals())

    score = Search.score

    def decision_function(self, X: Any) -> Floats:
        """`best_estimator_.decision_function(X)`."""
        return self._ask_best("decision_function", X)

    @available_if(require_probability)
    def predict_proba(self, X: Any) -> NDArray[Any]:
        """`best_estimator_.predict_proba(X)`. Needs `probability=True`."""
        return self._ask_best("predict_proba", X)

    @available_if(require_probability)
    def predict_log_proba(self, X: Any) -> NDArray[Any]:
        """`best_estimator_.predict_log_proba(X)`. Needs `probability=True`."""
        return self._ask_best("predict_log_proba", X)


@documented
class SVRCV(RegressorMixin, Search):
    """`SVR` with C, gamma and epsilon chosen by cross-validation.

    The default grids of C and epsilon are in units of the standard deviation of y.

    Parameters
    ----------
    epsilons : int or array-like, default=1
        The values of epsilon, or how many to take, a factor of 3 apart around 0.1.
    {search_parameters}
    {kernel_parameters}
    {solver_parameters}

    Attributes
    ----------
    {search_attributes}
    """

    _searched = SVR
    epsilons: int | ArrayLike

    def __init__(
        self,
        *,
        Cs: int | ArrayLike = 6,
        gammas: int | ArrayLike = 5,
        epsilons: int | ArrayLike = 1,
        cv: Any = None,
        scoring: Any = None,
        refit: bool = True,
        transformer: Any = None,
        error_score: float | str = np.nan,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
        max_time: float | None = None,
    ) -> None:
        self._store_parameters(locals())

    score = Search.score

    def _machine_axes(self, examples: Examples) -> dict[str, list[float]]:
        targets, weights = examples.targets, examples.weights
        deviations = targets - np.average(targets, weights=weights)
        unit = float(np.sqrt(np.average(deviations**2, weights=weights))) or 1.0
        return {
            "C": grid_axis("C", self.Cs, MIDDLE_C * unit),
            "epsilon": grid_axis("epsilon", self.epsilons, 0.1 * unit),
        }
