import os
from pathlib import Path

import pytest
import sklearn

from tests.support import python


@pytest.mark.skipif(
    not sklearn.__version__.startswith("1.9."), reason="the exclusions are those of version 1.9"
)
def test_scikit_learns_own_tests_pass_with_our_estimators(tmp_path):
    """Run from the installed package. `tests/sklearn_patch.py` lists the exclusions."""
    home = Path(sklearn.__file__).parent
    files = [home / "svm" / "tests" / name for name in ("test_svm.py", "test_sparse.py")]
    options = ["-c", os.devnull, "-p", "tests.sklearn_patch", "-p", "no:cacheprovider"]
    process = python(
        "-m", "pytest", *options, "--rootdir", home, "--confcutdir", home, *files, cwd=tmp_path
    )
    assert process.returncode == 0, process.stdout
