"""What must hold on any problem."""

import numpy as np
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from .cases import CLASSIFIERS, OBJECTIVES, assert_same_scores, make, problem

quickly = settings(max_examples=60, deadline=None, derandomize=True, database=None)


@st.composite
def fits(draw, objectives=tuple(OBJECTIVES)):
    """A function that makes an estimator, its data, and a random generator."""
    objective, seed = draw(st.sampled_from(objectives)), draw(st.integers(0, 1000))
    shape = draw(st.integers(5, 50)), draw(st.integers(1, 20)), draw(st.integers(2, 4))
    parameters = {"C": draw(st.sampled_from([0.01, 1, 10])), "fit_intercept": draw(st.booleans())}
    if objective in CLASSIFIERS:
        parameters["class_weight"] = draw(st.sampled_from([None, "balanced"]))
    X, y = problem(objective, *shape, seed)
    return (
        lambda: make(objective, tol=1e-10, max_iter=10**5, **parameters),
        X,
        y,
        np.random.default_rng(seed),
    )


@quickly
@given(fits())
def test_row_order_does_not_matter(case):
    new, X, y, rng = case
    order = rng.permutation(len(y))
    assert_same_scores(new().fit(X, y), new().fit(X[order], y[order]), X)


@quickly
@given(fits())
def test_sparse_equals_dense(case):
    new, X, y, rng = case
    X *= rng.random(X.shape) < 0.7
    assert_same_scores(new().fit(X, y), new().fit(sp.csr_array(X), y), X)


@quickly
@given(fits())
def test_weights_equal_copies(case):
    new, X, y, rng = case
    counts = rng.integers(0, 4, len(y))
    counts[:4] += 1  # These rows hold every class.
    copied = new().fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_same_scores(new().fit(X, y, counts), copied, X)


@quickly
@given(fits(["squared_hinge", "l1"]))
def test_the_optimality_conditions_hold(case):
    new, X, y, _ = case
    signs = np.where(y == 0, -1, 1)
    model = new().set_params(class_weight=None, fit_intercept=False).fit(X, signs)
    weights = model.coef_[0]
    pull = 2 * model.C * (signs * np.maximum(0, 1 - signs * (X @ weights))) @ X
    if model.penalty == "l2":
        np.testing.assert_allclose(pull, weights, atol=1e-3)
    else:
        assert np.abs(pull).max() < 1 + 1e-3
        np.testing.assert_allclose(pull[weights != 0], np.sign(weights[weights != 0]), atol=1e-3)
