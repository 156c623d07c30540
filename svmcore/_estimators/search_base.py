"""What SVCCV and SVRCV share: the grid, the folds, and the model refitted at the best point."""

import time
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import check_scoring
from sklearn.model_selection import ParameterGrid, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags

from svmcore._estimators import search_results
from svmcore._estimators.base import Estimator
from svmcore._estimators.fitted import kernel_choice
from svmcore._estimators.kernel_base import KernelEstimator
from svmcore._estimators.parameters import BOOLEAN, NONE, RULES, Rule, instance_of, one_of
from svmcore._estimators.search_chains import Job, Outcome
from svmcore._estimators.search_cluster import active_client, run_on_cluster
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats
from svmcore._training.search import Grid
from svmcore._training.training import Examples

GRID_STEP = 3.0
MIDDLE_C = 3**0.5  # Six values then run from 1/9 to 27, through scikit-learn's default of 1.


def grid_axis(name: str, values: int | ArrayLike, middle: float) -> list[float]:
    """The values given, or that many around `middle`."""
    if isinstance(values, Integral) and int(values) >= 1:
        return [middle * GRID_STEP ** (k - (int(values) - 1) / 2) for k in range(int(values))]
    listed, rule = np.asarray(values, object), RULES[name]
    if listed.ndim != 1 or not len(listed):
        raise ValueError(f"'{name}s' must be a count of at least 1 or a list, got {values!r}.")
    for value in listed:
        if not (isinstance(value, Real) and rule.accepts(value)):
            raise ValueError(
                f"'{name}s' holds {value!r}, which is not a number that {name} can be."
            )
    return np.array(listed.tolist()).tolist()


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
        for name in [name for name in self.__dict__ if name.endswith("_")]:
            delattr(self, name)
        # All the rows, prepared as for the refit. They set the grid's numbers and nothing else.
        whole, transformer = self._estimator(), clone(self.transformer, safe=False)
        features = X if transformer is None else transformer.fit_transform(X, y)
        examples, weights = whole._checked_examples(team, features, y, sample_weight)
        described = whole if transformer is None else transformer
        for owner, name in (
            (described, "n_features_in_"),
            (described, "feature_names_in_"),
            (whole, "classes_"),
        ):
            if hasattr(owner, name):
                setattr(self, name, getattr(owner, name))

        axes = self._machine_axes(examples)
        default_kernel = whole._resolved_kernel(examples.X, weights, team)
        kernels = [default_kernel]
        if self.kernel in ("rbf", "poly", "sigmoid"):
            axes["gamma"] = grid_axis("gamma", self.gammas, default_kernel[1])
            kernels = [(self.kernel, float(gamma), *default_kernel[2:]) for gamma in axes["gamma"]]
        rows = examples.X if transformer is None else X
        job = self._job(
            axes, kernels, rows, examples, None if sample_weight is None else weights, whole, groups
        )

        points = list(ParameterGrid(axes))
        outcomes = self._run(job, points, examples.n_problems(), team)
        search_results.report_trouble([o for folds in outcomes for o in folds], self.error_score)
        error_score = np.nan if isinstance(self.error_score, str) else self.error_score
        self.cv_results_ = search_results.tabulate(points, outcomes, error_score)
        self.n_splits_, self.scorer_ = len(job.splits), job.scorer
        self.best_index_ = int(self.cv_results_["rank_test_score"].argmin())
        self.best_params_ = points[self.best_index_]
        self.best_score_ = float(self.cv_results_["mean_test_score"][self.best_index_])
        search_results.point_out_edges(self.cv_results_, self.best_index_)

        if self.refit:
            started, best = time.perf_counter(), self._estimator(**self.best_params_)
            best._fit(team, features, y, None if sample_weight is None else weights)
            steps = [("transformer", transformer), ("svm", best)]
            self.best_estimator_ = best if transformer is None else Pipeline(steps)
            self.n_iter_ = best.n_iter_
            self.refit_time_ = time.perf_counter() - started

    def _job(
        self,
        axes: dict[str, list[float]],
        kernels: list[Any],
        X: Any,
        examples: Examples,
        weights: Floats | None,
        whole: KernelEstimator,
        groups: ArrayLike | None,
    ) -> Job:
        y = self.classes_[examples.labels] if is_classifier(self) else examples.targets
        folds = check_cv(self.cv, y, classifier=is_classifier(self)).split(X, y, groups)
        splits = [(np.arange(len(y))[train], np.arange(len(y))[test]) for train, test in folds]
        if not splits:
            raise ValueError("cv gave no splits of the data.")

        # Up through C, and back down under the next epsilon, so that each step is a short one.
        path: list[dict[str, float]] = []
        others = ParameterGrid(
            {k: sorted(set(v)) for k, v in axes.items() if k not in ("C", "gamma")}
        )
        for turn, rest in enumerate(others):
            path += [{"C": C, **rest} for C in sorted(set(axes["C"]), reverse=turn % 2 == 1)]
        machines = [self._estimator(**parameters)._machine() for parameters in path]
        grid = Grid(
            machines, list(map(kernel_choice, kernels)), len(splits), len(y), whole._limits()
        )

        estimator = self._estimator(verbose=False)
        if whole._calibration() is not None:  # Worth its cost only to a scorer that may ask.
            estimator.probability = self.scoring is not None
            estimator.random_state = int(whole._calibration().integers(2**31))
        scorer = check_scoring(estimator, self.scoring)
        return Job(
            estimator, kernels, path, grid, X, y, weights, splits, self.transformer, scorer,
            callable(self.scoring),
        )  # fmt: skip

    def _run(
        self, job: Job, points: list[dict[str, float]], n_problems: int, team: Team
    ) -> list[list[Outcome]]:
        """For each point, its outcome on each fold."""
        problems_each = n_problems * len(job.path)
        team.monitor.n_problems += problems_each * len(job.grid.chains)
        client = active_client()
        chains = (
            run_on_cluster(job, client, team.monitor, problems_each)
            if client
            else job.run_here(team)
        )
        by_chain = dict(zip(job.grid.chains, chains, strict=True))
        gammas = [kernel[1] for kernel in job.kernels] if "gamma" in points[0] else [None]

        def folds_of(gamma: float | None = None, **parameters: float) -> list[Outcome]:
            kernel, step = gammas.index(gamma), job.path.index(parameters)
            return [by_chain[kernel, fold][step] for fold in range(len(job.splits))]

        return [folds_of(**point) for point in points]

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
