"""What the five kernel estimators share: the way to the solver, and the way to predictions."""

import warnings
from collections.abc import Callable
from operator import is_
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags

from svmcore._estimators import fitted
from svmcore._estimators.base import Estimator
from svmcore._estimators.kernel_input import (
    checked_samples,
    refuse_sparse_kernel,
)
from svmcore._estimators.validation import checked_features
from svmcore._estimators.weights import checked_weights
from svmcore._kernels.formula import Formula
from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats, Integers
from svmcore._solver.problems import Limits
from svmcore._solver.progress import Status
from svmcore._training.assembly import Report
from svmcore._training.diagnosis import shortfall
from svmcore._training.evaluators import linear_weights
from svmcore._training.formulations import Machine
from svmcore._training.kernels import count_samples, resolve_gamma
from svmcore._training.libsvm.prediction import FilePredictor
from svmcore._training.model import KernelModel
from svmcore._training.prediction import Predictor
from svmcore._training.symmetry import check_kernel_matrix
from svmcore._training.training import EarlierFit, Examples, train


class KernelEstimator(Estimator):
    """A subclass gives `_machine` and `_examples`."""

    kernel: str | Callable[[Any, Any], Any]
    degree: int
    gamma: float | str
    coef0: float
    tol: float
    shrinking: bool
    cache_size: float
    max_iter: int
    warm_start: bool

    # As in scikit-learn, a parameter that an estimator does not take can still be read.
    C = nu = epsilon = 0.0
    class_weight: dict[Any, float] | str | None = None
    probability: bool | str = False
    random_state: int | np.random.RandomState | None = None

    _kernel: Any  # as fitted; see `fitted.kernel_choice`
    _file_order: Integers | None = None  # of the classes, in a model that came from a LIBSVM file

    def _machine(self) -> Machine:
        raise NotImplementedError

    def _examples(self, X: Any, y: Any, weights: Floats) -> Examples:
        """Check y, and set the attributes that follow from it."""
        raise NotImplementedError

    def _calibration(self) -> np.random.Generator | None:
        return None

    def _fit(self, team: Team, /, *data: Any) -> None:
        earlier = self._earlier_fit()
        examples, weights = self._checked_examples(team, *data)
        self._kernel = self._resolved_kernel(examples.X, weights, team)
        model, report = train(
            self._machine(),
            fitted.kernel_choice(self._kernel),
            examples,
            self._limits(),
            team,
            earlier,
            self._calibration(),
        )
        self._adopt(model, report)
        if warning := shortfall(report, self.tol):
            warnings.warn(warning, ConvergenceWarning, stacklevel=4)

    def _checked_examples(
        self, team: Team, X: Any, y: Any, sample_weight: ArrayLike | None
    ) -> tuple[Examples, Floats]:
        """The examples, and the sample weights without class weights."""
        if callable(self.kernel):
            for name in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(name, None)
        X = self._checked_input(X, self.kernel, team, reset=True)
        weights = checked_weights(sample_weight, count_samples(X))
        examples = self._examples(X, y, weights)
        if self.kernel == "precomputed":
            check_kernel_matrix(X)
        self.shape_fit_ = getattr(X, "shape", (len(weights),))
        return examples, weights

    def _checked_input(self, X: Any, kernel: Any, team: Team, *, reset: bool) -> Any:
        if callable(kernel):
            return checked_samples(X)
        if kernel == "precomputed" and reset:
            refuse_sparse_kernel(X)
        if self._file_order is not None and not reset:  # A file does not say how wide X must be.
            return checked_features(Estimator(), X, team, reset=True)
        return checked_features(self, X, team, reset=reset)

    def _resolved_kernel(self, X: Any, weights: Floats, team: Team) -> Any:
        if callable(self.kernel) or self.kernel == "precomputed":
            return self.kernel
        if self.kernel == "linear":
            return tuple(Formula("linear"))
        gamma = resolve_gamma(self.gamma, X, weights, team)
        return str(self.kernel), gamma, float(self.coef0), int(self.degree)

    def _limits(self) -> Limits:
        return Limits(self.tol, int(self.max_iter), self.cache_size, bool(self.shrinking))

    def _earlier_fit(self) -> EarlierFit | None:
        if not (self.warm_start and self.__sklearn_is_fitted__()):
            return None
        model = self._predictor().model
        return EarlierFit(model.support, model.coefficients, self._fitted_C)

    def _adopt(self, model: KernelModel, report: Report) -> None:
        self._set_model(model)
        self.kkt_gap_, self.dual_objective_ = report.gaps, report.objectives
        self.n_iter_: Integers | int = report.n_steps.clip(max=2**31 - 1).astype(np.int32)
        if model.n_classes == 1:
            self.n_iter_ = int(report.n_steps[0])
        computed, reused = report.kernel_counts.sum(axis=0).tolist()
        self.n_kernel_evaluations_ = computed
        self.cache_hit_rate_ = reused / max(computed + reused, 1)
        self.fit_status_ = int((report.statuses != Status.CONVERGED).any())

    def _set_model(self, model: KernelModel) -> None:
        self.__dict__.update(fitted.attributes_of(model), _prepared=[])
        self._fitted_C = float(self._machine().C)
        self.__dict__.pop("_file_order", None)

    def _predictor(self) -> Predictor:
        """Built on first use, and again if a fitted attribute has been replaced."""
        self._require_fitted()
        for sources, predictor in self.__dict__["_prepared"]:
            if all(map(is_, sources, self._model_sources())):
                return predictor
        model, order = fitted.model_of(self.__dict__), self._file_order
        predictor = Predictor(model) if order is None else FilePredictor(model, order)
        return self._use_predictor(predictor)

    def _use_predictor(self, predictor: Predictor) -> Predictor:
        fitted.freeze(self.__dict__)
        self.__dict__["_prepared"][:] = [(self._model_sources(), predictor)]
        return predictor

    def _model_sources(self) -> list[Any]:
        return [self.__dict__.get(name) for name in (*fitted.MODEL_ATTRIBUTES, "classes_")]

    def _decision_values(self, X: Any, finish: Callable[[Floats], NDArray[Any]]) -> NDArray[Any]:
        predictor = self._predictor()
        with Team(self.n_jobs) as team:
            X = self._checked_input(X, self._kernel, team, reset=False)
            return predictor.values(X, team, finish, self.tol)

    def _winners(self, X: Any) -> Integers:
        predictor = self._predictor()
        with Team(self.n_jobs) as team:
            return predictor.winners(self._checked_input(X, self._kernel, team, reset=False), team)

    @property
    def coef_(self) -> Features:
        """The weights of the features, one line for each class pair. Linear kernel only."""
        model = self._predictor().model
        if not (isinstance(model.kernel, Formula) and model.kernel.kind == "linear"):
            raise AttributeError("coef_ is only available when using a linear kernel")
        weights = fitted.public_sign(model.n_classes) * linear_weights(model)
        if not isinstance(weights, np.ndarray):
            weights = fitted.public_sparse(weights).sorted_indices()
        fitted.freeze_array(weights)
        return weights

    @property
    def _gamma(self) -> float:
        """Where scikit-learn's users look for what `gamma="scale"` came to."""
        return self._kernel[1] if isinstance(self._kernel, tuple) else 0.0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        state.pop("_prepared", None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.__sklearn_is_fitted__():
            self.__dict__["_prepared"] = []
            fitted.freeze(self.__dict__)
