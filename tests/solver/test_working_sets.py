"""How working sets are chosen shows in the number of kernel values that a fit computes."""

import numpy as np
import pytest

from tests.support import assert_optimal, build, clouds


def triangles(X, y, name="SVC", **parameters):
    """The values computed, in units of one triangle of the kernel matrix."""
    model = build(name, **parameters).fit(X, y)
    assert_optimal(model, X, y)
    return model.n_kernel_evaluations_ / (len(X) ** 2 / 2)


@pytest.mark.parametrize("n_rows", [400, 2000])
def test_dear_values_are_computed_about_once_when_all_rows_are_support_vectors(n_rows):
    assert triangles(*clouds(n_rows, 400, apart=0.5)) < 1.5


@pytest.mark.parametrize(("name", "most"), [("SVR", 1.5), ("NuSVR", 2.2)])
def test_the_two_variables_of_a_row_share_its_values(name, most):
    assert triangles(*clouds(2000, 400, apart=0.5), name, cache_size=40) < most


def test_a_cache_that_nearly_holds_them_all_is_filled_at_once():
    assert triangles(*clouds(2000, 400, apart=0.5), cache_size=14) < 2


def test_most_are_never_computed_when_few_are():
    X, y = clouds(3000, 400)
    assert triangles(X + y[:, np.newaxis], y) < 0.75


def test_no_neighbourhoods_are_taken_where_all_rows_are_as_far_apart():
    assert triangles(*clouds(3000, 60, apart=1), C=100) < 4
