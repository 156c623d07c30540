"""The parts of the docstrings that several estimators share."""

from textwrap import indent
from typing import TypeVar

_Class = TypeVar("_Class", bound=type)

SECTIONS = {
    "kernel_parameters": """\
kernel : {"linear", "poly", "rbf", "sigmoid", "precomputed"} or callable, default="rbf"
    A callable takes two collections of samples and returns their kernel matrix. It is called
    on rectangular blocks.
degree : int, default=3
    Of the polynomial kernel.
coef0 : float, default=0.0
    The constant term in "poly" and "sigmoid".""",
    "gamma": """\
gamma : {"scale", "auto"} or float, default="scale"
    The factor in "rbf", "poly" and "sigmoid". "scale" is 1 / (n_features * X.var()), with the
    sample weights counted, and "auto" is 1 / n_features.""",
    "solver_parameters": """\
tol : float, default=1e-3
    The KKT gap at which the fit stops.
shrinking : bool, default=True
    Whether to set aside rows that rest at a bound. It changes only the speed.
cache_size : float, default=200
    Megabytes for kernel values, shared by all threads and allocated as they are used.
max_iter : int, default=-1
    The most solver steps for each class pair, or -1 for no limit.
max_time : float, default=None
    Seconds after which the fit stops, with a warning and the model that it has reached.
n_jobs : int, default=None
    Threads to use; None is all usable cores. The model does not depend on it.
verbose : bool, default=False
    Whether to show a progress bar.""",
    "warm_start": """\
warm_start : bool, default=False
    Whether `fit` starts from the earlier model. It changes only the speed.""",
    "classifier_parameters": """\
probability : bool, default=False
    Whether to calibrate for `predict_proba`, by five-fold cross-validation.
class_weight : dict or "balanced", default=None
    A factor on the sample weights of each class. "balanced" evens out their totals.
decision_function_shape : {"ovr", "ovo"}, default="ovr"
    Whether `decision_function` has a column for each class or for each pair of classes.
break_ties : bool, default=False
    Whether tied votes go to the highest "ovr" score rather than to the first class.
random_state : int or RandomState, default=None
    Shuffles the calibration folds. Nothing else is random.""",
    "search_parameters": """\
Cs : int or array-like, default=6
    The values of C, or how many to take, a factor of 3 apart. Six run from 1/9 to 27.
gammas : int or array-like, default=5
    The values of gamma, or how many to take, a factor of 3 apart around what "scale" gives on
    all the rows. Unused by kernels that have no gamma.
cv : int, splitter or iterable of splits, default=None
    As in `GridSearchCV`: five folds by default, stratified for classes.
scoring : str or callable, default=None
    As in `GridSearchCV`; by default the estimator's own `score`.
refit : bool, default=True
    Whether to fit the best point on all the rows, as prediction needs.
transformer : transformer, default=None
    Such as a scaler. It is fitted anew on each fold's training rows.
error_score : float or "raise", default=nan
    The score of a fit that fails.""",
    "search_attributes": """\
cv_results_ : dict of arrays
    As in `GridSearchCV`.
best_params_, best_score_, best_index_
    The point with the highest mean score; the first among equals.
best_estimator_ : estimator
    Refitted at that point. With a transformer, a `Pipeline` of the two.
n_iter_ : ndarray or int
    The solver steps of the refit.
n_splits_, scorer_, refit_time_, n_features_in_, feature_names_in_
    As in `GridSearchCV`.""",
    "attributes": """\
support_ : ndarray of shape (n_SV,)
    The training rows that are support vectors, grouped by class.
support_vectors_ : ndarray or sparse matrix of shape (n_SV, n_features)
    Those rows; empty for a precomputed or callable kernel.
n_support_ : ndarray of shape (n_classes,)
    Their number in each class, or in all.
dual_coef_ : ndarray or sparse matrix of shape (n_classes - 1, n_SV)
    Their signed coefficients, in scikit-learn's layout; one line without classes.
intercept_ : ndarray of shape (n_pairs,)
    One for each pair of classes, or a single one.
coef_ : ndarray or sparse matrix of shape (n_pairs, n_features)
    The weights of the features. Linear kernel only.
kkt_gap_ : ndarray of shape (n_pairs,)
    The largest violation of the optimality conditions, checked in float64.
dual_objective_ : ndarray of shape (n_pairs,)
    The value of the dual, which is maximised.
fit_status_ : int
    0 if the fit converged, else 1.
n_iter_ : ndarray of shape (n_pairs,), or int without classes
    Solver steps.
n_kernel_evaluations_ : int
    Kernel values computed.
cache_hit_rate_ : float
    The share of the kernel values needed that the cache already held.
n_features_in_, feature_names_in_, shape_fit_
    What X was like.""",
    "classifier_attributes": """\
classes_ : ndarray of shape (n_classes,)
    The sorted labels.
class_weight_ : ndarray of shape (n_classes,)
    The factor that each class got.
margin_ : ndarray of shape (n_pairs,)
    The width of the margin, 2 / |w|, in the kernel's feature space.
probA_, probB_ : ndarray of shape (n_pairs,)
    The sigmoid of each pair; empty without `probability`.""",
    "linear_parameters": """\
C : float, default=1.0
    The weight of the loss against the penalty.
fit_intercept : bool, default=True
    Whether to fit an intercept. It is the weight of a constant feature, so it is penalised.
intercept_scaling : float, default=1.0
    The value of that feature. A larger one penalises the intercept less.
dual : "auto" or bool, default="auto"
    Checked as in scikit-learn, but the shape of X chooses the solver. The optimum is the same.
tol : float, default=1e-4
    The fit stops once the objective is proved to be within this share of the best.
max_iter : int, default=1000
    The most outer iterations for each class, or -1 for no limit.
max_time : float, default=None
    Seconds after which each class stops as soon as it can, with a warning.
n_jobs : int, default=None
    Threads to use; None is all usable cores. The model does not depend on it.
random_state : int or RandomState, default=None
    Shuffles the rows in coordinate descent, which wide data and Crammer-Singer use.
verbose : int, default=0
    Whether to show a progress bar.""",
    "linear_attributes": """\
intercept_ : ndarray with a value for each row of `coef_`
    The float 0.0 without `fit_intercept`.
duality_gap_ : float
    A bound on the objective's relative distance from the best, for the worst class.
n_iter_ : int
    Outer iterations, for the class that took most.
n_features_in_, feature_names_in_
    What X was like.""",
}


def documented(estimator: _Class) -> _Class:
    """Put in the section that each line such as `{attributes}` names."""
    lines = (estimator.__doc__ or "").split("\n")
    for i, line in enumerate(lines):
        if section := SECTIONS.get(line.strip()[1:-1]):
            lines[i] = indent(section, line[: line.index("{")])
    estimator.__doc__ = "\n".join(lines)
    return estimator
