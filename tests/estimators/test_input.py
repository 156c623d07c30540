"""However the data is stored, the model is the same; and bad data is named."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from svmcore import SVC, SVR
from tests.support import KERNEL_ESTIMATORS, assert_optimal, build, clouds, scores, zipf_rows


def read_only(X):
    for array in (X.data, X.indices, X.indptr) if sp.issparse(X) else (X,):
        array.setflags(write=False)
    return X


def wide_indices(X):
    X = sp.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def unsorted_halves(X):
    """Each value as two halves, with the columns running backwards."""
    n_rows, n_features = X.shape
    columns = np.tile(np.arange(n_features)[::-1], 2 * n_rows)
    starts = np.arange(n_rows + 1) * 2 * n_features
    return read_only(sp.csr_matrix((np.tile(X[:, ::-1] / 2, 2).ravel(), columns, starts), X.shape))


STORAGES = {
    "list": np.ndarray.tolist,
    "float32": lambda X: X.astype(np.float32),
    "big-endian": lambda X: X.astype(">f8"),
    "Fortran": np.asfortranarray,
    "strided": lambda X: X[::-1].repeat(2, axis=1)[::-1, ::2],
    "unaligned": lambda X: np.frombuffer(b"x" + X.tobytes(), offset=1).reshape(X.shape),
    "read-only": lambda X: read_only(X.copy()),
    "DataFrame": pd.DataFrame,
    "CSR": lambda X: read_only(sp.csr_matrix(X)),
    "CSR float32": lambda X: sp.csr_array(X, dtype=np.float32),
    "CSR 64-bit": wide_indices,
    "CSR unsorted": unsorted_halves,
    "CSC": sp.csc_array,
    "COO": sp.coo_matrix,
    "LIL": sp.lil_array,
}


@pytest.mark.parametrize("name", KERNEL_ESTIMATORS)
@pytest.mark.parametrize("storage", STORAGES.values(), ids=STORAGES)
def test_storage_does_not_matter_in_fit_or_prediction(name, storage):
    X, y = clouds(n_classes=3)
    X = np.round(X * 64) / 64 * (abs(X) > 0.5)
    plain, other = build(name, tol=1e-8).fit(X, y), build(name, tol=1e-8).fit(storage(X), y)
    assert_allclose(scores(other, X), scores(plain, X), atol=1e-6)
    assert_allclose(scores(plain, storage(X)), scores(plain, X), atol=1e-6)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("n_features", [100, 3000])
def test_text_like_rows(kernel, n_features):
    X = sp.csr_array(zipf_rows(900, n_features, 12))
    y = X @ np.random.default_rng(0).normal(size=n_features) > 0
    assert_optimal(SVC(kernel=kernel).fit(X, y), X, y)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_two_billion_sparse_features_cost_nothing(kernel):
    narrow, y = sp.csr_array(zipf_rows(80, 500, 9)), np.arange(80) % 2
    columns = narrow.indices.astype(np.int64) * 4_000_000
    wide = sp.csr_array((narrow.data, columns, narrow.indptr), shape=(80, 2 * 10**9))
    expected = SVC(kernel=kernel, gamma=0.1, tol=1e-8).fit(narrow, y).decision_function(narrow)
    model = SVC(kernel=kernel, gamma=0.1, tol=1e-8).fit(wide, y)
    assert_allclose(model.decision_function(wide), expected, atol=1e-6)


def test_memory_maps(tmp_path):
    X, y = clouds()
    mapped = []
    for name, array in {"X": X, "y": y * 1.0, "weights": np.ones(len(y))}.items():
        np.save(tmp_path / name, array)
        mapped.append(np.load(tmp_path / f"{name}.npy", mmap_mode="r"))
    assert_array_equal(SVR().fit(*mapped).predict(mapped[0]), SVR().fit(X, y).predict(X))


@pytest.mark.parametrize("labels", [["pear", "fig"], [True, False], [7.0, -2.0]])
def test_labels_come_back_as_given(labels):
    X, y = clouds(apart=9)
    labelled = np.array(labels)[y]
    model = SVC().fit(X, pd.Series(labelled))
    assert list(model.classes_) == sorted(labels)
    assert_array_equal(model.predict(X), labelled)


def test_feature_names_are_kept_checked_and_forgotten():
    X, y = clouds()
    table = pd.DataFrame(X, columns=list("abcd"))
    model = SVC().fit(table, y)
    assert list(model.feature_names_in_) == list("abcd")
    with pytest.raises(ValueError, match="same order"):
        model.predict(table[list("dcba")])
    assert not hasattr(model.fit(X, y), "feature_names_in_")


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        (np.array([[0.0], [np.nan]]), [0, 1], "NaN"),
        (sp.csr_array([[0.0], [np.inf]]), [0, 1], "infinity"),
        ([[0], [1]], np.array([0, np.nan]), "y contains NaN"),
        (np.empty((0, 2)), [], "0 sample"),
        (np.empty((2, 0)), [0, 1], "0 feature"),
        ([[0, 1], [2]], [0, 1], "inhomogeneous"),
        ([0, 1], [0, 1], "Expected 2D array"),
        ([["a"], ["b"]], [0, 1], "could not convert string"),
        ([[0], [1]], [0, 1, 0], "inconsistent numbers of samples"),
        ([[0], [1]], [0.5, 1.5], "Unknown label type"),
        ([[0], [1]], [1, 1], "greater than one"),
        (np.zeros((5000, 1)), np.arange(5000), "5000 classes, and the limit is 4096"),
    ],
)
def test_bad_data_is_named(X, y, cause):
    with pytest.raises(ValueError, match=cause):
        SVC().fit(X, y)


@pytest.mark.parametrize("storage", [sp.csr_array, sp.csc_array])
@pytest.mark.parametrize(
    ("part", "place", "value"),
    [
        ("indices", 5, 10**6),
        ("indices", 5, -1),
        ("indptr", 2, 10**6),
        ("indptr", -1, 10**6),
        ("indptr", 0, -4),
    ],
)
def test_corrupt_sparse_indices_are_refused(storage, part, place, value):
    X, y = clouds()
    corrupt, model = storage(X), SVC().fit(X, y)
    getattr(corrupt, part)[place] = value
    for call in lambda: model.fit(corrupt, y), lambda: model.predict(corrupt):
        with pytest.raises(ValueError, match="corrupt indices"):
            call()
