"""SVR and NuSVR."""

from collections.abc import Callable
from typing import Any

from sklearn.base import RegressorMixin

from svmcore._estimators.docstrings import documented
from svmcore._estimators.kernel_base import KernelEstimator
from svmcore._estimators.parameters import POSITIVE, RULES
from svmcore._estimators.validation import checked_targets
from svmcore._runtime.types import Floats
from svmcore._training import formulations
from svmcore._training.training import Examples, unlabelled


class KernelRegressor(RegressorMixin, KernelEstimator):
    """A function that ignores errors within a tube around it."""

    def _examples(self, X: Any, y: Any, weights: Floats) -> Examples:
        return unlabelled(X, weights, checked_targets(self, y, len(weights)))

    def predict(self, X: Any) -> Floats:
        """The fitted function at each row of X.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            For `kernel="precomputed"`, the kernel values against the training rows.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._decision_values(X, lambda values: values[:, 0])


@documented
class SVR(KernelRegressor):
    """Support vector regression.

    Parameters
    ----------
    C : float, default=1.0
        The price of each unit of error outside the tube.
    epsilon : float, default=0.1
        Half the width of the tube.
    {kernel_parameters}
    {gamma}
    {solver_parameters}
    {warm_start}

    Attributes
    ----------
    {attributes}
    """

    def __init__(
        self,
        *,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
        warm_start: bool = False,
        max_time: float | None = None,
    ) -> None:
        self._store_parameters(locals())

    def _machine(self) -> formulations.Machine:
        return formulations.EpsilonSVR(self.C, self.epsilon)


@documented
class NuSVR(KernelRegressor):
    """Support vector regression with a tube that finds its own width.

    Parameters
    ----------
    nu : float, default=0.5
        At least the share of rows outside the tube, and at most the share of support vectors.
    C : float, default=1.0
        The price of each unit of error outside the tube. It must be finite.
    {kernel_parameters}
    {gamma}
    {solver_parameters}
    {warm_start}

    Attributes
    ----------
    {attributes}
    """

    _rules = {**RULES, "C": POSITIVE}  # noqa: RUF012

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
        warm_start: bool = False,
        max_time: float | None = None,
    ) -> None:
        self._store_parameters(locals())

    def _machine(self) -> formulations.Machine:
        return formulations.NuSVR(self.C, self.nu)
