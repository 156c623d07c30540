"""Platt scaling: fits P(lower class) = 1 / (1 + exp(A f + B)) to decision values f."""

from libc.math cimport exp, log

from svmcore._runtime.memory cimport Buffer, data_of
from svmcore._runtime.team cimport Team

import numpy as np

cdef enum:
    MAX_EVALUATIONS = 200


cdef struct Pairs:
    const Py_ssize_t* starts
    const double* values
    const double* signs
    const double* weights
    double* fitted  # A and B for each pair


cdef struct Derivatives:  # of the log loss
    double a, b, aa, ab, bb


cdef Derivatives differentiate(
    const Pairs* pairs, Py_ssize_t pair, const double* targets, double a, double b
) noexcept nogil:
    cdef Derivatives d = Derivatives(0, 0, 1e-12, 0, 1e-12)
    cdef double f, p, slope, curvature
    cdef Py_ssize_t i
    for i in range(pairs.starts[pair], pairs.starts[pair + 1]):
        f = pairs.values[i]
        p = 1 / (1 + exp(a * f + b))
        slope = pairs.weights[i] * (targets[pairs.signs[i] > 0] - p)
        curvature = pairs.weights[i] * p * (1 - p)
        d.a += f * slope
        d.b += slope
        d.aa += f * f * curvature
        d.ab += f * curvature
        d.bb += curvature
    return d


cdef int fit_pair(void* context, Py_ssize_t pair, Buffer scratch) except -1 nogil:
    cdef const Pairs* pairs = <const Pairs*> context
    cdef double[2] totals, targets
    cdef Py_ssize_t i
    totals[0] = totals[1] = 0
    for i in range(pairs.starts[pair], pairs.starts[pair + 1]):
        totals[pairs.signs[i] > 0] += pairs.weights[i]
    # Platt's softened targets keep A finite on separable data.
    targets[0], targets[1] = 1 / (totals[0] + 2), (totals[1] + 1) / (totals[1] + 2)

    cdef double prior = log((totals[0] + 1) / (totals[1] + 1))
    cdef double a = 0, b = prior, step_a = 0, step_b = 0, descent = 0, determinant
    cdef Derivatives d
    for _ in range(MAX_EVALUATIONS):  # Newton's method, halving any step that overshoots.
        d = differentiate(pairs, pair, targets, a + step_a, b + step_b)
        if not d.a * step_a + d.b * step_b <= descent / 4:
            step_a, step_b, descent = step_a / 2, step_b / 2, descent / 2
            continue
        a, b = a + step_a, b + step_b
        determinant = d.aa * d.bb - d.ab * d.ab
        step_a = (d.ab * d.b - d.bb * d.a) / determinant
        step_b = (d.ab * d.a - d.aa * d.b) / determinant
        descent = -(d.a * step_a + d.b * step_b)
        if not descent > 1e-7:
            break
    if a > 0:  # Probabilities that ran against the decision values could only be noise.
        a, b = 0, prior
    pairs.fitted[2 * pair], pairs.fitted[2 * pair + 1] = a, b
    return 0


def fit_sigmoids(starts, values, signs, weights, Team team not None):
    """A and B, a line for each pair. Pair i has the entries from starts[i] up to starts[i + 1]."""
    cdef Py_ssize_t n_pairs = len(starts) - 1, count = starts[n_pairs]
    fitted = np.empty((n_pairs, 2))
    cdef Pairs pairs = Pairs(
        <Py_ssize_t*> data_of(starts, n_pairs + 1, sizeof(Py_ssize_t)),
        <double*> data_of(values, count, 8),
        <double*> data_of(signs, count, 8),
        <double*> data_of(weights, count, 8),
        <double*> data_of(fitted, 2 * n_pairs, 8),
    )
    with nogil:
        team.run(fit_pair, &pairs, n_pairs, 300.0 * count)
    return fitted
