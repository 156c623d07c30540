"""Sample and class weights. A weight of m means m copies of the row."""

import math
import warnings
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_array

from svmcore._runtime.types import Floats, Integers


def checked_weights(sample_weight: ArrayLike | None, n_samples: int) -> Floats:
    """One finite weight of at least 0 for each row, not all 0, in an array of our own."""
    if sample_weight is None:
        return np.ones(n_samples)
    if np.isscalar(sample_weight) or getattr(sample_weight, "shape", None) == ():
        sample_weight = np.full(n_samples, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight"
    )
    if weights.shape != (n_samples,):
        raise ValueError(f"sample_weight has shape {weights.shape}, expected ({n_samples},).")
    if not (weights > 0).any():
        raise ValueError("Invalid input - all samples have zero or negative weights.")
    if (weights < 0).any():
        warnings.warn("Negative sample weights count as zero.", UserWarning, stacklevel=6)
    return np.maximum(weights, 0.0)


def class_weights(
    class_weight: dict[Any, float] | str | None,
    classes: NDArray[Any],
    labels: Integers,
    weights: Floats,
    fault: str = "Invalid input",
) -> Floats:
    """The factor for each class. At least two classes are left with weight."""
    totals = np.bincount(labels, weights, len(classes))
    factors = np.ones(len(classes))
    if isinstance(class_weight, dict):
        factors = _factors_by_label(class_weight, classes.tolist())
    elif class_weight == "balanced":
        np.divide(totals.sum() / np.count_nonzero(totals), totals, out=factors, where=totals > 0)
    if np.count_nonzero(totals * factors) < 2:
        raise ValueError(f"{fault} - all samples with positive weights belong to the same class.")
    return factors


def _factors_by_label(class_weight: dict[Any, float], classes: list[Any]) -> Floats:
    # A fold may lack a class, so a stray key is an error only when it looks like a misspelling.
    missing = [label for label in classes if label not in class_weight]
    if missing and len(classes) - len(missing) != len(class_weight):
        raise ValueError(f"The classes, {missing}, are not in class_weight.")
    for label, factor in class_weight.items():
        if not (isinstance(factor, Real) and 0 <= float(factor) < math.inf):
            raise ValueError(
                f"class_weight[{label!r}] must be a finite number of at least 0, got {factor!r}."
            )
    return np.array([class_weight.get(label, 1.0) for label in classes], dtype=np.float64)
