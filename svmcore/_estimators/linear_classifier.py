"""LinearSVC."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from svmcore._estimators.docstrings import documented
from svmcore._estimators.linear_base import LinearEstimator
from svmcore._estimators.parameters import Rule, one_of
from svmcore._estimators.validation import checked_features, checked_labels
from svmcore._estimators.weights import checked_weights, class_weights
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats
from svmcore._training.linear.training import train_classifier


@documented
class LinearSVC(ClassifierMixin, LinearEstimator):
    """Linear support vector classification, for very many rows or features.

    Minimises `penalty(w) + C * sum(sample_weight * loss(y * (x @ w + b)))`.

    Parameters
    ----------
    penalty : {"l2", "l1"}, default="l2"
        Half the sum of the squared weights, or the sum of their sizes, which makes many of them 0.
        "l1" needs the squared hinge.
    loss : {"squared_hinge", "hinge"}, default="squared_hinge"
        `max(0, 1 - margin)`, squared or not.
    multi_class : {"ovr", "crammer_singer"}, default="ovr"
        Each class against the rest, or one joint hinge loss, which ignores `penalty` and `loss`.
    class_weight : dict or "balanced", default=None
        A factor on the sample weights of each class. "balanced" evens out their totals. With "ovr"
        and three classes or more, a class's factor applies only in its own problem.
    {linear_parameters}
    {warm_start}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
        The weights of the features.
    {linear_attributes}
    """

    _rules: ClassVar[Mapping[str, Rule]] = {
        **LinearEstimator._rules,
        "loss": one_of("hinge", "squared_hinge"),
        "multi_class": one_of("ovr", "crammer_singer"),
        "penalty": one_of("l1", "l2"),
    }

    class_weight: dict[Any, float] | str | None
    multi_class: str
    penalty: str

    def __init__(
        self,
        penalty: str = "l2",
        loss: str = "squared_hinge",
        *,
        dual: bool | str = "auto",
        tol: float = 1e-4,
        C: float = 1.0,
        multi_class: str = "ovr",
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: dict[Any, float] | str | None = None,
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
        settings = self._settings(self.penalty, self.multi_class == "crammer_singer")
        X = checked_features(self, X, team, reset=True)
        self.classes_, labels = checked_labels(self, y, X.shape[0])
        weights = checked_weights(sample_weight, X.shape[0])
        factors = class_weights(self.class_weight, self.classes_, labels, weights)
        model = train_classifier(X, labels, weights, factors, settings, team)
        self._set_model(model, model.coef)

    def decision_function(self, X: Any) -> Floats:
        """`X @ coef_.T + intercept_`. With two classes, positive means `classes_[1]`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes), or (n_samples,) for two classes
        """
        self._require_fitted()
        return self._scores(X, 1 if len(self.classes_) == 2 else len(self.classes_))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class with the highest score for each row.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        values = self.decision_function(X)
        return np.take(self.classes_, values > 0 if values.ndim == 1 else values.argmax(axis=1))

    def sparsify(self) -> Self:
        """Store `coef_` as CSR, which is smaller when most weights are 0, as under "l1".

        Returns
        -------
        self
        """
        self._require_fitted()
        self.coef_ = sp.csr_matrix(self._checked_coefficients()[0])
        return self

    def densify(self) -> Self:
        """Store `coef_` as an array again.

        Returns
        -------
        self
        """
        self._require_fitted()
        if sp.issparse(self.coef_):
            self.coef_ = self._checked_coefficients()[0].toarray()
        return self
