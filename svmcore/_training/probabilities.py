"""Class probabilities from the decision values of all pairs."""

import numpy as np

from svmcore._runtime.types import Floats
from svmcore._training.parts import class_pairs

LEAST_PROBABILITY = 1e-7  # for a pair, as in LIBSVM
CERTAIN = 1000.0  # the offset of the flat sigmoid by which a weightless class loses


def class_probabilities(values: Floats, slopes: Floats, offsets: Floats, n_classes: int) -> Floats:
    """Each pair's sigmoid, coupled by the second method of Wu, Lin and Weng (JMLR 5, 2004)."""
    lower_wins = (1 - np.tanh((slopes * values + offsets) / 2)) / 2
    np.clip(lower_wins, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY, out=lower_wins)
    if n_classes == 2:
        return np.hstack([lower_wins, 1 - lower_wins])

    # Minimise the sum over pairs of (r_ji p_i - r_ij p_j)^2 with sum(p) = 1. That is p'Qp, and
    # adding 1 to each entry of Q changes nothing on the constraint but makes it invertible.
    lower, higher = class_pairs(n_classes)
    beats = np.zeros((len(values), n_classes, n_classes))
    beats[:, lower, higher], beats[:, higher, lower] = lower_wins, 1 - lower_wins
    system = 1 - beats * beats.transpose(0, 2, 1)
    np.einsum("rii->ri", system)[:] += np.einsum("rji,rji->ri", beats, beats)
    solved = np.linalg.solve(system, np.ones((n_classes, 1)))[:, :, 0].clip(min=1e-300)
    solved[:, lower[offsets == CERTAIN]] = solved[:, higher[offsets == -CERTAIN]] = 1e-300
    return solved / solved.sum(axis=1, keepdims=True)
