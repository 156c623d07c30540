"""A pytest plugin that puts our estimators in the place of scikit-learn's, for its own tests."""

import pytest
import sklearn.svm

import bench  # noqa: F401  (It lets an installed svmcore win over the sources.)
import svmcore

EXCLUDED = {}

for name in sklearn.svm.__all__:
    setattr(sklearn.svm, name, getattr(svmcore, name))


def pytest_collection_modifyitems(items):
    for item in items:
        if reason := EXCLUDED.get(item.name) or EXCLUDED.get(item.originalname):
            item.add_marker(pytest.mark.skip(reason=reason))
