import warnings

import pytest
from sklearn.exceptions import ConvergenceWarning


@pytest.fixture(autouse=True)
def fits_must_converge():
    with warnings.catch_warnings():
        warnings.simplefilter("error", ConvergenceWarning)
        yield
