"""Fits and scores the chains of a search."""

import inspect
import time
import traceback
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.utils import _safe_indexing

from svmcore._estimators.kernel_base import KernelEstimator
from svmcore._estimators.search_space import SearchSpace
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers
from svmcore._training.diagnosis import shortfall
from svmcore._training.kernels import TrainingKernels
from svmcore._training.search import Chain, FoldFit, Grid


class Outcome(NamedTuple):
    """Of one grid point on one fold."""

    score: float
    fit_seconds: float
    score_seconds: float
    error: Exception | None = None
    warning: str | None = None


Outcomes: TypeAlias = dict[tuple[int, int], list[Outcome]]  # (kernel, fold) -> along the path


@dataclass(frozen=True)
class Job:
    """All that any chain needs, so that it can travel to a worker once."""

    estimator: KernelEstimator  # unfitted, with the parameters that are not searched
    space: SearchSpace
    grid: Grid
    X: Any
    y: Any
    weights: Floats | None
    splits: list[tuple[Integers, Integers]]
    transformer: Any
    scorer: Callable[..., float]
    needs_pipeline: bool  # whether the scorer must be given the transformer and the raw rows

    def run_here(self, team: Team) -> list[Outcomes]:
        shared = self.grid.shared_kernels(self.X) if self.transformer is None else None

        def run(chain: Chain, lane: Team) -> Outcomes:
            return self.run_chain(chain, lane, shared(chain.kernel) if shared else None)

        return team.map(run, self.grid.chains, self.grid.at_once)

    def run_chain(
        self, chain: Chain, team: Team, kernels: TrainingKernels | None = None
    ) -> Outcomes:
        started, path = time.perf_counter(), self.space.path
        try:
            folds = [_Fold(self, chain.kernel, number, team) for number in chain.folds]
            fits = self.grid.fit_chain(
                kernels or self.grid.kernels(folds[0].examples.X, chain.kernel),
                [fold.examples for fold in folds],
                [fold.test for fold in folds],
                team,
                [
                    fold.examples.calibration_folds(generator)
                    for fold in folds
                    if (generator := fold.estimator._calibration())
                ],
            )
        except Exception as error:
            failed = [_failure(error, team)] * len(path)
            return {(chain.kernel, number): failed for number in chain.folds}
        seconds_each = (time.perf_counter() - started) / (len(path) * len(folds))
        return {
            (chain.kernel, number): [
                fold.outcome(parameters, finish, seconds_each, team)
                for parameters, finish in zip(path, finishes, strict=True)
            ]
            for number, fold, finishes in zip(chain.folds, folds, fits, strict=True)
        }


def _failure(error: Exception, team: Team) -> Outcome:
    if team.monitor.cancelled or isinstance(error, MemoryError):
        raise error  # Not this grid point's fault.
    traceback.clear_frames(error.__traceback__)
    return Outcome(np.nan, 0.0, 0.0, error)


class _Fold:
    """One split of the data, under one kernel."""

    def __init__(self, job: Job, kernel: int, number: int, team: Team) -> None:
        self.job = job
        train, self.test = job.splits[number]
        X, self.transformer = job.X, None
        if job.transformer is not None:
            self.transformer = clone(job.transformer)
            X = self.transformer.fit(_safe_indexing(X, train), job.y[train]).transform(X)

        weights = np.bincount(train, minlength=len(job.y)).astype(np.float64)
        self.weighting = {}
        if job.weights is not None:
            weights *= job.weights
            if {"sample_weight", "kwargs"} & set(inspect.signature(job.scorer).parameters):
                self.weighting["sample_weight"] = job.weights[self.test]

        self.estimator = copy(job.estimator)
        self.examples, _ = self.estimator._checked_examples(team, X, job.y, weights)
        self.estimator._kernel = job.space.kernels[kernel]
        if job.estimator.kernel in ("rbf", "poly", "sigmoid"):
            self.estimator.gamma = self.estimator._gamma
        # An array as validation returns it, or the transformer's own table with its column names.
        self.X_test = _safe_indexing(X if hasattr(X, "columns") else self.examples.X, self.test)

    def outcome(
        self,
        parameters: dict[str, float],
        finish: Callable[[], FoldFit],
        fit_seconds: float,
        team: Team,
    ) -> Outcome:
        started = time.perf_counter()
        try:
            fit = finish()
            score = self.score({**parameters, "n_jobs": team.size}, fit)
        except Exception as error:
            return _failure(error, team)
        warning = shortfall(fit.report, self.estimator.tol)
        return Outcome(score, fit_seconds, time.perf_counter() - started, None, warning)

    def score(self, parameters: dict[str, float], fit: FoldFit) -> float:
        """The scorer gets an ordinary estimator, which knows its values on the test rows."""
        estimator, job = copy(self.estimator), self.job
        estimator.__dict__.update(parameters)
        estimator._adopt(fit.model, fit.report)
        estimator._use_predictor(fit.predictor(self.X_test))
        scored, X = estimator, self.X_test
        if job.needs_pipeline and self.transformer is not None:
            scored, X = make_pipeline(self.transformer, estimator), _safe_indexing(job.X, self.test)
        return float(job.scorer(scored, X, job.y[self.test], **self.weighting))
