"""The scikit-learn estimators."""

from svmcore._estimators.classifiers import SVC, NuSVC
from svmcore._estimators.one_class import OneClassSVM
from svmcore._estimators.regressors import SVR, NuSVR

__all__ = ["SVC", "SVR", "NuSVC", "NuSVR", "OneClassSVM"]
