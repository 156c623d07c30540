"""Puts a model's classes in another order: files have them as first seen, estimators sorted."""

from dataclasses import replace

import numpy as np

from svmcore._runtime.types import Floats, Integers, Mask
from svmcore._training.model import KernelModel
from svmcore._training.parts import class_pairs, pair_numbers


def reordered(model: KernelModel, order: Integers) -> KernelModel:
    """The same model, with its class `order[c]` as class c."""
    classes = np.arange(model.n_classes)
    if (order == classes).all():
        return model
    spans = model.class_slices()
    blocks = []
    for new, old in enumerate(order):
        opponents = classes[classes != new]
        old_opponents = order[opponents]
        signs = np.where((opponents < new) == (old_opponents < old), 1.0, -1.0)
        old_lines = old_opponents - (old_opponents > old)
        blocks.append(signs[:, np.newaxis] * model.coefficients[old_lines, spans[old]])
    vectors = np.concatenate([np.arange(spans[old].start, spans[old].stop) for old in order])
    old_pairs, swapped = _old_pairs(order)
    return replace(
        model,
        support=model.support[vectors],
        vectors=None if model.vectors is None else model.vectors[vectors],
        class_sizes=model.class_sizes[order],
        coefficients=np.hstack(blocks),
        intercepts=np.where(swapped, -1.0, 1.0) * model.intercepts[old_pairs],
    )


def reordered_sigmoids(sigmoids: Floats, order: Integers) -> Floats:
    """Each pair's A and B. Swapping a pair negates its value and its log odds, so only B turns."""
    old_pairs, swapped = _old_pairs(order)
    sigmoids = sigmoids[old_pairs]
    sigmoids[swapped, 1] *= -1
    return sigmoids


def _old_pairs(order: Integers) -> tuple[Integers, Mask]:
    """Each new pair's old number, and whether its two classes changed places."""
    first, second = (order[side] for side in class_pairs(len(order)))
    return pair_numbers(len(order))[first, second - (second > first)], first > second
