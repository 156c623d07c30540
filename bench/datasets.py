"""The data sets: read from a folder of .npz files, or else generated in the same shapes."""

import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp


class Dataset(NamedTuple):
    X: Any
    y: Any
    X_test: Any
    y_test: Any

    def with_features(self, transform: Any) -> "Dataset":
        return self._replace(X=transform(self.X), X_test=transform(self.X_test))

    def with_targets(self, transform: Any) -> "Dataset":
        return self._replace(y=transform(self.y), y_test=transform(self.y_test))

    def head(self, n_train: int | None, n_test: int | None = None) -> "Dataset":
        train, test = slice(n_train), slice(n_test)
        return Dataset(self.X[train], self.y[train], self.X_test[test], self.y_test[test])


class Shape(NamedTuple):
    """What a generated stand-in copies from the real set."""

    n_rows: int
    n_features: int
    labels: range | None  # None for regression
    density: float = 1.0
    largest: float = 1.0


SHAPES = {
    "a9a": Shape(32_561, 123, range(-1, 2, 2), density=0.11),
    "abalone": Shape(3_133, 8, None),
    "california_housing": Shape(16_512, 8, None),
    "casp": Shape(36_584, 9, None),
    "covtype": Shape(464_810, 54, range(1, 8)),
    "fashion_mnist": Shape(60_000, 784, range(10), largest=255),
    "ijcnn1": Shape(49_990, 22, range(-1, 2, 2)),
    "letter": Shape(16_000, 16, range(26)),
    "magic": Shape(15_216, 10, range(2)),
    "news20": Shape(11_314, 130_107, range(20), density=0.0012),
    "shuttle": Shape(43_500, 9, range(1, 8)),
}


def load(name: str, folder: Path | None) -> Dataset:
    """The raw set. Its file holds X_train, y_train, X_test and y_test, with CSR in four parts."""
    if folder is None:
        return generate(SHAPES[name], seed=zlib.crc32(name.encode()))
    with np.load(folder / f"{name}.npz") as file:

        def features(key: str) -> Any:
            if key in file:
                return file[key]
            parts = tuple(file[f"{key}_{part}"] for part in ("data", "indices", "indptr"))
            return sp.csr_matrix(parts, shape=tuple(file[f"{key}_shape"]))

        return Dataset(features("X_train"), file["y_train"], features("X_test"), file["y_test"])


def generate(shape: Shape, seed: int) -> Dataset:
    """Rows that depend on a few hidden factors, with a noisy target that is not linear in them."""
    rng = np.random.default_rng(seed)
    n_rows = shape.n_rows * 5 // 4
    if shape.density < 1:
        per_row = round(shape.density * shape.n_features)
        columns = (shape.n_features ** rng.random(n_rows * per_row)).astype(int) - 1  # Zipf's law
        entries = np.ones(len(columns)), (np.arange(n_rows).repeat(per_row), columns)
        X = sp.csr_matrix(entries, shape=(n_rows, shape.n_features)).sign()
        factors = X @ rng.normal(size=(shape.n_features, 6)) / np.sqrt(per_row)
    else:
        factors = rng.normal(size=(n_rows, 6))
        mixed = factors @ rng.normal(size=(6, shape.n_features)) / 4
        X = (shape.largest / (1 + np.exp(-mixed))).astype(np.float32)
    n_outputs = 1 if shape.labels is None else len(shape.labels)
    signal = np.sin(factors @ rng.normal(size=(6, 12)) / 2) @ rng.normal(size=(12, n_outputs))
    signal += rng.normal(size=signal.shape) / 2 - signal.mean(axis=0)
    y = signal[:, 0] if shape.labels is None else np.array(shape.labels)[signal.argmax(axis=1)]
    return Dataset(X[: shape.n_rows], y[: shape.n_rows], X[shape.n_rows :], y[shape.n_rows :])


def dense(data: Dataset) -> Dataset:
    return data.with_features(
        lambda X: np.ascontiguousarray(X.toarray() if sp.issparse(X) else X, dtype=np.float64)
    )


def standardised(data: Dataset) -> Dataset:
    data = dense(data)
    mean, deviation = data.X.mean(axis=0), data.X.std(axis=0)
    return data.with_features(lambda X: (X - mean) / np.where(deviation > 0, deviation, 1))


def standardised_regression(data: Dataset) -> Dataset:
    return standardised(data).with_targets(lambda y: (y - data.y.mean()) / data.y.std())


def unit_range(data: Dataset) -> Dataset:
    data = dense(data)
    low, span = data.X.min(axis=0), np.ptp(data.X, axis=0)
    return data.with_features(lambda X: (X - low) / np.where(span > 0, span, 1))


def pixels(data: Dataset) -> Dataset:
    return data.with_features(lambda X: X / 255.0)


def tf_idf(data: Dataset) -> Dataset:
    from sklearn.feature_extraction.text import TfidfTransformer

    transformer = TfidfTransformer().fit(data.X)
    return data.with_features(lambda X: transformer.transform(X).sorted_indices())


def one_group(data: Dataset, classes: Any) -> Dataset:
    """The given classes against the rest."""
    return data.with_targets(lambda y: np.isin(y, classes).astype(int))
