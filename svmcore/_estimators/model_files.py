"""A kernel estimator as the contents of a LIBSVM model file, and back."""

from numbers import Real
from typing import Any

import numpy as np

from svmcore._estimators.classifiers import SVC, KernelClassifier, NuSVC
from svmcore._estimators.kernel_base import KernelEstimator
from svmcore._estimators.one_class import OneClassSVM
from svmcore._estimators.regressors import SVR, NuSVR
from svmcore._kernels.formula import Formula
from svmcore._runtime.types import Integers
from svmcore._training.kernels import Callback
from svmcore._training.libsvm.models import KERNEL_KEYS, SVM_TYPES, ModelFile, fits_label
from svmcore._training.libsvm.prediction import width_of

ESTIMATORS = dict(zip(SVM_TYPES, (SVC, NuSVC, OneClassSVM, SVR, NuSVR), strict=True))


def contents_of(estimator: object) -> ModelFile:
    svm_type = next((name for name, kind in ESTIMATORS.items() if isinstance(estimator, kind)), "")
    if not (svm_type and isinstance(estimator, KernelEstimator)):
        raise TypeError(
            "A LIBSVM model file holds an SVC, NuSVC, OneClassSVM, SVR or NuSVR from svmcore, not "
            f"a {type(estimator).__module__}.{type(estimator).__name__}."
        )
    model = estimator._predictor().model
    if isinstance(model.kernel, Callback):
        raise ValueError(
            "A LIBSVM model file cannot hold a callable kernel. Fit with kernel='precomputed', or "
            "use pickle."
        )
    if not isinstance(estimator, KernelClassifier):
        return ModelFile(svm_type, model)
    if estimator.break_ties and model.n_classes > 2:
        raise ValueError(
            "A LIBSVM model file cannot hold break_ties=True: its tied votes go to the first label."
        )
    sigmoids = np.column_stack([estimator.probA_, estimator.probB_])
    labels = _integer_labels(estimator.classes_.tolist())
    contents = ModelFile(svm_type, model, labels, sigmoids if len(sigmoids) else None)
    order = estimator._file_order
    return contents if order is None else contents.reordered(order)


def _integer_labels(classes: list[Any]) -> Integers:
    for label in classes:
        if not (isinstance(label, Real) and fits_label(np.array(label, np.float64))):
            kind = "string label" if isinstance(label, str | bytes) else "label"
            raise ValueError(
                f"A LIBSVM model file cannot hold the {kind} {label!r}: its labels are 32-bit "
                "integers. Encode the labels, or use pickle."
            )
    return np.array(classes, np.intp)


def estimator_of(contents: ModelFile) -> KernelEstimator:
    """A fitted estimator. What a file does not record, such as C, keeps its default."""
    estimator = ESTIMATORS[contents.svm_type]()
    order = np.zeros(1, np.intp)
    if contents.labels is not None:
        by_label = contents.labels.argsort()
        contents, order = contents.reordered(by_label), by_label.argsort()
        calibrated = contents.sigmoids is not None
        slopes, offsets = np.zeros((2, 0)) if contents.sigmoids is None else contents.sigmoids.T
        vars(estimator).update(
            classes_=contents.labels, probability=calibrated, probA_=slopes, probB_=offsets
        )

    kernel = contents.model.kernel
    if isinstance(kernel, Formula):
        estimator._kernel, estimator.kernel = tuple(kernel), kernel.kind
        estimator.set_params(**{key: getattr(kernel, key) for key in KERNEL_KEYS[kernel.kind]})
    else:
        estimator._kernel = estimator.kernel = "precomputed"
    estimator._set_model(contents.model)
    estimator.n_features_in_, estimator._file_order = width_of(contents.model), order
    return estimator
