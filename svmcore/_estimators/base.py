"""What all svmcore estimators share: fits that succeed whole or not at all, and stored formats."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from svmcore._estimators.parameters import RULES, Rule, check_parameters
from svmcore._runtime.progress import supervised
from svmcore._runtime.team import Team

# Raise it when the stored attributes change, and migrate the older ones in `__setstate__`.
FORMAT_VERSION = 1


class Estimator(BaseEstimator):
    """Base of the svmcore estimators. A subclass gives `_fit`."""

    _rules: ClassVar[Mapping[str, Rule]] = RULES

    n_jobs: int | None
    max_time: float | None
    verbose: bool | int

    def _store_parameters(self, arguments: dict[str, Any]) -> None:
        """For `__init__` to call with its `locals()`."""
        for name, value in arguments.items():
            if name != "self":
                setattr(self, name, value)

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. If this fails or is interrupted, an earlier model stays whole.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            Training rows. For `kernel="precomputed"`, the square kernel matrix. For a callable
            kernel, any sequence that it takes.
        y : array-like of shape (n_samples,)
            Class labels or regression targets.
        sample_weight : float or array-like of shape (n_samples,), default=None
            A weight of m counts as m copies of the row.

        Returns
        -------
        self
        """
        return self._fit_whole(X, y, sample_weight)

    def _fit_whole(self, *data: Any) -> Self:
        check_parameters(self, self._rules)
        earlier = dict(self.__dict__)
        try:
            with supervised(self.n_jobs, self.max_time, self.verbose) as team:
                self._fit(team, *data)
        except BaseException:
            self.__dict__ = earlier
            raise
        return self

    def _fit(self, team: Team, /, *data: Any) -> None:
        """Validate the data and set the fitted attributes, replacing and never editing old ones."""
        raise NotImplementedError

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first."
            )

    def __sklearn_is_fitted__(self) -> bool:
        return "intercept_" in self.__dict__

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        version = state.pop("format_version")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"This {type(self).__name__} was stored in format version {version}, but this "
                f"svmcore reads versions up to {FORMAT_VERSION}. Upgrade svmcore to open it."
            )
        self.__dict__.update(state)
