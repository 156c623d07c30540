"""Whether a precomputed matrix can be a kernel at all."""

import numpy as np

from svmcore._runtime.types import Features

SYMMETRY_SAMPLE = 64  # rows, each compared whole with its column
SYMMETRY_TOLERANCE = 1e-3  # of the largest entry: far above float32 rounding


def check_kernel_matrix(K: Features) -> None:
    """Raise ValueError unless K is square and, as far as a sample shows, symmetric."""
    if K.shape[0] != K.shape[1]:
        raise ValueError(
            "Precomputed matrix must be a square matrix. Input is a {}x{} matrix.".format(*K.shape)
        )
    step = -(-len(K) // SYMMETRY_SAMPLE)
    thinning = -(-len(K) // SYMMETRY_SAMPLE**2)
    rows, columns = K[::step, ::thinning], K[::thinning, ::step].T
    difference = abs(rows - columns)
    if difference.max() > SYMMETRY_TOLERANCE * abs(rows).max():
        i, j = np.multiply(np.unravel_index(difference.argmax(), rows.shape), (step, thinning))
        raise ValueError(
            f"The precomputed kernel matrix is not symmetric: K[{i}, {j}] is {K[i, j]:g} but "
            f"K[{j}, {i}] is {K[j, i]:g}."
        )
