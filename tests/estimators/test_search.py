import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning, FitFailedWarning, NotFittedError
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from svmcore import SVC, SVCCV, SVR, SVRCV, GridEdgeWarning
from tests.support import assert_optimal, clouds

pytestmark = pytest.mark.filterwarnings("ignore::svmcore.GridEdgeWarning")

CS, GAMMAS, TIGHT = [3, 0.1, 30], [1.0, 0.05], {"tol": 1e-7}


def assert_same_results(search, reference):
    for key, expected in reference.cv_results_.items():
        if key.endswith("test_score") and key != "rank_test_score":
            assert_allclose(search.cv_results_[key], expected, atol=5e-4, err_msg=key)
    assert search.best_score_ == pytest.approx(reference.best_score_, abs=5e-4)


@pytest.mark.parametrize(
    ("n_classes", "options", "parameters"),
    [
        (2, {}, {}),
        (4, {}, {}),
        (2, {"scoring": "roc_auc", "cv": ShuffleSplit(3, train_size=0.5, random_state=0)}, {}),
        (
            3,
            {"scoring": "f1_macro", "cv": 3},
            {"class_weight": {"c": 1.7}, "kernel": "poly", "degree": 2},
        ),
    ],
)
@pytest.mark.parametrize("storage", [np.asarray, sp.csr_matrix])
def test_classifier_search_reads_like_grid_search(n_classes, options, parameters, storage):
    X, y = clouds(300, n_classes=n_classes)
    X, y = storage(X), np.array(list("dcba"))[y * (np.arange(300) % 5 > 0)]
    search = SVCCV(Cs=CS, gammas=GAMMAS, **options, **parameters, **TIGHT).fit(X, y)
    grid = {"C": CS, "gamma": GAMMAS}
    reference = GridSearchCV(svm.SVC(**parameters, **TIGHT), grid, **options).fit(X, y)
    assert search.cv_results_.keys() == reference.cv_results_.keys()
    assert search.cv_results_["params"] == reference.cv_results_["params"]
    assert_same_results(search, reference)
    assert search.best_params_ == reference.best_params_
    assert_array_equal(search.predict(X), reference.predict(X))
    assert search.score(X, y) == pytest.approx(reference.score(X, y))


def test_balanced_weights_come_from_each_folds_own_rows():
    X, y = clouds(300)
    y[:100], cv = 0, KFold(3)
    parameters = {"class_weight": "balanced", **TIGHT}
    search = SVCCV(Cs=CS, gammas=GAMMAS, cv=cv, **parameters).fit(X, y)
    reference = GridSearchCV(SVC(**parameters), {"C": CS, "gamma": GAMMAS}, cv=cv)
    assert_same_results(search, reference.fit(X, y))


@pytest.mark.skipif(
    sklearn.__version__.startswith("1.6."), reason="its GridSearchCV gives the scorer no weights"
)
def test_regression_search_with_epsilons_groups_and_weights():
    X, y = clouds(700, n_classes=3)
    data = {"groups": np.arange(700) // 50, "sample_weight": 1.0 + np.arange(700) % 4}
    options = {"cv": GroupKFold(3), "scoring": "neg_mean_absolute_error"}
    search = SVRCV(Cs=CS, gammas=GAMMAS, epsilons=[0.3, 0.1], **options, **TIGHT).fit(X, y, **data)
    grid = {"C": CS, "gamma": GAMMAS, "epsilon": [0.3, 0.1]}
    assert_same_results(search, GridSearchCV(SVR(**TIGHT), grid, **options).fit(X, y, **data))


def test_the_transformer_never_sees_the_held_out_rows():
    X, y = clouds(60, 500, apart=0)
    X = pd.DataFrame(X).add_prefix("x")
    search = SVCCV(Cs=CS, gammas=GAMMAS, transformer=SelectKBest(), **TIGHT).fit(X, y)
    pipeline = Pipeline([("select", SelectKBest()), ("svm", SVC(**TIGHT))])
    assert_same_results(
        search, GridSearchCV(pipeline, {"svm__C": CS, "svm__gamma": GAMMAS}).fit(X, y)
    )
    assert search.best_score_ < 0.75 < search.score(X, y)
    assert search.n_features_in_ == 500


@pytest.mark.parametrize("kernel", ["linear", "precomputed", lambda A, B: A @ B.T])
def test_kernels_without_gamma_search_only_C(kernel):
    X, y = clouds(100)
    search = SVCCV(Cs=CS, kernel=kernel, scoring="roc_auc", **TIGHT)
    search.fit(X @ X.T if kernel == "precomputed" else X, y)
    reference = GridSearchCV(SVC(kernel="linear", **TIGHT), {"C": CS}, scoring="roc_auc").fit(X, y)
    assert search.cv_results_["params"] == reference.cv_results_["params"]
    assert_same_results(search, reference)


@pytest.mark.parametrize("n_features", [4, 300])
def test_a_scorer_gets_an_ordinary_estimator_that_is_optimal_on_its_fold(n_features):
    X, y = clouds(1000, n_features)
    train, test = np.arange(700), np.arange(700, 1000)

    def scorer(model, X_test, y_test):
        assert_optimal(model, X[train], y[train])
        assert_allclose(
            model.decision_function(X_test), model.decision_function(X_test.copy()), atol=1e-3
        )
        return len(model.support_)

    search = SVCCV(cv=[(train, test)], scoring=scorer, error_score="raise").fit(X, y)
    assert search.best_score_ > 100


@pytest.mark.parametrize(("search", "n_classes"), [(SVCCV, 2), (SVCCV, 3), (SVRCV, 3)])
@pytest.mark.parametrize("gamma", [0.1, 4.0])
def test_folds_solved_together_are_each_optimal_alone(search, n_classes, gamma):
    """Large enough for the folds to go apart, and under the narrow kernel, for neighbourhoods."""
    X, y = clouds(3000, 3, n_classes)
    X = np.column_stack([X, np.arange(3000) * 1e-9])  # tells the scorer which rows it was given

    def scorer(model, X_test, y_test):
        train = np.setdiff1d(np.arange(3000), np.rint(X_test[:, -1] * 1e9))
        weights = np.isin(np.arange(3000), train).astype(float)
        assert_optimal(model, X, y, weights)
        assert_allclose(model.predict(X_test), model.predict(X_test.copy()), atol=2e-3)
        return len(train)

    options = {"scoring": scorer, "error_score": "raise", "refit": False}
    assert search(Cs=[3, 30], gammas=[gamma], **options).fit(X, y).best_score_ == 2400


def test_a_fold_that_lacks_a_class_is_fitted_as_it_would_be_alone():
    X, y = clouds(200, n_classes=3)
    y[(y == 2) & (np.arange(200) >= 40)] = 0
    search = SVCCV(Cs=CS, gammas=GAMMAS, cv=KFold(5), **TIGHT).fit(X, y)
    reference = GridSearchCV(svm.SVC(**TIGHT), {"C": CS, "gamma": GAMMAS}, cv=KFold(5))
    assert_same_results(search, reference.fit(X, y))


def test_values_stay_exact_where_float32_grows_too_coarse_along_the_path():
    X, y = clouds(900, 3)
    train, test = np.arange(700), np.arange(700, 900)

    def error_of_known_values(model, X_test, y_test):
        assert_optimal(model, X[train], y[train])
        return abs(model.decision_function(X_test) - model.decision_function(X_test.copy())).max()

    options = {"cv": [(train, test)], "scoring": error_of_known_values, "error_score": "raise"}
    assert SVCCV(Cs=[1, 100, 2e4, 4e4], gammas=[0.05], **options).fit(X, y).best_score_ < 1e-3


def test_a_scorer_can_ask_for_probabilities():
    X, y = clouds(200, n_classes=3, apart=3)
    options = {"scoring": "neg_log_loss", "probability": True, "random_state": 0}
    search = SVCCV(Cs=2, gammas=2, transformer=StandardScaler(), **options).fit(X, y)
    assert -0.4 < search.best_score_ < 0
    assert search.predict_proba(X).shape == (200, 3)


def test_the_default_grid_is_centred_on_scale():
    X, y = clouds(100)
    results = SVCCV().fit(X * 50, y).cv_results_
    assert len(results["params"]) == 30
    assert np.median(np.asarray(results["param_gamma"])) == pytest.approx(
        SVC().fit(X * 50, y)._gamma
    )


def test_a_best_point_on_the_edge_is_pointed_out():
    X, y = clouds(100)
    with pytest.warns(GridEdgeWarning, match="C=0.01 is the largest tried"):
        SVRCV(Cs=[1e-4, 1e-3, 1e-2], gammas=[0.1]).fit(X, y)


def test_a_failing_point_does_not_lose_the_others():
    X, y = clouds(100, apart=0.5)
    search = SVCCV(Cs=[1, np.inf, 2], kernel="linear")
    with pytest.warns(
        FitFailedWarning, match="(?s)5 fits failed out of a total of 15.*not separable"
    ):
        search.fit(X, y)
    assert_array_equal(np.isnan(search.cv_results_["mean_test_score"]), [False, True, False])
    assert search.cv_results_["rank_test_score"][1] == 3
    with pytest.raises(ValueError, match="not separable"):
        search.set_params(error_score="raise").fit(X, y)
    with pytest.raises(ValueError, match="All the 5 fits failed"):
        SVCCV(Cs=[np.inf], kernel="linear").fit(X, y)


def test_fits_that_stop_short_are_reported_once():
    with pytest.warns(ConvergenceWarning, match="20 of 20 fits did not converge") as caught:
        search = SVCCV(Cs=2, gammas=2, max_iter=1, refit=False).fit(*clouds())
    assert len(caught) == 1
    with pytest.raises(NotFittedError, match="refit=False"):
        search.predict([[0] * 4])


@pytest.mark.parametrize(
    "grid", [{"Cs": 0}, {"Cs": []}, {"Cs": [1, -1]}, {"gammas": ["scale"]}], ids=str
)
def test_a_bad_grid_is_named(grid):
    with pytest.raises(ValueError, match=f"'{next(iter(grid))}'"):
        SVCCV(**grid).fit(*clouds())


def test_results_do_not_depend_on_threads_and_survive_pickling(capsys):
    X, y = clouds(2500)
    alone, together = (SVRCV(Cs=3, gammas=2, n_jobs=n, verbose=n > 1).fit(X, y) for n in (1, 3))
    assert "31/31" in capsys.readouterr().err
    together = pickle.loads(pickle.dumps(together))
    assert_array_equal(
        alone.cv_results_["mean_test_score"], together.cv_results_["mean_test_score"]
    )
    assert_array_equal(alone.predict(X), together.predict(X))


@parametrize_with_checks(
    [search(Cs=[1, 10], gammas=1, cv=2, tol=1e-11) for search in (SVCCV, SVRCV)]
)
@pytest.mark.filterwarnings("ignore:.*(least populated|fits failed|not well-defined)")
def test_scikit_learn_check(estimator, check):
    check(estimator)
