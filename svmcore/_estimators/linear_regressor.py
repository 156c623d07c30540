"""LinearSVR."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from sklearn.base import RegressorMixin

from svmcore._estimators.docstrings import documented
from svmcore._estimators.linear_base import LinearEstimator
from svmcore._estimators.parameters import Rule, one_of
from svmcore._estimators.validation import checked_features, checked_targets
from svmcore._estimators.weights import checked_weights
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats
from svmcore._training.linear.training import train_regressor


@documented
class LinearSVR(RegressorMixin, LinearEstimator):
    """Linear support vector regression, for very many rows or features.

    Minimises `w @ w / 2 + C * sum(sample_weight * loss(y - x @ w - b))`.

    Parameters
    ----------
    epsilon : float, default=0.0
        Errors up to this size cost nothing.
    loss : {"epsilon_insensitive", "squared_epsilon_insensitive"}, default="epsilon_insensitive"
        `max(0, abs(error) - epsilon)`, or its square.
    {linear_parameters}
    {warm_start}

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        The weights of the features.
    {linear_attributes}
    """

    _rules: ClassVar[Mapping[str, Rule]] = {
        **LinearEstimator._rules,
        "loss": one_of("epsilon_insensitive", "squared_epsilon_insensitive"),
    }

    epsilon: float

    def __init__(
        self,
        *,
        epsilon: float = 0.0,
        tol: float = 1e-4,
        C: float = 1.0,
        loss: str = "epsilon_insensitive",
        fit_intercept: bool = True,
        intercept_scaling: float = 1.0,
        dual: bool | str = "auto",
        verbose: int = 0,
        random_state: int | np.random.RandomState | None = None,
        max_iter: int = 1000,
        n_jobs: int | None = None,
        warm_start: bool = False,
        max_time: float | None = None,
    ) -> None:
        self._store_parameters(locals())

    def _fit(self, team: Team, /, *data: Any) -> None:
        X, y, sample_weight = data
        settings = self._settings()
        X = checked_features(self, X, team, reset=True)
        targets = checked_targets(self, y, X.shape[0])
        weights = checked_weights(sample_weight, X.shape[0])
        model = train_regressor(X, targets, weights, float(self.epsilon), settings, team)
        self._set_model(model, model.coef[0])

    def predict(self, X: Any) -> Floats:
        """`X @ coef_ + intercept_`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        self._require_fitted()
        return self._scores(X, 1)
