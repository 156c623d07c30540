"""Fits and scores the chains of a search."""

import inspect
import time
import traceback
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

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
from svmcore._training.prediction import Predictor
from svmcore._training.search import FoldFit, Grid


class Outcome(NamedTuple):
    """Of one grid point on one fold."""

    score: float
    fit_seconds: float
    score_seconds: float
    error: Exception | None = None
    warning: str | None = None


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

    def run_here(self, team: Team) -> list[list[Outcome]]:
        """The outcomes of each of `grid.chains`."""
        shared = self.grid.shared_kernels(self.X) if self.transformer is None else None

        def run(chain: tuple[int, int], lane: Team) -> list[Outcome]:
            return self.run_chain(chain, lane, shared(chain[0]) if shared else None)

        return team.map(run, self.grid.chains, self.grid.at_once)

    def run_chain(
        self, chain: tuple[int, int], team: Team, kernels: TrainingKernels | None = None
    ) -> list[Outcome]:
        started = time.perf_counter()
        try:
            fold = _Fold(self, *chain, team)
            examples, calibration = fold.examples, fold.estimator._calibration()
            kernels = kernels or self.grid.kernels(examples.X, chain[0])
            finishes = self.grid.fit_chain(kernels, examples, fold.test, team, calibration)
        except Exception as error:
            return [_failure(error, team)] * len(self.space.path)
        fit_seconds = (time.perf_counter() - started) / len(self.space.path)

        outcomes = []
        for parameters, finish in zip(self.space.path, finishes, strict=True):
            started = time.perf_counter()
            try:
                fit = finish()
                score = fold.score(parameters, fit)
            except Exception as error:
                outcomes.append(_failure(error, team))
            else:
                seconds, warning = (
                    time.perf_counter() - started,
                    shortfall(fit.report, self.estimator.tol),
                )
                outcomes.append(Outcome(score, fit_seconds, seconds, None, warning))
        return outcomes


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
        self.estimator._kernel, self.estimator.n_jobs = job.space.kernels[kernel], team.size
        if job.estimator.kernel in ("rbf", "poly", "sigmoid"):
            self.estimator.gamma = self.estimator._gamma
        # An array as validation returns it, or the transformer's own table with its column names.
        self.X_test = _safe_indexing(X if hasattr(X, "columns") else self.examples.X, self.test)

    def score(self, parameters: dict[str, float], fit: FoldFit) -> float:
        """The scorer gets an ordinary estimator, which knows its values on the test rows."""
        estimator, job = copy(self.estimator), self.job
        estimator.__dict__.update(parameters)
        estimator._adopt(fit.model, fit.report)
        estimator._use_predictor(Predictor(fit.model, (self.X_test, fit.held_out_values)))
        scored, X = estimator, self.X_test
        if job.needs_pipeline and self.transformer is not None:
            scored, X = make_pipeline(self.transformer, estimator), _safe_indexing(job.X, self.test)
        return float(job.scorer(scored, X, job.y[self.test], **self.weighting))
