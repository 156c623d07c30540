import pytest
from sklearn.base import clone
from sklearn.utils import estimator_checks

from svmcore import SVC, SVR, NuSVC, NuSVR, OneClassSVM

# The weight checks compare to 1e-7, which needs a solution far tighter than the default.
TIGHT_TOL = 1e-11


def expected_failures(estimator):
    if isinstance(estimator, NuSVC):
        reason = "nu is infeasible for that fit"
        return {"check_class_weight_classifiers": reason}
    return {}


@estimator_checks.parametrize_with_checks(
    [
        SVC(),
        NuSVC(),
        SVR(),
        NuSVR(),
        OneClassSVM(),
        SVC(kernel="precomputed"),
        SVR(kernel="precomputed"),
    ],
    expected_failed_checks=expected_failures,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_check(estimator, check):
    if "sample_weight_equivalence" in repr(check):
        estimator = clone(estimator).set_params(tol=TIGHT_TOL)
        if isinstance(estimator, NuSVC):
            estimator.nu = 0.3  # The default is infeasible under the check's weights.
    check(estimator)
