"""What is drawn is where the model says it is."""

import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from svmcore import SVC, SVCCV, SVR, SVRCV, LinearSVC, NuSVR, OneClassSVM
from svmcore.plot import decision_boundary, regression_tube, search_scores

X, THREE = make_blobs(90, centers=[(0, 0), (3, 0), (1, 3)], cluster_std=0.9, random_state=0)
TWO = np.where(THREE == 0, "near", "far")
LINE = np.linspace(0, 6, 60)[:, np.newaxis]
WAVE = np.sin(LINE[:, 0]) + np.random.default_rng(0).normal(0, 0.2, 60)


def vertices(contours):
    return np.vstack([path.vertices for path in contours.get_paths()])


@pytest.mark.parametrize(
    "model",
    [SVC(), make_pipeline(StandardScaler(), PolynomialFeatures(), SVC(kernel="linear"))],
    ids=["plain", "pipeline"],
)
@pytest.mark.parametrize("container", [np.asarray, pd.DataFrame])
@pytest.mark.filterwarnings("error")
def test_two_classes(model, container):
    rows = container(X) if container is np.asarray else pd.DataFrame(X, columns=["age", "size"])
    _, ax = pyplot.subplots()
    plot = decision_boundary(model.fit(rows, TWO), rows, TWO, ax=ax)

    def values(contours):
        points = vertices(contours)
        named = points if rows is X else pd.DataFrame(points, columns=rows.columns)
        return model.decision_function(named)

    assert plot.ax is ax and ax.get_xlabel() == ("" if rows is X else "age")
    assert_allclose(values(*plot.boundary), 0, atol=0.01)
    assert set(values(plot.margins).round(1)) == {-1, 1}
    svm = model[-1] if hasattr(model, "steps") else model
    assert_allclose(plot.support_vectors.get_offsets(), X[svm.support_])
    colours = plot.points.get_facecolors()
    assert_array_equal((colours == colours[0]).all(axis=1), TWO[0] == TWO)


def test_three_classes():
    model = SVC().fit(sp.csr_array(X), THREE)
    plot = decision_boundary(model, sp.csr_array(X), THREE)
    assert model.decision_function_shape == "ovr" and len(plot.boundary) == 3
    model.set_params(decision_function_shape="ovo")
    for contours, level in ((plot.boundary[0], 0), (plot.margins, 1)):
        values = abs(model.decision_function(vertices(contours)))
        assert abs(values - level).min(axis=1).max() < 0.05

    left, right, bottom, top = plot.regions.get_extent()
    cells = ((X - (left, bottom)) / (right - left, top - bottom) * 299).round().astype(int)
    beneath = plot.regions.get_array()[cells[:, 1], cells[:, 0]]
    matching = (beneath == plot.points.get_facecolors()).all(axis=1)
    assert_array_equal(matching, model.predict(X) == THREE)


def test_one_class():
    model = OneClassSVM(nu=0.2).fit(X)
    plot = decision_boundary(model, X[:50])
    assert plot.margins is None
    assert_allclose(model.decision_function(vertices(*plot.boundary)), 0, atol=0.01)
    assert_allclose(plot.support_vectors.get_offsets(), model.support_vectors_)


def test_only_true_support_vectors_are_circled():
    for model in (make_pipeline(StandardScaler(), SVC()), LinearSVC()):
        plot = decision_boundary(model.fit(X, THREE), X + 1, THREE, resolution=30)
        assert len(plot.support_vectors.get_offsets()) == 0


@pytest.mark.parametrize(
    "model", [SVR(epsilon=0.3), make_pipeline(StandardScaler(), NuSVR(nu=0.3, tol=1e-6))]
)
def test_the_tube_holds_all_but_the_support_vectors(model):
    plot = regression_tube(model.fit(LINE, WAVE), LINE, WAVE)
    along, fitted = plot.curve.get_data()
    assert_allclose(fitted, model.predict(along[:, np.newaxis]))
    edge = vertices(plot.tube)
    half_widths = abs(edge[:, 1] - model.predict(edge[:, :1]))
    assert_allclose(half_widths, half_widths[0])
    circled = np.isin(LINE[:, 0], plot.support_vectors.get_offsets()[:, 0])
    errors = abs(WAVE - model.predict(LINE))
    assert errors[~circled].max() < half_widths[0] == pytest.approx(errors[circled].min(), abs=2e-3)


def test_search_scores_of_a_pipeline_with_a_third_parameter():
    grid = {"svc__C": [10, 0.01, 1], "svc__gamma": [30, 0.5], "svc__shrinking": [True, False]}
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=2).fit(X, THREE)
    plot = search_scores(search)
    scores = search.cv_results_["mean_test_score"].reshape(3, 2, 2).max(axis=2)
    assert_array_equal(plot.scores.get_array(), scores[[1, 2, 0], ::-1])
    [column], [row] = plot.best.get_data()
    assert float(plot.ax.get_yticklabels()[row].get_text()) == search.best_params_["svc__C"]
    assert float(plot.ax.get_xticklabels()[column].get_text()) == search.best_params_["svc__gamma"]
    assert len(decision_boundary(search, X, THREE, resolution=30).support_vectors.get_offsets())


@pytest.mark.parametrize(("search", "rows", "y"), [(SVCCV(), X, THREE), (SVRCV(), LINE, WAVE)])
def test_our_own_searches(search, rows, y):
    model = make_pipeline(StandardScaler(), search).fit(rows, y)
    plot = search_scores(model)
    [column], [row] = plot.best.get_data()
    assert plot.scores.get_array()[row, column] == search.cv_results_["mean_test_score"].max()
    drawn = (decision_boundary if rows is X else regression_tube)(model, rows, y)
    assert len(drawn.support_vectors.get_offsets()) > 0


def test_search_scores_with_named_and_absent_gammas():
    grid = [{"C": [1], "kernel": ["linear"]}, {"C": [1, 2], "gamma": ["scale", 0.1]}]
    plot = search_scores(GridSearchCV(SVC(), grid, cv=2).fit(X, THREE))
    labels = [label.get_text() for label in plot.ax.get_xticklabels()]
    assert labels == ["0.1", "not searched", "scale"]
    assert plot.scores.get_array().mask.sum() == 1


@pytest.mark.parametrize(
    ("draw", "cause"),
    [
        (lambda: decision_boundary(SVC().fit(X, TWO), LINE), r"shape \(n_samples, 2\)"),
        (lambda: decision_boundary(SVC().fit(X, TWO), X, TWO[:5]), "y has 5 values"),
        (lambda: decision_boundary(SVC().fit(X, THREE), X, THREE + 1), "labels other than"),
        (lambda: decision_boundary(SVC(), X, TWO), "not fitted"),
        (lambda: decision_boundary(SVC(kernel="precomputed"), X, TWO), "precomputed"),
        (lambda: decision_boundary(SVR().fit(X, THREE), X, THREE), "use regression_tube"),
        (lambda: regression_tube(SVR().fit(X, THREE), X, THREE), r"shape \(n_samples, 1\)"),
        (lambda: regression_tube(NuSVR().fit(LINE, WAVE), LINE[:9], WAVE[:9]), "training rows"),
        (lambda: search_scores(SVC()), "not a fitted search"),
    ],
)
def test_errors_come_before_any_drawing(draw, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        draw()
    assert not pyplot.get_fignums()


def test_without_matplotlib_the_extra_is_named(monkeypatch):
    model = SVC().fit(X, TWO)
    with monkeypatch.context() as patch, pytest.raises(ImportError, match=r"svmcore\[plot\]"):
        patch.setitem(sys.modules, "matplotlib", None)
        decision_boundary(model, X, TWO, resolution=5)
