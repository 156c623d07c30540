"""Each example runs without a warning, and shows what it says it does."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib import pyplot

EXAMPLES = Path(__file__).parents[2] / "examples"

# Each takes the script's variables.
CHECKS = {
    "quickstart": lambda v: (v["ours"] == v["theirs"]).mean() > 0.999,
    "margins": lambda v: np.isclose(v["width"], v["model"].margin_[0]),
    "gaussian_kernel": lambda v: len(v["model"].support_) > len(v["X"]) / 2,
    "custom_kernels": lambda v: v["model"].score(v["texts"][120:], v["kinds"][120:]) > 0.9,
    "regression": lambda v: all(m.score(v["X"], v["y"]) > 0.8 for m in v["models"].values()),
    "novelty": lambda v: (v["model"].predict(v["X_new"]) == 1).mean() > 0.9,
    "search": lambda v: v["search"].score(v["X_test"], v["y_test"]) > 0.88,
    "gallery": lambda v: all(ax.collections for ax in v["axes"]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", sorted(path.stem for path in EXAMPLES.glob("*.py")))
def test_example(name, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name])
    variables = runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert CHECKS[name](variables)
    assert len(pyplot.get_fignums()) == ("plt" in variables)
