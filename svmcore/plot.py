"""Pictures of fitted models. They need matplotlib: `pip install "svmcore[plot]"`.

Each function draws on `ax`, or on a new figure, and returns what it drew.
"""

from __future__ import annotations

import copy
from functools import reduce
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from svmcore._runtime.types import Floats
from svmcore._training.parts import class_pairs

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.collections import PathCollection, PolyCollection
    from matplotlib.colorbar import Colorbar
    from matplotlib.contour import QuadContourSet
    from matplotlib.image import AxesImage
    from matplotlib.lines import Line2D

__all__ = [
    "BoundaryPlot",
    "SearchPlot",
    "TubePlot",
    "decision_boundary",
    "regression_tube",
    "search_scores",
]

_INK = "0.15"
_PADDING = 0.08  # of the data's range, on each side
_MOST_TICKS = 12


class BoundaryPlot(NamedTuple):
    """What `decision_boundary` drew."""

    ax: Axes
    regions: AxesImage
    boundary: list[QuadContourSet]
    margins: QuadContourSet | None
    points: PathCollection
    support_vectors: PathCollection


class TubePlot(NamedTuple):
    """What `regression_tube` drew."""

    ax: Axes
    curve: Line2D
    tube: PolyCollection
    points: PathCollection
    support_vectors: PathCollection


class SearchPlot(NamedTuple):
    """What `search_scores` drew."""

    ax: Axes
    scores: AxesImage
    best: Line2D
    colorbar: Colorbar


def decision_boundary(
    model: Any, X: Any, y: ArrayLike | None = None, *, ax: Axes | None = None, resolution: int = 300
) -> BoundaryPlot:
    """Draw the class regions, the boundary, the margins (dashed) and circled support vectors.

    With several classes, a class's margin is where it clears those of all its pairs. A one-class
    model has no margins.

    Parameters
    ----------
    model : fitted classifier or one-class model, or a pipeline or search that ends in one
    X : {array-like, sparse matrix} of shape (n_samples, 2)
        Behind a pipeline, support vectors are circled only if these are the training rows.
    y : array-like of shape (n_samples,), default=None
        The points' classes. By default they are coloured as predicted.
    ax : matplotlib Axes, default=None
    resolution : int, default=300
        Grid points along each axis.

    Returns
    -------
    BoundaryPlot
    """
    points = _points(X, y, 2)
    steps, svm = _unwrapped(model)
    if not hasattr(svm, "decision_function"):
        raise TypeError(
            f"{type(svm).__name__} has no boundary. For regression, use regression_tube."
        )
    across, up = (_span(column, resolution) for column in points.T)
    grid = _model_input(steps, np.dstack(np.meshgrid(across, up)).reshape(-1, 2), X)
    classes = getattr(svm, "classes_", np.array([1, -1]))
    shape = resolution, resolution
    winners = _positions(svm.predict(grid), classes)
    clearances = _clearances(svm, grid, winners).reshape(shape)
    winners = winners.reshape(shape)
    point_classes = _positions(model.predict(X) if y is None else y, classes)

    ax, colours = _axes(ax, X), _palette(len(classes))
    extent = across[0], across[-1], up[0], up[-1]
    regions = ax.imshow(colours[winners], extent=extent, origin="lower", aspect="auto", alpha=0.18)
    ax.set(xlim=extent[:2], ylim=extent[2:])

    def line(values: NDArray[Any], level: float, **style: Any) -> QuadContourSet:
        return ax.contour(across, up, values, [level], colors=_INK, **style)

    # A class's clearance is positive in its own region, and crosses 0 smoothly at its edge.
    edges = [0] if len(classes) == 2 else np.unique(winners).tolist()
    sides = (np.where(winners == edge, 1, -1) * (abs(clearances) + 1e-12) for edge in edges)
    boundary = [line(side, 0, linewidths=1.4) for side in sides]
    margins = None
    if hasattr(svm, "classes_"):
        margins = line(clearances, 1, linewidths=0.8, linestyles="dashed")
    dots = _dots(ax, points, colours[point_classes])
    rows = _support_rows(steps, svm, X)
    vectors = getattr(svm, "support_vectors_", np.zeros(0))
    circled = _dense(vectors) if not steps and vectors.shape[1:] == (2,) else points[rows]
    return BoundaryPlot(ax, regions, boundary, margins, dots, _circles(ax, circled))


def regression_tube(
    model: Any, X: Any, y: ArrayLike, *, ax: Axes | None = None, resolution: int = 400
) -> TubePlot:
    """Draw the fitted curve, the tube of errors that cost nothing, and circled support vectors.

    Parameters
    ----------
    model : fitted regressor, or a pipeline or search that ends in one
    X : {array-like, sparse matrix} of shape (n_samples, 1)
        Support vectors are circled if these are the training rows. `NuSVR` needs those, since its
        tube's width is read from them.
    y : array-like of shape (n_samples,)
    ax : matplotlib Axes, default=None
    resolution : int, default=400
        Points along the curve.

    Returns
    -------
    TubePlot
    """
    points = np.column_stack([_points(X, y, 1), y]).astype(np.float64)
    steps, svm = _unwrapped(model)
    if hasattr(svm, "decision_function"):
        raise TypeError(f"{type(svm).__name__} is not a regressor. Use decision_boundary.")
    along = _span(points[:, 0], resolution)
    fitted = svm.predict(_model_input(steps, along[:, np.newaxis], X))
    rows = _support_rows(steps, svm, X)
    half_width = svm.epsilon
    if "nu" in svm.get_params():  # Its support vectors lie on the tube or beyond.
        if not len(rows):
            raise ValueError("The tube of a NuSVR can be drawn only with its training rows.")
        half_width = abs(points[:, 1] - model.predict(X))[rows].min()

    ax, [colour] = _axes(ax, X), _palette(1)
    lower, upper = fitted - half_width, fitted + half_width
    tube = ax.fill_between(along, lower, upper, color=colour, alpha=0.18, linewidth=0)
    [curve] = ax.plot(along, fitted, color=_INK, linewidth=1.4)
    ax.set_xlim(along[0], along[-1])
    return TubePlot(ax, curve, tube, _dots(ax, points, colour), _circles(ax, points[rows]))


def search_scores(search: Any, *, ax: Axes | None = None) -> SearchPlot:
    """Draw a search's mean test scores as a heat map over C and gamma, and mark the best point.

    If other parameters were searched too, a cell shows the best score over those.

    Parameters
    ----------
    search : fitted SVCCV, SVRCV or GridSearchCV, or a pipeline that ends in one
    ax : matplotlib Axes, default=None

    Returns
    -------
    SearchPlot
    """
    search = search[-1] if hasattr(search, "steps") else search
    if not hasattr(search, "cv_results_"):
        raise ValueError(f"This {type(search).__name__} is not a fitted search.")
    results, refit = search.cv_results_, getattr(search, "refit", None)
    score_key = f"mean_test_{refit}" if f"mean_test_{refit}" in results else "mean_test_score"
    if score_key not in results:
        raise ValueError("A search with several metrics must name one of them as `refit`.")
    scores = np.asarray(results[score_key], np.float64)
    (costs, rows), (gammas, columns) = (
        _searched(results, name, len(scores)) for name in ("C", "gamma")
    )
    if costs == gammas == [None]:
        raise ValueError("The search is over neither C nor gamma.")
    table = np.full((len(costs), len(gammas)), np.nan)
    np.fmax.at(table, (rows, columns), scores)
    best = search.best_index_ if hasattr(search, "best_index_") else np.nanargmax(scores)

    ax = _axes(ax)
    # Poor corners of a grid would otherwise take up most of the colours.
    lowest = np.nanquantile(table, 0.25)
    image = ax.imshow(table, origin="lower", aspect="auto", vmin=lowest)
    [mark] = ax.plot(columns[best], rows[best], "*", markersize=15, color="white", mec=_INK)
    for axis, name, values in ((ax.xaxis, "gamma", gammas), (ax.yaxis, "C", costs)):
        ticks = range(0, len(values), -(-len(values) // _MOST_TICKS))
        axis.set_ticks(ticks, [_tick_label(values[tick]) for tick in ticks])
        axis.set_label_text(name)
    ax.tick_params("x", labelrotation=45)
    extend = "min" if lowest > np.nanmin(table) else "neither"
    colorbar = ax.figure.colorbar(image, ax=ax, label=score_key.replace("_", " "), extend=extend)
    return SearchPlot(ax, image, mark, colorbar)


def _searched(results: dict[str, Any], name: str, count: int) -> tuple[list[Any], NDArray[np.intp]]:
    """The distinct values of a parameter, in order, and each candidate's place among them."""
    keys = [key for key in results if key == f"param_{name}" or key.endswith(f"__{name}")]
    if len(keys) > 1:
        raise ValueError(f"The search has several parameters called {name}: {', '.join(keys)}.")
    values = np.ma.asarray(results[keys[0]], object).tolist() if keys else [None] * count
    distinct = sorted(
        set(values), key=lambda v: (1, str(v)) if isinstance(v, str | None) else (0, v)
    )
    return distinct, np.array([distinct.index(value) for value in values])


def _tick_label(value: Any) -> str:
    if isinstance(value, str | None):
        return value or "not searched"
    return f"{value:.5g}" if value >= 1000 else f"{value:.3g}"


def _unwrapped(model: Any) -> tuple[list[Any], Any]:
    """The transformers in front of the SVM, and the SVM."""
    steps = []
    while hasattr(model, "best_estimator_") or hasattr(model, "steps"):
        if hasattr(model, "steps"):
            steps += [step for _, step in model.steps[:-1] if step not in (None, "passthrough")]
        model = model[-1] if hasattr(model, "steps") else model.best_estimator_
    if not steps and getattr(model, "kernel", None) == "precomputed":
        raise ValueError("A model with a precomputed kernel has no features to draw.")
    return steps, model


def _transformed(steps: list[Any], X: Any) -> Any:
    return reduce(lambda rows, step: step.transform(rows), steps, X)


def _model_input(steps: list[Any], points: Floats, X: Any) -> Any:
    """The points as the SVM takes them: with X's column names, and through the transformers."""
    named = (
        type(X)(dict(zip(X.columns, points.T, strict=True))) if hasattr(X, "columns") else points
    )
    return _transformed(steps, named)


def _clearances(svm: Any, grid: Any, winners: NDArray[np.intp]) -> Floats:
    """By how much each row's winner beats its closest rival, in units of their margin."""
    pairwise = hasattr(svm, "decision_function_shape")
    if pairwise:
        svm = copy.copy(svm)
        svm.decision_function_shape = "ovo"
    values = svm.decision_function(grid)
    if values.ndim == 1:
        return abs(values)
    if not pairwise:
        return np.diff(np.sort(values)[:, -2:])[:, 0]
    lower, higher = class_pairs(len(svm.classes_))
    signs = (lower == winners[:, np.newaxis]) * 1 - (higher == winners[:, np.newaxis])
    return np.where(signs, signs * values, np.inf).min(axis=1)


def _support_rows(steps: list[Any], svm: Any, X: Any) -> NDArray[np.intp]:
    """The rows of X that are support vectors: none, unless X is what the model was fitted on."""
    none = np.zeros(0, np.intp)
    if getattr(svm, "shape_fit_", (None,))[0] != np.shape(X)[0]:
        return none
    vectors = _dense(svm.support_vectors_)
    rows = _dense(_transformed(steps, X))[svm.support_]
    return svm.support_ if not vectors.size or np.allclose(rows, vectors) else none


def _dense(X: Any) -> Floats:
    return np.asarray(X.toarray() if hasattr(X, "toarray") else X, np.float64)


def _points(X: Any, y: ArrayLike | None, n_features: int) -> Floats:
    shape = np.shape(X)
    if shape[1:] != (n_features,):
        raise ValueError(f"This plot needs X of shape (n_samples, {n_features}), got {shape}.")
    if y is not None and np.size(y) != shape[0]:
        raise ValueError(f"X has {shape[0]} rows, but y has {np.size(y)} values.")
    return _dense(X)


def _positions(labels: ArrayLike, classes: NDArray[Any]) -> NDArray[np.intp]:
    matches = np.reshape(labels, (-1, 1)) == classes
    if not matches.any(axis=1).all():
        raise ValueError(f"y has labels other than the model's {classes.tolist()}.")
    return matches.argmax(axis=1)


def _span(values: Floats, count: int) -> Floats:
    padding = _PADDING * np.ptp(values) or 1.0
    return np.linspace(values.min() - padding, values.max() + padding, count)


def _axes(ax: Axes | None, X: Any = None) -> Axes:
    if ax is None:
        try:
            from matplotlib import pyplot
        except ImportError as error:
            raise ImportError('Plots need matplotlib: pip install "svmcore[plot]"') from error
        _, ax = pyplot.subplots(layout="constrained")
    for axis, name in zip((ax.xaxis, ax.yaxis), getattr(X, "columns", ()), strict=False):
        axis.set_label_text(str(name))
    return ax


def _palette(count: int) -> Floats:
    from matplotlib import colormaps

    if count <= 10:
        return colormaps["tab10"](np.arange(count))
    return colormaps["turbo"](np.linspace(0, 1, count))


def _dots(ax: Axes, points: Floats, colours: Floats) -> PathCollection:
    x, y = points.T
    return ax.scatter(x, y, s=18, color=colours, edgecolors="white", linewidths=0.4, zorder=3)


def _circles(ax: Axes, points: Floats) -> PathCollection:
    x, y = points.T
    return ax.scatter(x, y, s=70, facecolors="none", edgecolors=_INK, linewidths=0.7, zorder=4)
