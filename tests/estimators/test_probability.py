import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics import log_loss

from svmcore import SVC
from tests.support import build, clouds


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("name", ["SVC", "NuSVC"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_as_well_calibrated_as_scikit_learn(name, n_classes):
    train, (X, y) = clouds(900, 4, n_classes, apart=2), clouds(3000, 4, n_classes, apart=2, seed=1)
    parameters = {"probability": True, "random_state": 0, "gamma": 1}
    ours = build(name, **parameters).fit(*train).predict_proba(X)
    theirs = getattr(svm, name)(**parameters).fit(*train).predict_proba(X)
    assert_allclose(ours.sum(axis=1), 1)
    assert log_loss(y, ours) <= 1.02 * log_loss(y, theirs)


def test_the_sigmoid_is_fitted_to_held_out_values():
    """The model memorises these random labels, so in-sample values would look certain."""
    X, y = clouds(300, 10, apart=0)
    model = SVC(C=100, gamma=1, probability=True, random_state=0).fit(X, y)
    assert model.score(X, y) == 1
    assert abs(model.predict_proba(clouds(300, 10, apart=0, seed=1)[0]) - 0.5).mean() < 0.05


def test_calibration_that_a_limit_cuts_short_is_reported():
    X, y = clouds(600)
    model = SVC(warm_start=True).fit(X, y).set_params(probability=True, max_iter=1)
    with pytest.warns(ConvergenceWarning, match="not the calibration of its probabilities"):
        assert model.fit(X, y).fit_status_ == 1


def test_the_flag_leaves_the_model_alone_and_the_seed_fixes_the_sigmoid():
    X, y = clouds(n_classes=3)
    first, same, other = (SVC(probability=True, random_state=seed).fit(X, y) for seed in (0, 0, 1))
    assert_array_equal(first.dual_coef_, SVC().fit(X, y).dual_coef_)
    assert_array_equal(first.probA_, same.probA_)
    assert (first.probA_ != other.probA_).any()


def test_binary_sigmoid_keeps_libsvms_orientation():
    X, y = clouds()
    model = SVC(probability=True, random_state=0).fit(X, y)
    first_class = 1 / (1 + np.exp(model.probA_ * -model.decision_function(X) + model.probB_))
    assert_allclose(model.predict_proba(X)[:, 0], first_class)
    assert_allclose(np.exp(model.predict_log_proba(X)[:, 0]), first_class)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("per_class", [1, 2, 3])
def test_tiny_classes_are_not_inverted(n_classes, per_class):
    X, y = clouds(n_classes * per_class, 4, n_classes, apart=9)
    probabilities = SVC(probability=True, random_state=0).fit(X, y).predict_proba(X)
    assert probabilities[np.arange(len(y)), y].min() >= 1 / n_classes - 0.01


def test_without_the_flag_there_are_no_probabilities_and_no_randomness():
    generator = np.random.RandomState(0)
    model = SVC(random_state=generator).fit(*clouds())
    assert generator.rand() == np.random.RandomState(0).rand()
    assert not hasattr(model, "predict_proba")
    assert model.probA_.shape == (0,)
    with pytest.raises(NotFittedError, match="probability=False"):
        model.set_params(probability=True).predict_proba([[0] * 4])
