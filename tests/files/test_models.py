"""save_libsvm_model and load_libsvm_model, against LIBSVM itself."""

import pickle

import numpy as np
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal

from svmcore import SVC, SVR, LinearSVC, NuSVC, NuSVR, OneClassSVM
from svmcore.io import load_libsvm_model, save_libsvm_model
from tests.files.cases import (
    KERNELS,
    as_kernels,
    libsvm_predict,
    libsvm_train,
    problem,
    real_libsvm,
)

ESTIMATORS = [SVC, NuSVC, OneClassSVM, SVR, NuSVR]
every_type = pytest.mark.parametrize("svm_type", range(5))
every_kernel = pytest.mark.parametrize("kernel", KERNELS)

# Every pair's value is minus its rho, so 5 beats 9, 9 beats 2 and 2 beats 5.
TIED = (
    "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 3\ntotal_sv 3\nrho -1 1 -1\n"
    "label 5 9 2\nnr_sv 1 1 1\nSV\n0 0 1:1\n0 0 2:1\n0 0 1:0.25 2:-1\n"
)


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "fit.model")


def load_text(path, text, **options):
    with open(path, "w", newline="", encoding="utf-8") as file:
        file.write(text)
    return load_libsvm_model(path, **options)


def data_for(svm_type, kernel, **options):
    X, y, X_test = problem(svm_type, **options)
    if kernel == "precomputed":
        X, X_test = as_kernels(X, X_test)
    return X, y, X_test


@every_type
@every_kernel
def test_libsvm_reads_our_files(path, svm_type, kernel):
    X, y, X_test = data_for(svm_type, kernel)
    ours = ESTIMATORS[svm_type](kernel=kernel, gamma=0.1, coef0=0.3, degree=2).fit(X, y)
    save_libsvm_model(ours, path)
    predictions = libsvm_predict(real_libsvm().svm_load_model(path), X_test)
    assert_allclose(predictions, ours.predict(X_test), atol=1e-9)


@every_type
@every_kernel
def test_we_read_libsvm_files(path, svm_type, kernel):
    X, y, X_test = data_for(svm_type, kernel)
    flags = f"-s {svm_type} -t {KERNELS.index(kernel)} -g 0.1 -r 0.3 -d 2 -b 1"
    real_libsvm().svm_save_model(path, libsvm_train(X, y, flags))
    ours = load_libsvm_model(path)
    assert type(ours) is ESTIMATORS[svm_type]
    predictions = libsvm_predict(real_libsvm().svm_load_model(path), X_test)
    assert_allclose(ours.predict(X_test), predictions, atol=1e-9)


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("writer", ["svmcore", "libsvm"])
def test_probabilities_in_both_directions(path, writer, n_classes):
    X, y, X_test = problem(0, n_classes, 150)
    if writer == "libsvm":
        real_libsvm().svm_save_model(path, libsvm_train(X, y, "-b 1"))
        ours = load_libsvm_model(path)
    else:
        ours = SVC(probability=True, random_state=0).fit(X, y)
        save_libsvm_model(ours, path)
    theirs = real_libsvm().svm_load_model(path)
    expected = libsvm_predict(theirs, X_test, probabilities=True)[
        :, np.argsort(theirs.get_labels())
    ]
    # LIBSVM couples the pairs by an iteration that it stops at about this error.
    assert_allclose(ours.predict_proba(X_test), expected, atol=5e-3)


def test_a_loaded_model_has_the_usual_attributes(path):
    X, y, X_test = problem(0, 5)
    real_libsvm().svm_save_model(path, libsvm_train(X, y, "-t 0 -e 1e-6"))
    loaded, fitted = load_libsvm_model(path), SVC(kernel="linear", tol=1e-6).fit(X, y)
    for name in ("classes_", "n_support_", "dual_coef_", "intercept_", "coef_"):
        assert_allclose(getattr(loaded, name), getattr(fitted, name), atol=2e-3, err_msg=name)
    for model in (loaded, fitted):
        model.set_params(decision_function_shape="ovo")
    assert_allclose(loaded.decision_function(X_test), fitted.decision_function(X_test), atol=5e-3)


@pytest.mark.parametrize("seed", range(20))
def test_round_trip_is_exact(path, seed):
    generator = np.random.default_rng(seed)
    svm_type, kernel = seed % 5, generator.choice(KERNELS[:4]).item()
    X, y, X_test = problem(svm_type, generator.integers(2, 6), seed=seed)
    model = ESTIMATORS[svm_type](kernel=kernel, coef0=generator.random())
    model.fit(sp.csr_array(X) if seed % 2 else X, y)
    path, zero_based = path + ".gz" * (seed % 3 == 0), seed % 4 == 0
    save_libsvm_model(model, path, zero_based)
    loaded = load_libsvm_model(path, zero_based)
    for name in ("support_vectors_", "dual_coef_", "intercept_", "n_support_"):
        ours, theirs = (sp.coo_array(getattr(each, name)).toarray() for each in (loaded, model))
        assert_array_equal(ours, theirs, err_msg=name)
    assert_allclose(loaded.predict(X_test), model.predict(X_test), atol=1e-10)


@pytest.mark.parametrize("labels", ["5 9 2", "9 2 5", "2 5 9"])
def test_tied_votes_go_to_the_first_label_in_the_file(path, labels):
    model, first = load_text(path, TIED.replace("5 9 2", labels)), int(labels[0])
    assert model.classes_.tolist() == [2, 5, 9]
    assert model.predict([[0, 0]]) == first
    assert pickle.loads(pickle.dumps(model)).predict([[0, 0]]) == first
    save_libsvm_model(model, path)
    assert libsvm_predict(real_libsvm().svm_load_model(path), np.zeros((1, 2))) == first


def test_fitting_a_loaded_model_forgets_the_file(path):
    X, y, X_test = problem(0)
    model = load_text(path, TIED).fit(X, y)
    assert_array_equal(model.predict(X_test), SVC(gamma=0.5).fit(X, y).predict(X_test))
    with pytest.raises(ValueError, match="features"):
        model.predict(X_test[:, :3])


@pytest.mark.parametrize("container", [np.asarray, sp.csr_array])
def test_a_loaded_model_takes_any_width(path, container):
    X, y, X_test = problem(3)
    save_libsvm_model(SVR().fit(X[:, :4], y), path)
    ours, theirs = load_libsvm_model(path), real_libsvm().svm_load_model(path)
    for width in (5, 2, 4, 5):
        rows = X_test[:, :width]
        assert_allclose(ours.predict(container(rows)), libsvm_predict(theirs, rows), atol=1e-10)


def test_a_precomputed_kernel_must_reach_the_support(path):
    K, y, K_test = data_for(0, "precomputed")
    save_libsvm_model(SVC(kernel="precomputed").fit(K, y), path)
    with pytest.raises(ValueError, match="has 10 columns, but the model needs"):
        load_libsvm_model(path).predict(K_test[:, :10])


def test_models_without_support_vectors_or_with_a_weightless_class(path):
    X, y, X_test = problem(0)
    for model in (SVR(epsilon=100).fit(X, y), SVC().fit(X, y, sample_weight=y != 0)):
        save_libsvm_model(model, path)
        expected = model.predict(X_test)
        assert_allclose(load_libsvm_model(path).predict(X_test), expected)
        assert_allclose(libsvm_predict(real_libsvm().svm_load_model(path), X_test), expected)


@pytest.mark.parametrize(
    ("model", "relabel", "cause"),
    [
        (SVC(), lambda y: y.astype(str), "string label '-3'"),
        (SVC(), lambda y: y * 2**40, "32-bit integers"),
        (SVC(kernel=lambda a, b: a @ b.T), lambda y: y, "callable kernel"),
        (SVC(break_ties=True), lambda y: y, "break_ties=True"),
        (LinearSVC(), lambda y: y, "not a .*LinearSVC"),
    ],
)
def test_what_the_format_cannot_hold_is_refused(path, model, relabel, cause):
    X, y, _ = problem(0)
    load_text(path, TIED)
    with pytest.raises((ValueError, TypeError), match=cause):
        save_libsvm_model(model.fit(X, relabel(y)), path)
    assert load_libsvm_model(path).classes_.tolist() == [2, 5, 9]


def test_an_unfitted_model_is_refused(path):
    with pytest.raises(ValueError, match="not fitted"):
        save_libsvm_model(SVC(), path)


def test_a_model_from_windows_loads(path):
    model = load_text(path, "\ufeff" + TIED.replace("\n", " \r\n\r\n").replace("rho ", "rho\t"))
    assert model.support_vectors_.tolist() == [[0.25, -1], [1, 0], [0, 1]]


def test_every_truncation_is_an_error(path):
    for length in range(len(TIED)):
        with pytest.raises(ValueError, match=r"fit\.model"):
            load_text(path, TIED[:length])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("c_svc", "d_svc", "line 1: svm_type is 'd_svc'"),
        ("gamma 0.5\n", "", "no gamma line"),
        ("gamma 0.5", "gamma -1", "line 3: gamma must not be negative"),
        ("gamma 0.5", "gamma 0,5", "line 3: .*decimal comma"),
        ("gamma 0.5", "gamma 1\ngamma 2", "line 4: gamma is given twice"),
        ("gamma", "colour", "line 3: 'colour' is not a key"),
        ("nr_class 3", "nr_class 1000000000", "line 4: nr_class must be whole and from 1 to 4096"),
        ("total_sv 3", "total_sv 2000000000", "but 3 follow: the model is truncated"),
        ("total_sv 3", "total_sv 2", "but 3 follow: the model is inconsistent"),
        ("rho -1 1 -1", "rho -1 1", "line 6: rho has 2 values, where the model needs 3"),
        ("rho -1 1 -1", "rho -1 nan 1", "line 6: 'nan' is not finite"),
        ("label 5 9 2", "label 5 9 5", "lists a class twice"),
        ("label 5 9 2", "label 5 9 2.5", "label must be whole"),
        ("nr_sv 1 1 1", "nr_sv 1 1 2", "adds up to 4, but total_sv is 3"),
        ("nr_sv", "probA 1 1 1\nnr_sv", "no probB line"),
        ("0 0 2:1", "0 2:1", "line 11: expected 2 coefficients before the features, found 1"),
        ("0 0 2:1", "0 0 0 2:1", "line 11: the value '0' has no index"),
        ("0 0 2:1", "0 0 0:1", "line 11: index 0 is unexpected"),
        ("rbf", "precomputed", "line 10: .*must start with 0:n"),
    ],
)
def test_inconsistent_files_are_explained(path, old, new, cause):
    with pytest.raises(ValueError, match=cause):
        load_text(path, TIED.replace(old, new))
