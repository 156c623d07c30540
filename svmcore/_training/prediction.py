"""Predicts in blocks of rows, so that little memory is needed beyond the output."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers
from svmcore._training.evaluators import Evaluator, FormulaEvaluator, evaluator_for
from svmcore._training.kernels import OVERFLOW_CAUSE, Callback, count_samples
from svmcore._training.model import KernelModel
from svmcore._training.voting import vote
from svmcore._tuning import kernel as tuning


class Known(NamedTuple):
    """What need not be computed for one input."""

    X: Any = None
    values: Floats | None = None  # as `Predictor.values` gives them
    winners: Integers | None = None  # -1 where unknown


class Predictor:
    """Holds whatever can be prepared once for a model. Threads may share it."""

    def __init__(self, model: KernelModel, known: Known | None = None) -> None:
        self.model, self.known = model, known or Known()

    @cached_property
    def evaluator(self) -> Evaluator:
        return evaluator_for(self.model)

    def values(
        self,
        X: Any,
        team: Team,
        finish: Callable[[Floats], NDArray[Any]] = lambda values: values,
        tolerance: float = 0.0,
    ) -> NDArray[Any]:
        """`finish` of the decision values, which have a column for each class pair.

        Rows of float32 input are computed in float32 where the error is under `tolerance`.
        """
        if X is self.known.X and self.known.values is not None:
            return finish(self.known.values.copy())

        def block_values(block: Any) -> Floats:
            evaluator = self.evaluator
            if not (
                isinstance(evaluator, FormulaEvaluator)
                and X.dtype == np.float32
                and evaluator.usual_error(4, team) < tolerance
            ):
                return self._exact(block, team)
            sums, errors = evaluator.rounded(block, 4, team)
            values = sums + self.model.intercepts
            doubtful = (~(errors < tolerance) | ~np.isfinite(values.sum(axis=1))).nonzero()[0]
            if len(doubtful):
                values[doubtful] = self._exact(block[doubtful], team)
            return values

        return self._in_blocks(X, lambda block: finish(block_values(block)), team)

    def winners(self, X: Any, team: Team) -> Integers:
        """Each row's class by vote. Without classes, 0 where the value is positive and else 1."""
        n_classes = max(self.model.n_classes, 2)

        def exact_winners(values: Floats) -> Integers:
            return vote(values, np.zeros(len(values)), n_classes)

        if X is self.known.X and self.known.values is not None:
            return exact_winners(self.known.values)
        if X is self.known.X and self.known.winners is not None:
            winners = self.known.winners.copy()
            if len(unknown := (winners < 0).nonzero()[0]):
                winners[unknown] = self.winners(self._rows(X, unknown), team)
            return winners

        def winners_at(precisions: tuple[int, ...], block: Any) -> Integers:
            """At the first precision, and the rows that it leaves in doubt at the next."""
            if not precisions:
                return exact_winners(self._exact(block, team))
            assert isinstance(self.evaluator, FormulaEvaluator)
            sums, errors = self.evaluator.rounded(block, precisions[0], team)
            winners = vote(sums + self.model.intercepts, errors, n_classes)
            doubtful = ((winners < 0) | ~(errors < 1e20)).nonzero()[0]
            if len(doubtful):
                winners[doubtful] = winners_at(precisions[1:], block[doubtful])
            return winners

        def block_winners(block: Any) -> Integers:
            if not isinstance(self.evaluator, FormulaEvaluator):
                return winners_at((), block)
            return winners_at(self.evaluator.voting_precisions(block.shape[0], team), block)

        return self._in_blocks(X, block_winners, team)

    def _rows(self, X: Any, rows: Integers | slice) -> Any:
        kernel = self.model.kernel
        return kernel.take(X, np.r_[rows]) if isinstance(kernel, Callback) else X[rows]

    def _exact(self, block: Any, team: Team) -> Floats:
        values = self.evaluator.exact(block, team)
        values += self.model.intercepts
        if not np.isfinite(values).all():
            raise ValueError(f"The decision values are not finite: {OVERFLOW_CAUSE}")
        return values

    def _in_blocks(
        self, X: Any, compute: Callable[[Any], NDArray[Any]], team: Team
    ) -> NDArray[Any]:
        n_rows = count_samples(X)
        width = max(len(self.model.intercepts), self.evaluator.row_width)
        step = min(tuning.PREDICTION_BLOCK_VALUES // width + 1, tuning.PREDICTION_BLOCK_ROWS)
        if isinstance(self.model.kernel, Callback):
            step = min(step, tuning.CALLBACK_BLOCK_ROWS)
        if n_rows <= step:
            return compute(X)
        for first in range(0, n_rows, step):
            span = slice(first, min(first + step, n_rows))
            part = compute(self._rows(X, span))
            if first == 0:
                output = np.empty((n_rows, *part.shape[1:]), part.dtype)
            output[span] = part
        return output
