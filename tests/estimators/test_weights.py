import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from svmcore import SVC, NuSVC, OneClassSVM
from tests.support import KERNEL_ESTIMATORS, assert_optimal, assert_same_scores, build, clouds


@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
def test_balanced_evens_out_the_total_weights(name):
    X, y = clouds()
    weights = 1.0 + 3 * y
    balanced = build(name, class_weight="balanced", gamma=0.3, tol=1e-8).fit(X, y, weights)
    assert_allclose(balanced.class_weight_, [2.5, 0.625])
    assert_same_scores(balanced, build(name, gamma=0.3, tol=1e-8).fit(X, y, 2.5), X)


@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
def test_class_weights_multiply_the_sample_weights(name):
    X, y = clouds(n_classes=3)
    weights = np.random.default_rng(0).uniform(0.5, 2, 120)[::2]
    model = build(name, class_weight={1: 2}).fit(X, y, weights)
    assert_optimal(model, X, y, weights * np.where(y == 1, 2, 1))


@pytest.mark.parametrize("name", KERNEL_ESTIMATORS)
def test_weightless_rows_have_no_say_and_keep_their_numbers(name):
    X, y = clouds()
    X[:10] = 1e150
    model = build(name, tol=1e-8).fit(X, y, np.arange(60) >= 10)
    without = build(name, tol=1e-8).fit(X[10:], y[10:])
    assert_array_equal(model.support_, without.support_ + 10)
    assert_same_scores(model, without, X[10:])


@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
@pytest.mark.parametrize("silenced", [[0], [1, 2], [3]])
def test_a_weightless_class_keeps_its_place_and_is_never_predicted(name, silenced):
    X, y = clouds(80, n_classes=4, apart=8)
    live = ~np.isin(y, silenced)
    model = build(name, probability=True, random_state=0).fit(X, y, live)
    assert_array_equal(model.classes_, range(4))
    assert_array_equal(model.predict(X[live]), y[live])
    assert not np.isin(model.predict(X), silenced).any()
    assert not np.isin(model.set_params(break_ties=True).predict(X), silenced).any()
    assert model.predict_proba(X)[:, silenced].max() < 1e-6


def test_negative_weights_count_as_zero():
    X, y = clouds()
    weights = np.where(np.arange(60) < 9, -1.0, 1.0)
    with pytest.warns(UserWarning, match="Negative sample weights count as zero"):
        model = SVC().fit(X, y, weights)
    assert_array_equal(model.dual_coef_, SVC().fit(X, y, weights.clip(min=0)).dual_coef_)


@pytest.mark.parametrize(
    ("parameters", "weights", "cause"),
    [
        ({}, np.nan, "sample_weight contains NaN"),
        ({}, np.full(60, np.inf), "sample_weight contains infinity"),
        ({}, np.ones(59), r"shape \(59,\)"),
        ({}, 0, "zero or negative weights"),
        ({}, np.arange(60) % 2, "belong to the same class"),
        ({"class_weight": {0: -1}}, None, r"class_weight\[0\] must be"),
        ({"class_weight": {"zero": 1}}, None, "are not in class_weight"),
    ],
)
def test_bad_weights_are_named(parameters, weights, cause):
    with pytest.raises(ValueError, match=cause):
        SVC(**parameters).fit(*clouds(), weights)


def test_infeasible_nu_gives_the_largest_feasible_one_before_any_kernel_call():
    X, y = clouds()
    with pytest.raises(ValueError, match=r"largest feasible nu is 0\.4\."):
        NuSVC(class_weight={1: 4}, kernel=lambda *_: pytest.fail("called")).fit(X, y)
    assert NuSVC(nu=0.4, class_weight={1: 4}).fit(X, y).fit_status_ == 0


@pytest.mark.parametrize("nu", [1e-9, 0.01, 0.3, 0.9])
def test_one_class_leaves_out_at_most_nu_of_the_rows(nu):
    X, _ = clouds(700, 2)
    model = OneClassSVM(nu=nu).fit(X)
    assert (model.predict(X) == -1).mean() <= nu <= len(model.support_) / len(X)
    assert model.predict([[20, 20]]) == -1
