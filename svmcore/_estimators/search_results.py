"""From the outcomes of a search to `cv_results_`, and the warnings that they call for."""

import warnings
from collections import Counter
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning

from svmcore._estimators.search_chains import Outcome


class GridEdgeWarning(UserWarning):
    """The best point of a search lies on the edge of its grid, so a better one may lie beyond."""


def tabulate(
    points: list[dict[str, float]], outcomes: list[list[Outcome]], error_score: float
) -> dict[str, Any]:
    """As `GridSearchCV.cv_results_`. `outcomes` has a list of folds for each point."""
    results: dict[str, Any] = {}
    for name, field in (("fit_time", "fit_seconds"), ("score_time", "score_seconds")):
        seconds = np.array([[getattr(outcome, field) for outcome in folds] for folds in outcomes])
        results[f"mean_{name}"], results[f"std_{name}"] = seconds.mean(axis=1), seconds.std(axis=1)
    for name in points[0]:
        results[f"param_{name}"] = np.ma.masked_array([point[name] for point in points], False)
    results["params"] = points

    scores = np.array([[error_score if o.error else o.score for o in folds] for folds in outcomes])
    for fold, column in enumerate(scores.T):
        results[f"split{fold}_test_score"] = column
    means = scores.mean(axis=1)
    results["mean_test_score"], results["std_test_score"] = means, scores.std(axis=1)
    badness = np.where(np.isnan(means), np.inf, -means)
    results["rank_test_score"] = (np.searchsorted(np.sort(badness), badness) + 1).astype(np.int32)
    return results


def report_trouble(outcomes: list[Outcome], error_score: float | str) -> None:
    errors = [outcome.error for outcome in outcomes if outcome.error]
    causes = Counter(f"{type(error).__name__}: {error}" for error in errors)
    summary = "".join(f"\n{count} fits failed with {cause}" for cause, count in causes.items())
    if errors and error_score == "raise":
        raise errors[0]
    if len(errors) == len(outcomes):
        raise ValueError(f"All the {len(errors)} fits failed.{summary}") from errors[0]
    if errors:
        message = (
            f"{len(errors)} fits failed out of a total of {len(outcomes)}, and score {error_score}."
        )
        warnings.warn(message + summary, FitFailedWarning, stacklevel=6)
    if short := [outcome.warning for outcome in outcomes if outcome.warning]:
        message = f"{len(short)} of {len(outcomes)} fits did not converge. The first: {short[0]}"
        warnings.warn(message, ConvergenceWarning, stacklevel=6)


def point_out_edges(results: dict[str, Any], best: int) -> None:
    """Warn unless some point inside the grid scores as well as the best."""
    tied = results["rank_test_score"] == 1
    edges = []
    for name, value in results["params"][best].items():
        values = np.asarray(results[f"param_{name}"])
        low, high = values.min(), values.max()
        inside = (values > low) & (values < high)
        if inside.any() and not (tied & inside).any() and 0 < value < np.inf:
            edges.append(
                f"{name}={value:g} is the {'smallest' if value == low else 'largest'} tried"
            )
    if edges:
        message = f"The best point is on the edge of the grid: {' and '.join(edges)}. Extend it."
        warnings.warn(message, GridEdgeWarning, stacklevel=6)
