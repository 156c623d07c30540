"""The scikit-learn estimators."""

from svmcore._estimators.classifiers import SVC, NuSVC
from svmcore._estimators.linear_bounds import l1_min_c
from svmcore._estimators.linear_classifier import LinearSVC
from svmcore._estimators.linear_regressor import LinearSVR
from svmcore._estimators.one_class import OneClassSVM
from svmcore._estimators.regressors import SVR, NuSVR
from svmcore._estimators.search import SVCCV, SVRCV
from svmcore._estimators.search_results import GridEdgeWarning

__all__ = [
    "SVC",
    "SVCCV",
    "SVR",
    "SVRCV",
    "GridEdgeWarning",
    "LinearSVC",
    "LinearSVR",
    "NuSVC",
    "NuSVR",
    "OneClassSVM",
    "l1_min_c",
]

# A pickle names its class by this, so stored models outlive any rearranging of the private modules.
for _name in __all__:
    globals()[_name].__module__ = "svmcore"
