"""A user's own LIBSVM file as a workload."""

from pathlib import Path

import numpy as np

from bench.datasets import Dataset, dense
from bench.workloads import Workload
from svmcore.io import read_data

MOST_CLASSES = 1_000  # More distinct labels than this are taken for regression targets.
DENSE_FROM = 0.1  # the share of values stored, from which every contender is faster on dense rows


def file_workloads(names: list[str]) -> list[Workload]:
    """One for each name that is a file: default parameters, and a seeded fifth of it held out."""
    return [_workload(name) for name in names if Path(name).is_file()]


def _workload(name: str) -> Workload:
    try:
        X, y = read_data(name, zero_based=True)  # This reads either kind of file.
    except ValueError as error:
        raise SystemExit(str(error)) from None
    if X.shape[1] > 1 and X.indices.all():
        X = X[:, 1:]
    labels = np.unique(y)
    if len(y) < 5 or len(labels) < 2:
        raise SystemExit(f"{name}: a workload needs at least 5 rows and 2 different labels")
    classifies = len(labels) <= min(MOST_CLASSES, len(y) / 2) and (labels == labels.round()).all()
    test, train = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) // 5])
    data = Dataset(X[train], y[train], X[test], y[test])
    prepare = dense if X.nnz >= DENSE_FROM * X.shape[0] * X.shape[1] else Dataset._make
    return Workload(name, lambda: data, prepare, estimator="SVC" if classifies else "SVR")
