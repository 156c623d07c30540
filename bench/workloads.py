"""The thirteen kernel workloads. RBF, tol=1e-3 and cache_size=200 unless they say otherwise."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from bench import datasets
from bench.datasets import Dataset, dense, one_group, pixels, standardised


@dataclass(frozen=True)
class Workload:
    name: str
    dataset: str | Callable[[], Dataset]
    prepare: Callable[[Dataset], Dataset]
    parameters: dict[str, Any] = field(default_factory=dict)
    estimator: str = "SVC"
    weighted: bool = False

    @property
    def runs_on_onedal(self) -> bool:
        """For the rest, scikit-learn-intelex has no class or hands the fit to scikit-learn."""
        return self.estimator != "OneClassSVM" and self.parameters.get("kernel") != "precomputed"

    def settings(self) -> "Workload":
        """Without the way to the data, so that it can be sent to another process."""
        return replace(self, dataset="", prepare=dense)

    def load(self, folder: Path | None) -> Dataset:
        source = self.dataset
        return self.prepare(source() if callable(source) else datasets.load(source, folder))

    def variant(self, suffix: str, estimator: str | None = None, **parameters: Any) -> "Workload":
        """The same data under other parameters. One set to None is dropped."""
        merged = {k: v for k, v in {**self.parameters, **parameters}.items() if v is not None}
        name = f"{self.name}/{suffix}"
        return replace(self, name=name, parameters=merged, estimator=estimator or self.estimator)

    def then(self, step: Callable[[Dataset], Dataset], suffix: str = "") -> "Workload":
        """The same parameters, with one more step in preparing the data."""
        name = f"{self.name}/{suffix}" if suffix else self.name
        return replace(self, name=name, prepare=lambda data: step(self.prepare(data)))

    def head(self, n_rows: int) -> "Workload":
        return self.then(lambda data: data.head(n_rows, n_rows))


def below_median(data: Dataset) -> Dataset:
    return data.with_targets(lambda y: (y < np.median(data.y)).astype(int))


def shuffled_covtype(data: Dataset) -> Dataset:
    data = one_group(datasets.unit_range(data), [2])
    order = np.random.default_rng(0).permutation(len(data.y))
    return data._replace(X=data.X[order], y=data.y[order]).head(None, 20_000)


def fashion(data: Dataset) -> Dataset:
    return pixels(data.head(20_000))


FASHION_GROUP = [0, 2, 3, 7, 8]

WORKLOADS = {
    workload.name: workload
    for workload in [
        Workload("a9a", "a9a", dense, {"C": 1, "gamma": 0.05}),
        Workload("a9a-c100", "a9a", dense, {"C": 100, "gamma": 1 / 123}),
        Workload("ijcnn1", "ijcnn1", dense, {"C": 32, "gamma": 2}),
        Workload("letter-binary", "letter", standardised, {"C": 10, "gamma": 0.25}).then(
            below_median
        ),
        Workload("magic", "magic", standardised, {"C": 10, "gamma": 0.1}),
        Workload("covtype-50k", "covtype", shuffled_covtype, {"C": 32, "gamma": 8}).head(50_000),
        Workload("fashion-binary", "fashion_mnist", fashion, {"C": 10, "gamma": 0.01}).then(
            lambda data: one_group(data, FASHION_GROUP)
        ),
        Workload(
            "california",
            "california_housing",
            datasets.standardised_regression,
            {"C": 10, "gamma": 0.125, "epsilon": 0.1},
            "SVR",
        ),
        Workload("letter", "letter", standardised, {"C": 10, "gamma": 0.25}),
        Workload("shuttle", "shuttle", standardised, {"C": 10, "gamma": 0.5}),
        Workload("fashion", "fashion_mnist", fashion, {"C": 10, "gamma": 0.01}),
        Workload("news-binary", "news20", datasets.tf_idf, {"C": 10, "gamma": 1}).then(
            lambda data: one_group(data, range(10))
        ),
        Workload("a9a-linear", "a9a", dense, {"kernel": "linear", "C": 1}),
    ]
}
