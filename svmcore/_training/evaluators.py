"""The kernel sums of a fitted model for a block of rows: one way for each kind of kernel."""

from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from svmcore._kernels.callback import spans
from svmcore._kernels.expansion import Expansion
from svmcore._kernels.formula import Formula
from svmcore._kernels.layout import choose_layout
from svmcore._kernels.rows import Scheme, quantising_pays
from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats
from svmcore._training.kernels import Callback, Precomputed, count_samples
from svmcore._training.model import KernelModel
from svmcore._training.parts import pair_numbers
from svmcore._tuning import kernel as tuning


class Evaluator(Protocol):
    row_width: int  # the values that it holds for each row of a block

    def exact(self, X: Any, team: Team) -> Floats:
        """The sums in float64, with a column for each class pair."""


def evaluator_for(model: KernelModel) -> Evaluator:
    if isinstance(model.kernel, Precomputed | Callback) or not len(model.support):
        return TableEvaluator(model)
    n_weights = len(model.intercepts) * model.vectors.shape[1]
    if model.kernel.kind == "linear" and n_weights <= max(8 * model.vectors.size, 2**20):
        return LinearEvaluator(model)
    return FormulaEvaluator(model, model.kernel)


class TableEvaluator:
    """From kernel values that the caller holds or computes."""

    def __init__(self, model: KernelModel) -> None:
        self.model, self.row_width = model, len(model.support)

    def exact(self, X: Any, team: Team) -> Floats:
        model = self.model
        if isinstance(model.kernel, Callback):
            table = np.empty((count_samples(X), self.row_width))
            for span in spans(0, self.row_width):
                vectors = model.kernel.take(model.vectors, np.arange(span.start, span.stop))
                table[:, span] = model.kernel.function(X, vectors)
        else:
            table = X[:, model.support]
        sums = np.zeros((table.shape[0], len(model.intercepts)))
        for span, pairs in zip(model.class_slices(), pair_numbers(model.n_classes), strict=True):
            sums[:, pairs] += table[:, span] @ model.coefficients[:, span].T
        return sums


class LinearEvaluator:
    """From one weight vector for each pair."""

    def __init__(self, model: KernelModel) -> None:
        weights = linear_weights(model)
        dense = weights if isinstance(weights, np.ndarray) else weights.toarray()
        self.weights, self.row_width = np.ascontiguousarray(dense.T), 0

    def exact(self, X: Features, team: Team) -> Floats:
        if not isinstance(X, np.ndarray) or X.dtype == np.float64:
            return X @ self.weights
        # NumPy would widen all of X at once; small pieces stay in the CPU's cache.
        step = tuning.WIDENED_VALUES // X.shape[1] + 1
        pieces = (X[first : first + step].astype(np.float64) for first in range(0, len(X), step))
        return np.concatenate([piece @ self.weights for piece in pieces])


def linear_weights(model: KernelModel) -> Features:
    """The w of each pair under the linear kernel; sparse if the support vectors are."""
    pairs, vectors = pair_numbers(model.n_classes), model.vectors
    if not isinstance(vectors, np.ndarray):
        from scipy.sparse import csr_array

        lines, columns = model.coefficients.nonzero()
        owners = np.arange(model.n_classes).repeat(model.class_sizes)
        entries = model.coefficients[lines, columns], (pairs[owners[columns], lines], columns)
        return csr_array(entries, shape=(len(model.intercepts), len(owners))) @ vectors

    # Coefficients that sum to 0 do so only up to rounding, which a large offset would magnify.
    # So the vectors are measured from one of them, whose own term is left out if it should vanish.
    weights = np.zeros((len(model.intercepts), vectors.shape[1]))
    totals, masses = np.zeros((2, len(weights)))
    origin = vectors[:1].sum(axis=0) * vectors.all(axis=0)  # A column with zeros has no offset.
    for span, numbers in zip(model.class_slices(), pairs, strict=True):
        coefficients = model.coefficients[:, span]
        weights[numbers] += np.einsum("ls,sf->lf", coefficients, vectors[span] - origin)
        totals[numbers] += coefficients.sum(axis=1)
        masses[numbers] += abs(coefficients).sum(axis=1)
    totals[abs(totals) <= 1e-10 * masses] = 0
    return weights + totals[:, np.newaxis] * origin


class Magnitudes(NamedTuple):
    """Of each support vector's largest coefficient."""

    each: Floats
    largest: float
    total: Floats


class FormulaEvaluator:
    """Through the vector code, which can also work in a lower precision and bound its own error."""

    def __init__(self, model: KernelModel, formula: Formula) -> None:
        self.model, self.formula, self.row_width = model, formula, 0
        self.layout = choose_layout(model.vectors, centred=formula.kind == "rbf")
        self.expansions: dict[int, Expansion] = {}
        self._usual_errors: dict[int, float] = {}
        self._measured_share: float | None = None

    @cached_property
    def magnitudes(self) -> Magnitudes:
        each = abs(self.model.coefficients).max(axis=0)
        return Magnitudes(each, each.max(), each.sum(keepdims=True))

    @cached_property
    def sample(self) -> Features:
        return self.model.vectors[:: len(self.model.support) // 12 + 1]

    def exact(self, X: Features, team: Team) -> Floats:
        return self._expansion(8, team).evaluate(X, team)[0]

    def rounded(self, X: Features, precision: int, team: Team) -> tuple[Floats, Floats]:
        """The sums in float32 (4) or quantised (2), and for each row a bound on their error."""
        sums, masses, errors = self._with_worst_errors(X, precision, team)
        with np.errstate(invalid="ignore"):
            # Errors that are independent grow like a random walk, to this share of their total.
            at_random = tuning.RANDOM_MARGIN * np.sqrt(self.magnitudes.largest / masses)
            if precision == 4:  # Each of a value's multiply-adds rounds too.
                return sums, errors * (1 + at_random * np.sqrt(self.layout.work_per_value) / 2)
            # These are too large to assume the worst. How far they add up is measured.
            return sums, errors * np.minimum(1, at_random + self._added_up(team))

    def _with_worst_errors(
        self, X: Features, precision: int, team: Team
    ) -> tuple[Floats, Floats, Floats]:
        """The sums, those of the terms' magnitudes, and the errors if all terms err one way."""
        sums, half_norms = self._expansion(precision, team).evaluate(X, team)
        formula, masses = self.formula, self.magnitudes.total
        with np.errstate(over="ignore", invalid="ignore"):
            if formula.kind == "rbf":
                # A value's error is in proportion to itself and to the norms that cancel in it.
                sums, masses = sums[:, :-1], sums[:, -1] + 1e-11 * masses
                sizes = 2 + np.minimum(half_norms, tuning.FAR_HALF_NORM[4])
            else:
                reach = np.sqrt(4 * half_norms * self.widest) + abs(formula.coef0)
                degree = formula.degree if formula.kind == "poly" else 1
                sizes = (degree + 1) * reach**degree + (formula.kind == "sigmoid")
            return sums, masses, tuning.PREDICTION_ROUNDING[precision] * masses * sizes + 1e-30

    def _added_up(self, team: Team) -> float:
        """The share of the worst case that quantised errors reach on a sample, with a margin."""
        if self._measured_share is None:
            sums, _, worst = self._with_worst_errors(self.sample, 2, team)
            errors = abs(sums - self._with_worst_errors(self.sample, 4, team)[0]).max(axis=1)
            self._measured_share = tuning.MEASURED_MARGIN * float((errors / worst).max())
        return self._measured_share

    def usual_error(self, precision: int, team: Team) -> float:
        """What `rounded` reports for most rows like the support vectors."""
        if precision not in self._usual_errors:
            errors = np.sort(self.rounded(self.sample, precision, team)[1])
            self._usual_errors[precision] = float(errors[len(errors) // 2])
        return self._usual_errors[precision]

    def voting_precisions(self, n_rows: int, team: Team) -> tuple[int, ...]:
        """Those that are worth trying before float64, fastest first."""
        if n_rows * self.model.vectors.size < tuning.SMALL_PREDICTION_WORK:
            return ()
        if quantising_pays(self.layout) and self.usual_error(2, team) < tuning.VOTING_ERROR:
            return 2, 4
        return (4,)

    def _expansion(self, precision: int, team: Team) -> Expansion:
        if precision not in self.expansions:
            model, pairs = self.model, pair_numbers(self.model.n_classes)
            weights = model.coefficients
            if precision < 8 and self.formula.kind == "rbf":
                weights = np.vstack([weights, self.magnitudes.each])
                pairs = np.column_stack([pairs, np.full(len(pairs), len(model.intercepts))])
            scheme = Scheme(self.formula, self.layout, precision)
            expansion = Expansion(scheme, model.vectors, weights, model.class_sizes, pairs, team)
            if precision < 8 and self.formula.kind != "rbf":
                self.widest = expansion.largest_half_norm(team)
            self.expansions[precision] = expansion
        return self.expansions[precision]
