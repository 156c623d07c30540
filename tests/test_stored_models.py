"""Every release must open the models in `stored_models`. Add to them; never replace one."""

import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import svmcore
from tests.support import scores

STORED = sorted(Path(__file__).with_name("stored_models").glob("*.pickle"))

# What they were all fitted on.
X = np.random.default_rng(0).normal(size=(30, 2))
TARGETS = X.sum(axis=1)


def test_each_estimator_has_a_stored_model():
    estimators = {name for name in svmcore.__all__ if hasattr(getattr(svmcore, name), "fit")}
    assert {path.stem.partition("-")[0] for path in STORED} == estimators


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_stored_model_opens_whole(path):
    model = pickle.loads(path.read_bytes())
    y = TARGETS
    if hasattr(model, "classes_"):
        y = np.digitize(TARGETS, [0, 1][: len(model.classes_) - 1])
    fresh = clone(model).fit(X, y)
    assert vars(model).keys() == vars(fresh).keys()
    assert_allclose(scores(model, X), scores(fresh, X), atol=1e-3)
    if hasattr(model, "predict_proba"):
        assert_allclose(model.predict_proba(X), fresh.predict_proba(X), atol=0.05)


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_pickle_names_only_public_classes(path):
    model = pickle.loads(path.read_bytes())
    scores(model, X)
    opcodes = pickletools.genops(pickle.dumps(model))
    assert {text for _, text, _ in opcodes if str(text).startswith("svmcore")} == {"svmcore"}


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_a_newer_format_is_refused(path):
    model = pickle.loads(path.read_bytes())
    with pytest.raises(ValueError, match=r"format version 99.*Upgrade svmcore"):
        clone(model).__setstate__({**model.__getstate__(), "format_version": 99})
