import matplotlib
import pytest
from matplotlib import pyplot


@pytest.fixture(autouse=True)
def off_screen(monkeypatch):
    matplotlib.use("agg")
    monkeypatch.setattr(pyplot, "show", lambda: None)
    yield
    pyplot.close("all")
