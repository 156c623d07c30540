"""Small seeded problems, and LIBSVM itself to compare with."""

import numpy as np
import pytest
from numpy.ctypeslib import as_ctypes

KERNELS = ["linear", "poly", "rbf", "sigmoid", "precomputed"]
LABELS = np.array([7, -3, 12, 0, 5])  # not sorted, so that a file's order differs from ours


def real_libsvm(module="svmutil"):
    return pytest.importorskip(f"libsvm.{module}", reason="needs the extra svmcore[libsvm]")


def problem(svm_type, n_classes=4, n_rows=80, seed=0):
    """X, y and test rows. The classes overlap, so that some votes tie."""
    generator = np.random.default_rng(seed)
    X, X_test = generator.normal(size=(n_rows, 5)), generator.normal(size=(200, 5))
    X[generator.random(X.shape) < 0.3] = 0
    if svm_type >= 3:
        return X, np.sin(X[:, 0]) + X[:, 1] / 3, X_test
    classes = np.arange(n_rows) % n_classes
    X[np.arange(n_rows), classes] += 1
    return X, LABELS[classes], X_test


def as_kernels(X, X_test):
    return (X @ X.T / 5 + 1) ** 2, (X_test @ X.T / 5 + 1) ** 2


def libsvm_rows(X, precomputed=False):
    rows = [dict(enumerate(row.tolist(), start=1)) for row in X]
    return [{0: n, **row} for n, row in enumerate(rows, start=1)] if precomputed else rows


def libsvm_train(X, y, flags):
    precomputed = "-t 4" in flags
    data = real_libsvm().svm_problem(y.tolist(), libsvm_rows(X, precomputed), isKernel=precomputed)
    return real_libsvm().svm_train(data, f"{flags} -q")


def libsvm_predict(model, X, probabilities=False):
    """The predictions, or the probabilities in the model's order of labels.

    This calls the C library: svmutil.svm_predict overruns a buffer on multiclass nu-SVC models.
    """
    precomputed = model.param.kernel_type == 4
    results = np.zeros((len(X), model.nr_class) if probabilities else len(X))
    for position, row in enumerate(libsvm_rows(X, precomputed)):
        nodes, _ = real_libsvm("svm").gen_svm_nodearray(row, isKernel=precomputed)
        if probabilities:
            real_libsvm("svm").libsvm.svm_predict_probability(
                model, nodes, as_ctypes(results[position])
            )
        else:
            results[position] = real_libsvm("svm").libsvm.svm_predict(model, nodes)
    return results
