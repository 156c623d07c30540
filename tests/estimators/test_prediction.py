import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from svmcore import SVC, SVR
from svmcore._tuning import kernel as tuning
from tests.support import build, clouds, on_the_boundary, scores


@pytest.mark.parametrize("kernel", ["poly", "rbf", "sigmoid"])
@pytest.mark.parametrize("C", [1, 1000])
def test_float32_shortcut_never_changes_a_label_even_on_the_boundary(kernel, C):
    X, y = clouds(600, 5)
    model = SVC(kernel=kernel, C=C, gamma=0.05).fit(X, y)
    probe = np.tile(on_the_boundary(model, X), (5, 1))
    assert_array_equal(model.predict(probe), model.decision_function(probe) >= 0)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize("C", [0.01, 300])
def test_values_for_float32_input_are_float64_and_within_tol(kernel, C):
    X, y = clouds(700, 6)
    X = X.astype(np.float32)
    model = SVR(kernel=kernel, C=C, gamma=0.05).fit(X, y)
    assert model.predict(X).dtype == np.float64
    assert_allclose(model.predict(X), model.predict(X.astype(np.float64)), rtol=0, atol=model.tol)


@pytest.mark.parametrize("storage", [np.asarray, sp.csr_array])
def test_blocks_join_up(monkeypatch, storage):
    X, y = clouds(100, n_classes=3)
    model = SVC(probability=True).fit(X, y)
    methods = model.predict, model.decision_function, model.predict_proba
    whole = [method(X) for method in methods]
    monkeypatch.setattr(tuning, "PREDICTION_BLOCK_ROWS", 7)
    for method, expected in zip(methods, whole, strict=True):
        assert_array_equal(method(storage(X)), expected)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("storage", [np.asarray, sp.csr_array])
def test_a_model_without_support_vectors_predicts_its_intercept(kernel, storage):
    X, y = clouds()
    model = SVR(kernel=kernel, epsilon=5).fit(storage(X), y)
    assert model.dual_coef_.shape == (1, 0)
    assert_array_equal(model.predict(X), np.full(60, 0.5))


def test_overflow_at_prediction_is_an_error():
    model = SVC(kernel="poly").fit(*clouds(600))
    with pytest.raises(ValueError, match="not finite"):
        model.predict(np.full((2000, 4), 1e120))


EDITS = {
    "n_support_": lambda counts: counts + 5_000_000,
    "support_": lambda support: support[:-1],
    "support_vectors_": lambda vectors: vectors[:, :-1],
    "dual_coef_": lambda coefficients: coefficients[:, 1:],
    "intercept_": lambda intercepts: intercepts * np.nan,
}


@pytest.mark.parametrize("name", ["SVC", "SVR"])
@pytest.mark.parametrize("storage", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("attribute", EDITS)
def test_an_inconsistent_edit_is_refused(name, storage, attribute):
    X, y = clouds(n_classes=3)
    model = build(name).fit(storage(X), y)
    scores(model, X)
    value = getattr(model, attribute)
    with pytest.raises(ValueError, match="read-only"):
        (value.indices if sp.issparse(value) else value)[0] = 10**6
    setattr(model, attribute, EDITS[attribute](value))
    with pytest.raises(ValueError, match="inconsistent or was altered"):
        scores(model, X)


def test_a_consistent_edit_takes_effect_and_a_changed_parameter_does_not():
    X, y = clouds()
    model = SVC().fit(X, y)
    before = model.decision_function(X)
    model.intercept_ = model.intercept_ + 1
    assert_allclose(model.set_params(kernel="linear", gamma=9).decision_function(X), before + 1)
