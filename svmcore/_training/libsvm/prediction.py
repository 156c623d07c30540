"""Predicts as LIBSVM does from a model file, which has its own order of classes and no width."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats, Integers
from svmcore._training.libsvm.reordering import reordered
from svmcore._training.libsvm.table import suits_dense
from svmcore._training.model import KernelModel
from svmcore._training.prediction import Predictor


class FilePredictor(Predictor):
    """Takes rows of any width: a feature that either side lacks is 0 there.

    A tied vote goes to the class that comes first in `order`.
    """

    def __init__(self, model: KernelModel, order: Integers) -> None:
        super().__init__(model)
        self.order = order
        # The last width seen and the predictor for it: one for values, and one for voting.
        self.variants: dict[bool, tuple[int, Predictor]] = {}

    def values(
        self,
        X: Any,
        team: Team,
        finish: Callable[[Floats], NDArray[Any]] = lambda values: values,
        tolerance: float = 0.0,
    ) -> NDArray[Any]:
        predictor, X = self._matched(X, voting=False)
        return predictor.values(X, team, finish, tolerance)

    def winners(self, X: Any, team: Team) -> Integers:
        predictor, X = self._matched(X, voting=True)
        winners = predictor.winners(X, team)
        return self.order[winners] if len(self.order) > 1 else winners

    def _matched(self, X: Features, *, voting: bool) -> tuple[Predictor, Features]:
        model, width = self.model, width_of(self.model)
        if model.vectors is None and X.shape[1] < width:
            raise ValueError(
                f"The precomputed kernel has {X.shape[1]} columns, but the model needs the one "
                f"for training row {width}."
            )
        X = widened(X, width)
        known_width, predictor = self.variants.get(voting, (0, self))
        if known_width != X.shape[1]:
            if model.vectors is not None:
                model = replace(model, vectors=widened(model.vectors, X.shape[1]))
            predictor = Predictor(reordered(model, self.order) if voting else model)
            self.variants[voting] = X.shape[1], predictor
        return predictor, X


def width_of(model: KernelModel) -> int:
    """The fewest columns that the model's input can have."""
    if model.vectors is None:
        return int(model.support.max(initial=0)) + 1
    return model.vectors.shape[1]


def widened(X: Features, n_columns: int) -> Features:
    """X with columns of zeros added, if it has fewer than `n_columns`."""
    n_rows, n_present = X.shape
    if n_present >= n_columns:
        return X
    if isinstance(X, np.ndarray) and suits_dense(n_rows, n_columns, X.size):
        return np.pad(X, ((0, 0), (0, n_columns - n_present)))
    from scipy.sparse import csr_array

    X = csr_array(X)
    return csr_array((X.data, X.indices, X.indptr), shape=(n_rows, n_columns))
