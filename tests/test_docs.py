import inspect
import re

import pytest

import svmcore
from tests.support import ROOT, python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CODE = {page: re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S) for page in PAGES}


@pytest.mark.parametrize("page", [page for page in PAGES if CODE[page]], ids=lambda page: page.name)
def test_the_code_runs(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(CODE[page]))
    process = python("page.py", cwd=tmp_path, MPLBACKEND="agg")
    assert process.returncode == 0, process.stderr
    assert "ConvergenceWarning" not in process.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("module", [svmcore, svmcore.io, svmcore.plot], ids=lambda m: m.__name__)
def test_every_public_name_has_a_docstring_and_an_entry_in_the_reference(module):
    reference = (ROOT / "docs" / "api.md").read_text()
    for name in module.__all__:
        assert inspect.getdoc(getattr(module, name)), name
        assert f"`{name}" in reference
