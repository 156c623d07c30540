"""The parameters, attributes and errors of `sklearn.svm`."""

import inspect

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier
from sklearn.feature_selection import RFE
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import svmcore
from bench.optimality import as_dense
from svmcore import SVC, SVR
from tests.support import KERNEL_ESTIMATORS, assert_same_scores, build, clouds

FOUR_POINTS = [[-2, -1], [-1, -1], [1, 1], [2, 1]]


def test_four_points():
    assert_array_equal(SVC().fit(FOUR_POINTS, [1, 1, 2, 2]).predict([[-0.8, -1]]), [1])


@pytest.mark.parametrize("gamma", ["scale", "auto"])
def test_four_interleaved_points(gamma):
    ours, theirs = (
        library.SVC(gamma=gamma).fit(FOUR_POINTS, [1, 2, 1, 2]) for library in (svmcore, svm)
    )
    assert_same_scores(ours, theirs, [*FOUR_POINTS, [-0.8, -1]], atol=1e-9)


@pytest.mark.parametrize("name", KERNEL_ESTIMATORS)
def test_parameters_are_scikit_learns_and_three_more(name):
    theirs = getattr(svm, name)().get_params()
    if "probability" in theirs:
        theirs["probability"] = False
    assert build(name).get_params() == {
        **theirs,
        "n_jobs": None,
        "warm_start": False,
        "max_time": None,
    }
    assert all(f"{key} :" in inspect.getdoc(getattr(svmcore, name)) for key in theirs)


@pytest.mark.parametrize("name", KERNEL_ESTIMATORS)
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("storage", [np.asarray, sp.csr_matrix])
def test_attributes_have_scikit_learns_values_shapes_and_types(name, n_classes, storage):
    X, y = clouds(n_classes=n_classes, apart=2.5)
    parameters = {"tol": 1e-9, "kernel": "linear" if name == "SVC" else "rbf"}
    ours, theirs = (getattr(lib, name)(**parameters).fit(storage(X), y) for lib in (svmcore, svm))
    names = "support_ support_vectors_ n_support_ dual_coef_ intercept_ coef_ offset_ classes_"
    for attribute in [*names.split(), "class_weight_", "shape_fit_", "fit_status_", "_gamma"]:
        assert hasattr(ours, attribute) == hasattr(theirs, attribute), attribute
        if hasattr(theirs, attribute) and (name, attribute) != ("SVC", "_gamma"):
            mine, expected = getattr(ours, attribute), getattr(theirs, attribute)
            assert (
                getattr(mine, "dtype", None) == getattr(expected, "dtype", None)
                or attribute == "_gamma"
            )
            assert sp.issparse(mine) == sp.issparse(expected)
            assert_allclose(as_dense(mine), as_dense(expected), atol=1e-4, err_msg=attribute)
    assert np.shape(ours.n_iter_) == np.shape(theirs.n_iter_)


@pytest.mark.parametrize("shape", ["ovr", "ovo"])
def test_decision_function_shapes_and_tied_votes(shape):
    X, y = clouds(n_classes=4, apart=0.5)
    probe = 2 * clouds(500, apart=0, seed=1)[0]
    parameters = {"kernel": "linear", "tol": 1e-9, "decision_function_shape": shape}
    ours, theirs = (library.SVC(**parameters).fit(X, y) for library in (svmcore, svm))
    assert_same_scores(ours, theirs, probe)
    assert_array_equal(ours.predict(probe), theirs.predict(probe))
    if shape == "ovr":
        broken = ours.set_params(break_ties=True).predict(probe)
        assert_array_equal(broken, ours.decision_function(probe).argmax(axis=1))
        assert (broken != theirs.predict(probe)).any()


def test_hard_margin_and_its_width():
    model = SVC(kernel="linear", C=np.inf).fit([[0, 0], [3, 4], [-1, 0], [5, 5]], [0, 1, 0, 1])
    assert_allclose(model.margin_, [5])
    assert_allclose(model.dual_objective_, [2 / 25])
    assert_allclose(model.decision_function([[0, 0], [3, 4]]), [-1, 1])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[
            ("C", 0),
            ("C", np.nan),
            ("C", "1"),
            ("kernel", "cubic"),
            ("gamma", -1),
            ("gamma", "big"),
        ],
        *[("degree", 2.5), ("tol", 0), ("cache_size", -1), ("max_iter", -2), ("coef0", np.inf)],
        *[("n_jobs", 0), ("max_time", 0), ("class_weight", "even"), ("shrinking", "no")],
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"The '{name}' parameter of SVC must be"):
        SVC(**{name: value}).fit(*clouds())


@pytest.mark.parametrize(
    "wrap",
    [
        lambda svc: make_pipeline(StandardScaler(), svc),
        lambda svc: GridSearchCV(svc, {"C": [0.01, 1]}, n_jobs=2),
        CalibratedClassifierCV,
        OneVsRestClassifier,
        lambda svc: BaggingClassifier(svc, random_state=0),
        lambda svc: RFE(svc, n_features_to_select=3),
    ],
    ids=["Pipeline", "GridSearchCV", "Calibrated", "OneVsRest", "Bagging", "RFE"],
)
def test_inside_meta_estimators(wrap):
    X, y = clouds(90, 6, 3, apart=3)
    ours, theirs = (wrap(lib.SVC(kernel="linear", tol=1e-8)).fit(X, y) for lib in (svmcore, svm))
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_progress_bar_shows_the_gap_and_the_problems_left(capsys):
    SVC(verbose=True).fit(*clouds(n_classes=4))
    shown = capsys.readouterr().err
    assert "6/6" in shown
    assert "gap" in shown
    assert "0 left" in shown
    SVR().fit(*clouds())
    assert capsys.readouterr() == ("", "")
