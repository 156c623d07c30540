"""SVC and NuSVC."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if

from svmcore._estimators.docstrings import documented
from svmcore._estimators.kernel_base import KernelEstimator
from svmcore._estimators.validation import checked_labels
from svmcore._estimators.weights import class_weights
from svmcore._runtime.types import Floats
from svmcore._training import formulations
from svmcore._training.assembly import Report
from svmcore._training.model import KernelModel
from svmcore._training.probabilities import class_probabilities
from svmcore._training.training import Examples, labelled
from svmcore._training.voting import one_against_rest


def _calibrates(classifier: Any) -> bool:
    return classifier.probability != "deprecated" and bool(classifier.probability)


def require_probability(classifier: Any) -> bool:
    if not _calibrates(classifier):
        raise AttributeError("predict_proba is not available when probability=False")
    return True


class KernelClassifier(ClassifierMixin, KernelEstimator):
    """One model for each pair of classes, and a vote among them."""

    decision_function_shape: str
    break_ties: bool
    _one_class_fault = "Invalid input"

    def _examples(self, X: Any, y: Any, weights: Floats) -> Examples:
        self.classes_, labels = checked_labels(self, y, len(weights))
        self.class_weight_ = class_weights(
            self.class_weight, self.classes_, labels, weights, self._one_class_fault
        )
        return labelled(X, weights * self.class_weight_[labels], labels, len(self.classes_))

    def _calibration(self) -> np.random.Generator | None:
        if not _calibrates(self):
            return None
        return np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

    def _adopt(self, model: KernelModel, report: Report) -> None:
        with np.errstate(divide="ignore"):
            self.margin_ = 2 / np.sqrt(np.maximum(report.squared_norms, 0))
        sigmoids = report.sigmoids if _calibrates(self) else report.sigmoids[:0]
        self.probA_, self.probB_ = sigmoids.T.copy()
        super()._adopt(model, report)

    def decision_function(self, X: Any) -> Floats:
        """Signed scores for the rows of X.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            For `kernel="precomputed"`, the kernel values against the training rows.

        Returns
        -------
        ndarray
            With two classes, shape (n_samples,), positive for `classes_[1]`. With more, a column
            for each class ("ovr"), or for each pair and positive for its first class ("ovo").
        """
        return self._decision_values(X, self._shaped)

    def _shaped(self, values: Floats) -> Floats:
        if len(self.classes_) == 2:
            return -values[:, 0]
        if self.decision_function_shape == "ovo":
            return values
        return one_against_rest(values, len(self.classes_))

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row of X, by the vote of all class pairs.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            For `kernel="precomputed"`, the kernel values against the training rows.

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        self._require_fitted()
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        if self.break_ties and len(self.classes_) > 2:
            winners = self._decision_values(X, lambda values: self._shaped(values).argmax(axis=1))
        else:
            winners = self._winners(X)
        return self.classes_[winners]

    @available_if(require_probability)
    def predict_proba(self, X: Any) -> Floats:
        """The probability of each class. Needs `probability=True` at `fit`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            Columns are in the order of `classes_`.
        """
        self._require_fitted()
        if not len(self.probA_):
            raise NotFittedError(
                "predict_proba is not available when fitted with probability=False"
            )
        return self._decision_values(
            X, lambda f: class_probabilities(f, self.probA_, self.probB_, len(self.classes_))
        )

    @available_if(require_probability)
    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        return np.log(self.predict_proba(X))


@documented
class SVC(KernelClassifier):
    """Support vector classifier.

    Parameters
    ----------
    C : float, default=1.0
        The price of each margin violation. `numpy.inf` asks for a hard margin.
    {kernel_parameters}
    {gamma}
    {classifier_parameters}
    {solver_parameters}
    {warm_start}

    Attributes
    ----------
    {classifier_attributes}
    {attributes}
    """

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: dict[Any, float] | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        warm_start: bool = False,
        max_time: float | None = None,
    ) -> None:
        self._store_parameters(locals())

    def _machine(self) -> formulations.Machine:
        return formulations.CSVC(self.C)


@documented
class NuSVC(KernelClassifier):
    """Support vector classifier with a set share of margin errors.

    Parameters
    ----------
    nu : float, default=0.5
        At least the share of margin errors, and at most the share of support vectors.
    {kernel_parameters}
    {gamma}
    {classifier_parameters}
    {solver_parameters}
    {warm_start}

    Attributes
    ----------
    {classifier_attributes}
    {attributes}
    """

    _one_class_fault = "specified nu is infeasible"

    def __init__(
        self,
        *,
        nu: float = 0.5,
        kernel: str | Callable[[Any, Any], Any] = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool = False,
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: dict[Any, float] | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: int | np.random.RandomState | None = None,
        n_jobs: int | None = None,
        warm_start: bool = False,
        max_time: float | None = None,
    ) -> None:
        self._store_parameters(locals())

    def _machine(self) -> formulations.Machine:
        return formulations.NuSVC(self.nu)
