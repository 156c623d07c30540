"""What must hold of any fit, over random problems."""

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning

from bench.optimality import as_dense, optimality
from tests.support import KERNEL_ESTIMATORS, assert_optimal, build, clouds, scores

TOL = 1e-7
seeds = st.integers(0, 2**32 - 1)


class Case:
    """A random problem whose optimum has one set of decision values."""

    def __init__(self, name, seed, kernel=None):
        rng = self.rng = np.random.default_rng(seed)
        n_rows, n_features = rng.choice([20, 70, 600], p=[0.3, 0.5, 0.2]), rng.choice([2, 5, 30])
        self.X, self.y = clouds(n_rows, n_features, rng.integers(2, 4), rng.uniform(2, 3), seed)
        self.X *= rng.random(self.X.shape) < rng.choice([0.2, 1]) + (np.arange(n_features) < 3)
        if name.endswith("R"):
            self.y = self.y + rng.normal(size=n_rows) / 3
        self.name = name
        self.parameters = {
            "kernel": kernel or str(rng.choice(["linear", "poly", "rbf"])),
            "gamma": rng.uniform(0.3, 2) / n_features,
            "coef0": 1.0,
            "degree": int(rng.integers(1, 4)),
            "tol": TOL,
        }
        accepted = build(name).get_params()
        drawn = {"C": 10 ** rng.uniform(-1, 1), "nu": rng.uniform(0.45, 0.6), "epsilon": 0.1}
        drawn["decision_function_shape"] = "ovo"
        self.parameters.update({key: drawn[key] for key in drawn.keys() & accepted})

    def fit(self, X=None, y=None, weights=None, **changes):
        model = build(self.name, **self.parameters, **changes)
        return model.fit(self.X if X is None else X, self.y if y is None else y, weights)

    def assert_same(self, model, X=None, other=None):
        expected = scores(other or self.fit(), self.X)
        assert_allclose(scores(model, self.X if X is None else X), expected, atol=2e-4)


def check_against_scikit_learn(name, seed):
    case = Case(name, seed)
    X = [np.asarray, sp.csr_matrix][case.rng.integers(2)](case.X)
    weights = [None, case.rng.uniform(0.7, 1.4, len(case.y))][case.rng.integers(2)]
    theirs = getattr(svm, name)(**case.parameters).fit(X, case.y, weights)
    if name == "NuSVC" and abs(theirs.dual_coef_).max() > 1e5:  # It divided by a margin of 0.
        with pytest.warns(ConvergenceWarning, match="margin collapsed"):
            case.fit(X, weights=weights)
        return
    ours = case.fit(X, weights=weights)
    assert_optimal(ours, X, case.y, weights)
    if name != "OneClassSVM" and len(ours.intercept_) == 1:
        assert abs(as_dense(ours.dual_coef_).sum()) < 1e-9 * max(1, abs(ours.dual_coef_).max())
    if hasattr(ours, "C") and ours.C:
        bounds = ours.C * (1 if weights is None else weights[ours.support_])
        assert (abs(as_dense(ours.dual_coef_)) <= bounds).all()

    # LIBSVM rounds its kernel to float32, so allow for the gap that this truly leaves it.
    their_gaps, their_objectives = optimality(theirs, X, case.y, weights)
    slack = 1e-4 + 100 * their_gaps.max()
    assert_allclose(ours.dual_objective_, their_objectives, rtol=slack, atol=slack)
    assert_allclose(scores(ours, X), scores(theirs, X), atol=10 * slack)


@pytest.mark.parametrize("name", KERNEL_ESTIMATORS)
class TestAnyFit:
    @given(seed=seeds)
    def test_is_feasible_optimal_and_scikit_learns(self, name, seed):
        check_against_scikit_learn(name, seed)

    @settings(max_examples=15)
    @given(seed=seeds)
    def test_ignores_the_order_of_the_rows(self, name, seed):
        case = Case(name, seed)
        order = case.rng.permutation(len(case.y))
        case.assert_same(case.fit(case.X[order], case.y[order]))

    @settings(max_examples=15)
    @given(seed=seeds, shift=st.floats(-1e6, 1e6))
    def test_ignores_a_translation_under_rbf(self, name, seed, shift):
        case = Case(name, seed, "rbf")
        case.assert_same(case.fit(case.X + shift), case.X + shift)

    @settings(max_examples=15)
    @given(seed=seeds)
    def test_ignores_sparse_storage(self, name, seed):
        case = Case(name, seed)
        case.assert_same(case.fit(sp.csr_array(case.X)))

    @settings(max_examples=15)
    @given(seed=seeds)
    def test_takes_a_weight_for_copies(self, name, seed):
        case = Case(name, seed)
        case.parameters["gamma"] = "scale"
        counts = case.rng.integers(2, 4, len(case.y)) * (np.arange(len(case.y)) % 7 > 0)
        copies = case.fit(case.X.repeat(counts, axis=0), case.y.repeat(counts))
        case.assert_same(case.fit(weights=counts), other=copies)

    @settings(max_examples=15)
    @given(seed=seeds, cache_size=st.sampled_from([1e-3, 0.3, 1e6]), shrinking=st.booleans())
    def test_ignores_the_cache_size_and_shrinking(self, name, seed, cache_size, shrinking):
        case = Case(name, seed)
        case.assert_same(case.fit(cache_size=cache_size, shrinking=shrinking))
