"""Limits, interrupts and warm starts."""

import os
import pickle
import signal
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.exceptions import ConvergenceWarning

from bench.optimality import optimality
from svmcore import SVC, SVCCV, SVR
from tests.support import (
    KERNEL_ESTIMATORS,
    assert_optimal,
    assert_same_scores,
    build,
    clouds,
    scores,
)

each_estimator = pytest.mark.parametrize("name", KERNEL_ESTIMATORS)


@each_estimator
@pytest.mark.parametrize("limit", [{"max_iter": 40}, {"max_time": 1e-9}], ids=str)
def test_a_limit_gives_a_usable_model_that_a_later_fit_continues(name, limit):
    X, y = clouds(900, n_classes=3, apart=2)
    with pytest.warns(ConvergenceWarning, match=f"KKT gap of .* Raise {next(iter(limit))}"):
        model = build(name, warm_start=True, **limit).fit(X, y)
    assert model.fit_status_ == 1
    assert np.isfinite(scores(model, X)).all()
    if name != "NuSVR":  # Midway, its two variables for a row cannot be told from their sum.
        assert model.kkt_gap_.max() == pytest.approx(optimality(model, X, y)[0].max(), rel=1e-4)

    model = pickle.loads(pickle.dumps(model)).set_params(max_iter=-1, max_time=None)
    assert_optimal(model.fit(X, y), X, y)
    assert np.sum(model.fit(X, y).n_iter_) == 0


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_short_fits_add_up():
    X, y = clouds(900)
    model = SVC(warm_start=True, max_iter=100)
    objectives = [model.fit(X, y).dual_objective_[0] for _ in range(40)]
    assert objectives[0] < objectives[1] < objectives[2]
    assert model.fit_status_ == 0


CHANGES = {
    "fewer rows": lambda X, y: (X[:50], y[:50]),
    "other rows": lambda X, y: (X[::-1] * 2, y),
    "fewer classes": lambda X, y: (X, y % 2),
    "more classes": lambda X, y: (X, np.arange(len(y)) % 5),
    "fewer features": lambda X, y: (X[:, :2], y),
}


@each_estimator
@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_warm_start_never_changes_the_optimum(name, change):
    X, y = clouds(200, n_classes=3)
    model = build(name, kernel="poly", warm_start=True).fit(X, y)
    X, y = change(X, y)
    parameters = {"kernel": "rbf", "gamma": 3, "tol": 1e-7}
    model.set_params(**parameters).fit(X, y)
    assert_same_scores(model, build(name, **parameters).fit(X, y), X)


@pytest.mark.parametrize("estimator", [SVC, SVR])
@pytest.mark.parametrize(("C", "n_rows"), [(0.13, 3000), (0.1, 3100)])
def test_a_warm_start_saves_steps_after_a_change_of_C_or_more_rows(estimator, C, n_rows):
    X, y = clouds(3100)
    model = estimator(C=0.1, gamma=0.2, warm_start=True).fit(X[:3000], y[:3000])
    X, y = X[:n_rows], y[:n_rows]
    assert_optimal(model.set_params(C=C).fit(X, y), X, y)
    assert np.sum(model.n_iter_) < 0.6 * np.sum(estimator(C=C, gamma=0.2).fit(X, y).n_iter_)


def test_a_failed_fit_leaves_the_earlier_model_whole():
    X, y = clouds()
    model = SVC(kernel="linear").fit(X, y)
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match="not separable"):
        model.set_params(C=np.inf).fit(X[:, :2], np.array(list("abc"))[np.arange(60) % 3])
    assert pickle.dumps(model.set_params(C=1.0)) == before


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("call", ["fit", "fit pairs", "predict", "search"])
def test_ctrl_c_stops_the_work_and_its_threads(call):
    X, y = clouds(3000, 20, apart=0)
    model = SVC(C=1e4, n_jobs=3).fit(X, y)
    expected, threads = model.decision_function(X[:9]), threading.active_count()
    noise = np.random.default_rng(0).normal(size=(90_000, 20))
    # Each of these would run for minutes.
    work = {
        "fit": lambda: model.fit(noise, np.arange(90_000) % 2),
        "fit pairs": lambda: model.fit(noise, np.arange(90_000) % 12),
        "predict": lambda: model.decision_function(np.broadcast_to(X[0], (2 * 10**7, 20))),
        "search": lambda: SVCCV(n_jobs=3).fit(noise[:20_000], np.arange(20_000) % 2),
    }[call]
    interrupter = threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT))
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    started = time.monotonic()
    interrupter.start()
    with pytest.raises(KeyboardInterrupt):
        work()
    assert time.monotonic() - started < 10
    signal.signal(signal.SIGINT, handler)
    interrupter.join()
    assert threading.active_count() == threads
    assert_array_equal(model.decision_function(X[:9]), expected)


def test_a_nu_svc_stopped_before_it_has_a_margin_does_not_claim_a_small_gap():
    X, y = clouds(600, 1, apart=0)
    with pytest.warns(ConvergenceWarning, match="missed tol"):
        model = build("NuSVC", nu=0.05, max_iter=20, tol=0.5).fit(X, y)
    assert model.kkt_gap_[0] == np.inf
