"""Inputs far from the workloads. A peer that is 20% faster at the same true gap shows a cliff."""

from functools import partial

import numpy as np

from bench import datasets
from bench.contest import Contest, peers
from bench.datasets import Dataset, Shape
from bench.options import Options
from bench.workloads import WORKLOADS, Workload

MAGIC = WORKLOADS["magic"].head(6_000)
A9A = WORKLOADS["a9a"].head(6_000)


def generated(name: str, n_rows: int, n_features: int, n_classes: int = 2) -> Workload:
    make = partial(datasets.generate, Shape(n_rows, n_features, range(n_classes)), seed=0)
    return Workload(name, make, datasets.standardised, {"C": 1, "gamma": 1 / n_features})


def independent(n_rows: int, n_features: int, density: float | None = None) -> Workload:
    """Features with no hidden factors, so that all rows are about as far apart: normal, or bits."""

    def make() -> Dataset:
        rng, shape = np.random.default_rng(0), (n_rows, n_features)
        X = rng.normal(size=shape) if density is None else 1.0 * (rng.random(shape) < density)
        signal = X[:, :20].sum(axis=1)
        y = (signal + signal.std() / 2 * rng.normal(size=n_rows) > signal.mean()).astype(int)
        return Dataset(X, y, X[:1000], y[:1000])

    name = f"{'independent' if density is None else 'bits'}/{n_features}"
    return Workload(name, make, datasets.dense, {"C": 10, "gamma": 1 / n_features})


def rare_positives(data: Dataset) -> Dataset:
    negatives, positives = (np.flatnonzero(data.y == label) for label in np.unique(data.y))
    rows = np.concatenate([negatives, positives[: len(negatives) // 1000 + 1]])
    return data._replace(X=data.X[rows], y=data.y[rows])


def duplicated(data: Dataset) -> Dataset:
    rows = np.random.default_rng(0).integers(0, len(data.y) // 30, len(data.y))
    return data._replace(X=data.X[rows], y=data.y[rows])


def run(options: Options) -> None:
    regression = {"C": 10, "gamma": 0.1}
    workloads = [
        Workload("casp", "casp", datasets.standardised_regression, regression, "SVR").head(15_000),
        Workload("abalone", "abalone", datasets.standardised, regression, "SVR"),
        *(w.variant(f"C={C:g}", C=C) for w in (MAGIC, A9A) for C in (1e-3, 1e3)),
        *(w.head(2_500).variant("C=1e5", C=1e5) for w in (MAGIC, A9A)),
        WORKLOADS["california"].head(6_000).variant("C=1e4", C=1e4, gamma=0.01),
        *(w.variant(f"gamma={g:g}", gamma=g) for w in (MAGIC, A9A) for g in (1e-5, 10, 1e3)),
        generated("features/1", 10_000, 1),
        generated("features/2", 10_000, 2),
        generated("features/2000", 3_000, 2_000),
        generated("features/20000", 1_000, 20_000),
        independent(6_000, 80),
        independent(3_000, 2_000),
        independent(500, 20_000),
        independent(6_000, 600, density=0.4),
        generated("classes/100", 8_000, 30, 100),
        WORKLOADS["ijcnn1"].then(rare_positives, "1:1000"),
        WORKLOADS["magic"].then(duplicated, "duplicates"),
        A9A.then(lambda data: data.with_features(np.asfortranarray), "Fortran"),
    ]
    Contest(options, peers(), runs=2).play(options.chosen(workloads))
