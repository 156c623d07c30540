"""What LinearSVC and LinearSVR share."""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import scipy.sparse as sp
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from svmcore._estimators.base import Estimator
from svmcore._estimators.parameters import BOOLEAN, POSITIVE, RULES, Rule, one_of
from svmcore._estimators.validation import canonical_csr, checked_features
from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats
from svmcore._training.linear.model import LinearModel, scores
from svmcore._training.linear.training import Form, Settings


class LinearEstimator(Estimator):
    """A subclass's `_fit` trains with `_settings` and hands the model to `_set_model`."""

    _rules: ClassVar[Mapping[str, Rule]] = {
        **RULES,
        "C": POSITIVE,
        "dual": BOOLEAN | one_of("auto"),
        "fit_intercept": BOOLEAN,
        "intercept_scaling": POSITIVE,
    }

    C: float
    dual: bool | str
    fit_intercept: bool
    intercept_scaling: float
    loss: str
    max_iter: int
    random_state: int | np.random.RandomState | None
    tol: float
    warm_start: bool

    def _settings(self, penalty: str = "l2", joint: bool = False) -> Settings:
        squared, l1 = self.loss.startswith("squared") and not joint, penalty == "l1" and not joint
        # `dual` chooses nothing here, but what scikit-learn refuses is refused.
        needs_dual, needs_primal = not (squared or joint), l1
        if (needs_dual and (needs_primal or not self.dual)) or (
            needs_primal and self.dual and self.dual != "auto"
        ):
            raise ValueError(
                f"Unsupported set of arguments: penalty={penalty!r}, loss={self.loss!r}, "
                f"dual={self.dual!r}. A loss that is not squared needs the 'l2' penalty and "
                "dual=True or 'auto'; the 'l1' penalty needs dual=False or 'auto'."
            )
        return Settings(
            C=float(self.C),
            form=Form(squared, l1, joint),
            bias=float(self.intercept_scaling) if self.fit_intercept else 0.0,
            tol=float(self.tol),
            max_iter=int(self.max_iter),
            resumable=bool(self.warm_start),
            draw_seed=lambda: int(check_random_state(self.random_state).randint(2**31 - 1)),
            earlier=self._earlier_model(),
        )

    def _earlier_model(self) -> LinearModel | None:
        if not (self.warm_start and self.__sklearn_is_fitted__()):
            return None
        coef, intercept = self._checked_coefficients()
        dense = coef.toarray() if sp.issparse(coef) else coef
        return LinearModel(dense, intercept, getattr(self, "_progress", []))

    def _set_model(self, model: LinearModel, coef: Floats) -> None:
        self.coef_: Features = coef
        # A class without weight needs its intercept, to stay out of the predictions.
        self.intercept_ = model.intercept if self.fit_intercept or model.intercept.any() else 0.0
        self.n_iter_, self.duality_gap_, self._progress = model.n_iter, model.gap, model.progress
        if model.shortfall:
            warnings.warn(model.shortfall, ConvergenceWarning, stacklevel=5)

    def _checked_coefficients(self) -> tuple[Features, Floats]:
        """`coef_` as a matrix and `intercept_` as a vector. Users may have set or edited them."""
        if sp.issparse(self.coef_):
            coef = canonical_csr(self.coef_).astype(np.float64, copy=False)
        else:
            coef = np.require(np.atleast_2d(self.coef_), np.float64, ["C", "A", "E"])
        intercept = np.asarray(self.intercept_, np.float64).ravel()
        if coef.ndim != 2 or len(intercept) not in (1, coef.shape[0]):
            raise ValueError(
                f"coef_ of shape {coef.shape} does not match intercept_ of shape {intercept.shape}."
            )
        return coef, intercept.repeat(coef.shape[0] // len(intercept))

    def _scores(self, X: Any, n_models: int) -> Floats:
        """A column for each model, or a vector if there is only one."""
        coef, intercept = self._checked_coefficients()
        with Team(self.n_jobs) as team:
            X = checked_features(self, X, team, reset=False)
            if coef.shape != (n_models, X.shape[1]):
                raise ValueError(f"coef_ has shape {coef.shape}, expected {n_models, X.shape[1]}.")
            values = scores(X, coef, intercept, team)
        return values[:, 0] if n_models == 1 else values
