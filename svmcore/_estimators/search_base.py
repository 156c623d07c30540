"""What SVCCV and SVRCV share: the grid, the folds, and the model refitted at the best point."""

import time
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

from svmcore._estimators import search_results
from svmcore._estimators.base import Estimator
from svmcore._estimators.fitted import kernel_choice
from svmcore._estimators.kernel_base import KernelEstimator
from svmcore._estimators.parameters import BOOLEAN, NONE, RULES, Rule, instance_of, one_of
from svmcore._estimators.search_chains import Job, Outcome
from svmcore._estimators.search_cluster import active_client, run_on_cluster
from svmcore._estimators.search_space import MIDDLE_C, SearchSpace, grid_axis
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats
from svmcore._training.calibration import N_FOLDS
from svmcore._training.search import Grid, sharing_folds
from svmcore._training.training import Examples


class Search(Estimator):
    """A subclass gives `_searched`, and takes its parameters except those on the grid."""

    _searched: ClassVar[type[KernelEstimator]]
    _rules: ClassVar[dict[str, Rule]] = {
        **RULES,
        "refit": BOOLEAN,
        "error_score": one_of("raise") | instance_of(Real, "a number"),
        "scoring": NONE | instance_of(str, "a scorer's name") | Rule(callable, "a callable"),
        "transformer": NONE | Rule(lambda value: hasattr(value, "transform"), "a transformer"),
    }

    Cs: int | ArrayLike
    gammas: int | ArrayLike
    cv: Any
    scoring: Any
    refit: bool
    transformer: Any
    error_score: float | str
    kernel: Any

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Score every point of the grid on every fold, and refit the best on all the rows.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), default=None
            Used in the fits, and by a scorer that takes weights.
        groups : array-like of shape (n_samples,), default=None
            For a splitter such as `GroupKFold`.

        Returns
        -------
        self
        """
        return self._fit_whole(X, y, sample_weight, groups)

    def _machine_axes(self, examples: Examples) -> dict[str, list[float]]:
        return {"C": grid_axis("C", self.Cs, MIDDLE_C)}

    def _estimator(self, **parameters: Any) -> KernelEstimator:
        shared = vars(self._searched()).keys() & self.__dict__.keys()
        return self._searched(**{**{name: self.__dict__[name] for name in shared}, **parameters})

    def _fit(self, team: Team, /, *data: Any) -> None:
        X, y, sample_weight, groups = data
        # All the rows, prepared as for the refit. They set the grid's numbers and nothing else.
        whole, transformer = self._estimator(), clone(self.transformer, safe=False)
        features = X if transformer is None else transformer.fit_transform(X, y)
        examples, weights = whole._checked_examples(team, features, y, sample_weight)
        self._describe_input(whole, transformer)
        kernel = whole._resolved_kernel(examples.X, weights, team)
        space = SearchSpace(self._machine_axes(examples), self.gammas, kernel)

        given_weights = None if sample_weight is None else weights
        job = self._job(
            space, examples.X if transformer is None else X, examples, given_weights, groups
        )
        self._record(job, self._run(job, examples.n_problems, team))
        if self.refit:
            started, best = time.perf_counter(), self._estimator(**self.best_params_)
            best._fit(team, features, y, given_weights)
            steps = [("transformer", transformer), ("svm", best)]
            self.best_estimator_ = best if transformer is None else Pipeline(steps)
            self.n_iter_, self.refit_time_ = best.n_iter_, time.perf_counter() - started

    def _describe_input(self, whole: KernelEstimator, transformer: Any) -> None:
        """Forget any earlier fit, and note the classes and the features."""
        for name in [name for name in self.__dict__ if name.endswith("_")]:
            delattr(self, name)
        first = whole if transformer is None else transformer
        for name, owner in {
            "n_features_in_": first,
            "feature_names_in_": first,
            "classes_": whole,
        }.items():
            if hasattr(owner, name):
                setattr(self, name, getattr(owner, name))

    def _job(
        self,
        space: SearchSpace,
        X: Any,
        examples: Examples,
        weights: Floats | None,
        groups: ArrayLike | None,
    ) -> Job:
        y = self.classes_[examples.labels] if is_classifier(self) else examples.targets
        folds = check_cv(self.cv, y, classifier=is_classifier(self)).split(X, y, groups)
        splits = [(np.arange(len(y))[train], np.arange(len(y))[test]) for train, test in folds]
        if not splits:
            raise ValueError("cv gave no splits of the data.")

        estimator = self._estimator(verbose=False)
        if generator := estimator._calibration():  # Worth its cost only to a scorer that may ask.
            estimator.probability = self.scoring is not None
            estimator.random_state = int(generator.integers(2**31))
        machines = [self._estimator(**parameters)._machine() for parameters in space.path]
        choices = [kernel_choice(kernel) for kernel in space.kernels]
        groups_of_folds: list[tuple[int, ...]] = [(fold,) for fold in range(len(splits))]
        if self.transformer is None:  # With one, each fold has features of its own.
            groups_of_folds = sharing_folds(examples, len(splits), lambda fold: splits[fold][0])
        return Job(
            estimator=estimator,
            space=space,
            grid=Grid(machines, choices, groups_of_folds, len(y), estimator._limits()),
            X=X,
            y=y,
            weights=weights,
            splits=splits,
            transformer=self.transformer,
            scorer=check_scoring(estimator, self.scoring),
            needs_pipeline=callable(self.scoring),
        )

    def _run(self, job: Job, n_problems: int, team: Team) -> list[list[Outcome]]:
        """For each point, its outcome on each fold."""
        problems_each = n_problems * (1 + N_FOLDS if job.estimator._calibration() else 1)
        team.monitor.n_problems += problems_each * job.grid.n_fits
        if client := active_client():
            chains = run_on_cluster(job, client, team.monitor, problems_each)
        else:
            chains = job.run_here(team)
        paths = {key: path for outcomes in chains for key, path in outcomes.items()}
        return [
            [paths[kernel, fold][step] for fold in range(len(job.splits))]
            for kernel, step in map(job.space.locate, job.space.points)
        ]

    def _record(self, job: Job, outcomes: list[list[Outcome]]) -> None:
        search_results.report_trouble([o for folds in outcomes for o in folds], self.error_score)
        error_score = np.nan if isinstance(self.error_score, str) else self.error_score
        self.cv_results_ = search_results.tabulate(job.space.points, outcomes, error_score)
        self.n_splits_, self.scorer_ = len(job.splits), job.scorer
        self.best_index_ = int(self.cv_results_["rank_test_score"].argmin())
        self.best_params_ = job.space.points[self.best_index_]
        self.best_score_ = float(self.cv_results_["mean_test_score"][self.best_index_])
        search_results.point_out_edges(self.cv_results_, self.best_index_)

    def _ask_best(self, method: str, X: Any) -> NDArray[Any]:
        return getattr(self._best(), method)(X)

    def _best(self) -> Any:
        self._require_fitted()
        if not hasattr(self, "best_estimator_"):
            raise NotFittedError(f"This {type(self).__name__} was fitted with refit=False.")
        return self.best_estimator_

    def predict(self, X: Any) -> NDArray[Any]:
        """`best_estimator_.predict(X)`."""
        return self._ask_best("predict", X)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The score of `best_estimator_` by `scoring`."""
        weighting = {} if sample_weight is None else {"sample_weight": sample_weight}
        best = self._best()
        return self.scorer_(best, X, y, **weighting)

    def __sklearn_is_fitted__(self) -> bool:
        return "cv_results_" in self.__dict__

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        first = self._searched(kernel=self.kernel) if self.transformer is None else self.transformer
        tags.input_tags = get_tags(first).input_tags
        return tags
