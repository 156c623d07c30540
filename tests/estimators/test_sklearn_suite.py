from pathlib import Path

import sklearn

from tests.support import python


def test_scikit_learns_own_tests_pass_with_our_estimators(tmp_path):
    """Run from the installed package. `tests/sklearn_patch.py` lists the exclusions."""
    home = Path(sklearn.__file__).parent
    files = [home / "svm" / "tests" / name for name in ("test_svm.py", "test_sparse.py")]
    plugins = ["-p", "tests.sklearn_patch", "-p", "no:cacheprovider"]
    process = python(
        "-m", "pytest", *plugins, "--rootdir", home, "--confcutdir", home, *files, cwd=tmp_path
    )
    assert process.returncode == 0, process.stdout
