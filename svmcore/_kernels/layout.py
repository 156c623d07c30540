"""Chooses, from a sample of the rows, how the vector code will hold them.

Rows are centred on a median, which an outlier cannot drag away and which leaves a mostly-zero
column alone. Mostly-zero rows are held compact, however they were stored. Their common columns are
multiplied a vector at a time, and the rare ones through an inverted index.
"""

from typing import NamedTuple

import numpy as np

from svmcore._runtime.types import Features, Floats, Integers
from svmcore._tuning import kernel as tuning


class Layout(NamedTuple):
    centre: Floats  # of each common column
    common_columns: Integers | None  # None if all are common
    compact: bool
    work_per_value: float  # in dense multiply-adds


def choose_layout(X: Features, *, centred: bool) -> Layout:
    """The layout for X. Pass `centred` only if moving the origin leaves the model unchanged."""
    n_features = X.shape[1]
    columns, sample, n_outside = _sample(X)
    filled = np.count_nonzero(sample, axis=0) / len(sample)
    centre = _median(sample) * (filled > 0.5) if centred else np.zeros(len(columns))
    if n_features <= tuning.COMPACT_ROW_OVERHEAD:
        return Layout(centre, None, False, n_features)

    differing = np.count_nonzero(sample != centre, axis=0) / len(sample)
    common = (filled >= tuning.COMMON_SHARE) | (n_features <= tuning.ALL_COMMON_FEATURES)
    beyond_cache = min(np.count_nonzero(common) / tuning.COMPACT_COLUMNS, 1.0)
    entry_cost = tuning.COMPACT_ENTRY_COST * (1 + beyond_cache)
    work = entry_cost * differing.sum() + tuning.COMPACT_ROW_OVERHEAD
    if work + entry_cost * n_outside >= n_features:
        whole_centre = np.zeros(n_features)
        whole_centre[columns] = centre
        return Layout(whole_centre, None, False, n_features)
    if n_features <= tuning.ALL_COMMON_FEATURES:
        return Layout(centre, None, True, work)
    return Layout(centre[common], columns[common], True, work + n_outside / 2)


def _sample(X: Features) -> tuple[Integers, Floats, float]:
    """Evenly spaced rows, dense in the columns that matter, and the entries a row has outside."""
    rows = X[:: -(-X.shape[0] // tuning.LAYOUT_SAMPLE_ROWS)]
    n_rows, n_features = rows.shape
    if isinstance(rows, np.ndarray):
        return np.arange(n_features), rows, 0.0
    if n_features <= tuning.ALL_COMMON_FEATURES:
        return np.arange(n_features), rows.toarray(), 0.0
    seen, which, counts = np.unique(rows.indices, return_inverse=True, return_counts=True)
    frequent = counts >= max(2, tuning.COMMON_SHARE * n_rows)
    inside = frequent[which]
    sample = np.zeros((n_rows, np.count_nonzero(frequent)))
    row_of_entry = np.repeat(np.arange(n_rows), np.diff(rows.indptr))
    sample[row_of_entry[inside], (np.cumsum(frequent) - 1)[which[inside]]] = rows.data[inside]
    return seen[frequent], sample, np.count_nonzero(~inside) / n_rows


def _median(sample: Floats) -> Floats:
    few = sample[:: -(-len(sample) // tuning.CENTRE_SAMPLE_ROWS)]
    return np.sort(few, axis=0)[len(few) // 2].astype(np.float64)
