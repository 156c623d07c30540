"""Small seeded problems, and the checks that many tests make of a fit."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

import svmcore
from bench.optimality import optimality

ROOT = Path(__file__).parent.parent
KERNEL_ESTIMATORS = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"]


def clouds(n_rows=60, n_features=4, n_classes=2, apart=1.5, seed=0):
    """Overlapping Gaussian classes with interleaved labels, which serve as targets too."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    centres = apart * np.eye(max(n_classes, n_features))[:n_classes, :n_features]
    return rng.normal(size=(n_rows, n_features)) + centres[y], y


def zipf_rows(n_rows, n_features, per_row, seed=0):
    """Dense storage of rows like text: a few common columns and many rare ones."""
    rng = np.random.default_rng(seed)
    X = np.zeros((n_rows, n_features))
    columns = (n_features ** rng.random((n_rows, per_row))).astype(int) - 1
    np.put_along_axis(X, columns, rng.normal(size=columns.shape), axis=1)
    return X


def build(name, **parameters):
    return getattr(svmcore, name)(**parameters)


def scores(model, X):
    return getattr(model, "decision_function", model.predict)(X)


def assert_same_scores(first, second, X, atol=1e-4):
    assert_allclose(scores(first, X), scores(second, X), rtol=0, atol=atol)


def assert_optimal(model, X, y, weights=None):
    """The gap and the objective that the model reports are the true ones, and within `tol`."""
    gaps, objectives = optimality(model, X, y, weights)
    assert model.fit_status_ == 0
    assert gaps.max() <= 1.1 * model.tol
    assert (gaps - 0.05 * model.tol <= model.kkt_gap_).all()
    assert model.kkt_gap_.max() <= model.tol
    if type(model).__name__ != "NuSVR":  # In a tube of width 0, the oracle sees only net values.
        assert_allclose(model.kkt_gap_, gaps, atol=0.05 * model.tol)
    assert_allclose(model.dual_objective_, objectives, rtol=1e-4, atol=1e-6)


def python(*arguments, cwd=None, **variables):
    """Run a fresh interpreter that finds the same svmcore, and the tests."""
    path = os.pathsep.join([str(Path(svmcore.__file__).parent.parent), str(ROOT)])
    return subprocess.run(
        [sys.executable, "-P", *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": path, **variables},
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=900,
    )


def output_of(code, **variables):
    process = python("-c", textwrap.dedent(code), **variables)
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


def on_the_boundary(model, X):
    """Pairs of rows on either side of the decision boundary, a rounding error from it."""
    values = model.decision_function(X)
    count = min((values < 0).sum(), (values > 0).sum())
    below, above = X[values < 0][:count], X[values > 0][:count]
    for _ in range(30):
        middle = (below + above) / 2
        positive = model.decision_function(middle)[:, np.newaxis] > 0
        below, above = np.where(positive, below, middle), np.where(positive, middle, above)
    return np.vstack([below, above])
