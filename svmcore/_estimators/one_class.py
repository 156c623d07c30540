"""OneClassSVM."""

from collections.abc import Callable
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import OutlierMixin

from svmcore._estimators.docstrings import documented
from svmcore._estimators.kernel_base import KernelEstimator
from svmcore._runtime.types import Floats, Integers
from svmcore._training import formulations
from svmcore._training.model import KernelModel
from svmcore._training.training import Examples, unlabelled


@documented
class OneClassSVM(OutlierMixin, KernelEstimator):
    """Novelty detection: a boundary around most of the training rows.

    Parameters
    ----------
    nu : float, default=0.5
        At least the share of training rows outside, and at most the share of support vectors.
    {kernel_parameters}
    {gamma}
    {solver_parameters}
    {warm_start}

    Attributes
    ----------
    offset_ : ndarray of shape (1,)
        `score_samples` less `decision_function`.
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
        nu: float = 0.5,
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
        return formulations.OneClass(self.nu)

    def _examples(self, X: Any, y: Any, weights: Floats) -> Examples:
        return unlabelled(X, weights)

    def _set_model(self, model: KernelModel) -> None:
        super()._set_model(model)
        self.offset_ = -model.intercepts

    def fit(self, X: Any, y: Any = None, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the boundary.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
        y : ignored
        sample_weight : float or array-like of shape (n_samples,), default=None
            A weight of m counts as m copies of the row.

        Returns
        -------
        self
        """
        return self._fit_whole(X, y, sample_weight)

    def decision_function(self, X: Any) -> Floats:
        """A score for each row: positive inside the boundary and negative outside.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._decision_values(X, lambda values: values[:, 0])

    def score_samples(self, X: Any) -> Floats:
        """`decision_function` without its offset.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self.decision_function(X) + self.offset_

    def predict(self, X: Any) -> Integers:
        """+1 for each row inside the boundary, and -1 for the others.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return 1 - 2 * self._winners(X)
