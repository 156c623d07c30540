"""import-linter reads only Python. This holds the Cython sources to the same layers."""

import re
import tomllib

import pytest

from tests.support import ROOT

SOURCES = sorted((ROOT / "svmcore").rglob("*.p[xy][dx]"))
CONTRACT = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"][
    "contracts"
][0]


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.name)
def test_cython_imports_point_down_and_modules_have_stubs(source):
    layer = source.relative_to(ROOT).parts[1]
    allowed = CONTRACT["layers"][CONTRACT["layers"].index(layer) :]
    imported = re.findall(
        r"^\s*(?:from|c?import) svmcore(?:\.| import )(\w+)", source.read_text(), re.M
    )
    assert set(imported) <= set(allowed)
    assert source.suffix == ".pxd" or source.with_suffix(".pyi").exists()
