"""l1_min_c."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.preprocessing import LabelBinarizer
from sklearn.utils.validation import check_array, check_consistent_length

from svmcore._estimators.parameters import BOOLEAN, POSITIVE, check_values, one_of
from svmcore._estimators.validation import FLOAT_TYPES, canonical_csr

_SLOPES_AT_ZERO = {"squared_hinge": 2.0, "log": 0.5}
_RULES = {"loss": one_of(*_SLOPES_AT_ZERO), "fit_intercept": BOOLEAN, "intercept_scaling": POSITIVE}


def l1_min_c(
    X: Any,
    y: ArrayLike,
    *,
    loss: str = "squared_hinge",
    fit_intercept: bool = True,
    intercept_scaling: float = 1.0,
) -> float:
    """The C up to which an L1-penalised classifier, without weights, is all zeros.

    Parameters
    ----------
    X : {array-like, sparse matrix} of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
        Class labels.
    loss : {"squared_hinge", "log"}, default="squared_hinge"
        That of `LinearSVC`, or that of logistic regression.
    fit_intercept : bool, default=True
        As in the classifier.
    intercept_scaling : float, default=1.0
        As in the classifier.

    Returns
    -------
    float
    """
    check_values("l1_min_c", locals(), _RULES)
    X = check_array(canonical_csr(X) if sp.issparse(X) else X, "csr", dtype=FLOAT_TYPES)
    check_consistent_length(X, y)
    signs = LabelBinarizer(neg_label=-1).fit_transform(y).astype(np.float64)
    # Zero is optimal while C times the loss's gradient there stays within the penalty's slope of 1.
    steepest = np.abs(X.T @ signs).max()
    if fit_intercept:
        steepest = max(steepest, intercept_scaling * np.abs(signs.sum(axis=0)).max())
    if steepest == 0:
        raise ValueError("Ill-posed l1_min_c calculation: the weights are zero for every C.")
    return float(1 / (_SLOPES_AT_ZERO[loss] * steepest))
