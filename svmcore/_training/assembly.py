"""Gathers the solutions of a fit's problems into one model and a report on it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from svmcore._kernels.formula import Formula
from svmcore._kernels.layout import Layout
from svmcore._runtime.gather import gathered
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers, Mask
from svmcore._solver.progress import Status
from svmcore._training.kernels import Callback, KernelChoice, Precomputed, centre_as_row
from svmcore._training.model import KernelModel
from svmcore._training.parts import Parts, class_pairs
from svmcore._training.prediction import Predictor
from svmcore._training.probabilities import CERTAIN
from svmcore._training.solved import Solved

UNUSABLE = int(Status.OVERFLOWED), int(Status.UNBOUNDED)


@dataclass(frozen=True)
class Report:
    """One entry for each class pair."""

    gaps: Floats
    objectives: Floats
    squared_norms: Floats  # of w, in the kernel's feature space
    n_steps: Integers
    statuses: Integers
    kernel_counts: Integers  # values computed, and values read from the cache
    sigmoids: Floats  # A and B, if calibrated


class Assembly:
    """`labels` are all 0 for a model without classes. `live` marks the classes that have weight."""

    def __init__(self, labels: Integers, live: Mask) -> None:
        self.labels, self.n_classes = labels, len(live)
        self.is_usable = True
        # Set by `add_values`, for each row. With more than two classes it is the least margin
        # against any other class, and otherwise the decision value. NaN if the row took no part.
        self.row_values: Floats | None = None
        self.entries: list[tuple[Integers, Integers, Floats]] = []
        # A pair with a weightless class has no problem to solve: the other class always wins.
        lower, higher = class_pairs(self.n_classes)
        self.intercepts = 1.0 * live[lower] - live[higher] if len(lower) else np.zeros(1)
        n_pairs = len(self.intercepts)
        gaps, objectives, squared_norms = np.zeros((3, n_pairs))
        self.report = Report(
            gaps,
            objectives,
            squared_norms,
            n_steps=np.zeros(n_pairs, np.intp),
            statuses=np.full(n_pairs, int(Status.CONVERGED)),
            kernel_counts=np.zeros((n_pairs, 2), np.intp),
            sigmoids=self.intercepts[:, np.newaxis] * np.array([0.0, -CERTAIN]),
        )

    def add(self, solved: Solved) -> None:
        parts, solutions, report = solved.parts, solved.solutions, self.report
        report.statuses[parts.pairs] = solutions.statuses
        self.is_usable &= not any(status in solutions.statuses for status in UNUSABLE)
        if not self.is_usable:
            return
        coefficients, units = solved.coefficients, solved.units
        used = coefficients.nonzero()[0]
        self.entries.append((parts.opponents[used], parts.rows[used], coefficients[used]))
        self.intercepts[parts.pairs] = solved.intercepts

        squared_norms = solutions.squared_norms / units / units
        report.objectives[parts.pairs] = solutions.linear_terms - squared_norms / 2
        report.squared_norms[parts.pairs] = squared_norms
        report.gaps[parts.pairs] = solved.machine.gaps(solutions)
        report.n_steps[parts.pairs] = solutions.n_steps
        report.kernel_counts[parts.pairs] = solutions.kernel_counts

    def add_values(self, solved: Solved) -> None:
        if self.row_values is None:
            self.row_values = np.full(len(self.labels), np.nan)
        parts = solved.parts
        if self.n_classes <= 2:
            self.row_values[parts.rows] = solved.decision_values
        else:
            margins = solved.decision_values
            margins *= parts.targets
            np.fmin.at(self.row_values, parts.rows, margins)

    def add_sigmoids(self, parts: Parts, sigmoids: Floats, statuses: Integers) -> None:
        self.report.sigmoids[parts.pairs], self.report.statuses[parts.pairs] = sigmoids, statuses

    def model(self, choice: KernelChoice, X: Any, layout: Layout | None, team: Team) -> KernelModel:
        used = np.zeros(len(self.labels), bool)
        for _, rows, _ in self.entries:
            used[rows] = True
        support = used.nonzero()[0]
        support = support[self.labels[support].argsort(kind="stable")]
        positions = np.empty(len(used), np.intp)
        positions[support] = np.arange(len(support))
        coefficients = np.zeros((max(self.n_classes - 1, 1), len(support)))
        for lines, rows, values in self.entries:
            coefficients[lines, positions[rows]] = values

        class_sizes = np.bincount(self.labels[support], minlength=self.n_classes)
        vectors = _support_vectors(choice, X, support, team)
        model = KernelModel(choice, support, vectors, class_sizes, coefficients, self.intercepts)
        if (
            layout
            and isinstance(choice, Formula)
            and choice.kind == "linear"
            and layout.centre.any()
        ):
            # The solver saw centred rows, so its intercepts are the values at the centre.
            at_centre = Predictor(model).evaluator.exact(centre_as_row(layout, X.shape[1]), team)
            return replace(model, intercepts=self.intercepts - at_centre[0])
        return model


def _support_vectors(choice: KernelChoice, X: Any, support: Integers, team: Team) -> Any:
    if isinstance(choice, Precomputed):
        return None
    if isinstance(choice, Callback):
        return choice.take(X, support)
    if isinstance(X, np.ndarray):
        return gathered(X, support, team)
    return X[support].astype(np.float64, copy=False)
