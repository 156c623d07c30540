"""A pytest plugin that puts our estimators in the place of scikit-learn's, for its own tests."""

import pytest
import sklearn.svm

import bench  # noqa: F401  (It lets an installed svmcore win over the sources.)
import svmcore

PRIVATE = "reads or writes private attributes"
EXCLUDED = {
    "test_tweak_params": PRIVATE,
    "test_svc_raises_error_internal_representation": PRIVATE,
    "test_probability_raises_futurewarning": "on purpose, `probability` is not deprecated",
    "test_svc_nusvc_probA_probB_deprecated": "on purpose, `probA_` and `probB_` are not deprecated",
    "test_bad_input": "on purpose, a model fitted on dense input also predicts on sparse input",
    "test_svr_errors": "on purpose, a callable kernel's wrong shape is an error already at fit",
    "test_custom_kernel_not_array_input": "on purpose, a callable kernel gets rectangular blocks",
    "test_linear_svm_convergence_warnings": "expects a message that names LIBLINEAR",
}

for name in sklearn.svm.__all__:
    setattr(sklearn.svm, name, getattr(svmcore, name))


def pytest_collection_modifyitems(items):
    for item in items:
        if reason := EXCLUDED.get(item.name) or EXCLUDED.get(item.originalname):
            item.add_marker(pytest.mark.skip(reason=reason))
