import os

import joblib
import pytest

import svmcore
from svmcore._runtime import backend
from svmcore._runtime.config import thread_count
from tests.support import ROOT, output_of, python

SHOW = "import svmcore; svmcore.show_config()"


def test_show_config_names_the_back_end_and_the_threads(capsys):
    svmcore.show_config()
    printed = capsys.readouterr().out
    assert f"vector back end: {backend.CHOSEN}" in printed
    assert f"threads: {thread_count(None)}" in printed


@pytest.mark.parametrize("name", [name for name in backend.SUPPORTED if name != backend.CHOSEN])
def test_kernels_and_solver_pass_on_the_other_back_ends(name):
    assert f"vector back end: {name}" in output_of(SHOW, SVMCORE_SIMD=name)
    tests = [ROOT / "tests" / part for part in ("kernels", "solver", "test_stored_models.py")]
    process = python("-m", "pytest", "-p", "no:cacheprovider", *tests, SVMCORE_SIMD=name)
    assert process.returncode == 0, process.stdout


@pytest.mark.parametrize(
    "name", sorted({"avx2", "avx512", "avx512vnni", "mmx"} - set(backend.SUPPORTED))
)
def test_an_unusable_back_end_is_refused(name):
    cause = "there is no such back end" if name == "mmx" else "this CPU lacks it"
    assert f"SVMCORE_SIMD={name}, but {cause}" in python("-c", SHOW, SVMCORE_SIMD=name).stderr


@pytest.mark.parametrize(
    ("n_jobs", "limit", "expected"),
    [
        (None, "", 8),
        (-1, "", 8),
        (-2, "", 7),
        (-99, "", 1),
        (None, "3", 3),
        (None, "3,2", 3),
        (5, "3", 5),
    ],
)
def test_thread_count(monkeypatch, n_jobs, limit, expected):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", limit)
    assert thread_count(n_jobs) == expected


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_threads_respect_affinity():
    pin = "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))]); "
    assert output_of(pin + SHOW).endswith("threads: 1")


def test_importing_does_not_load_scikit_learn():
    assert output_of("import svmcore, sys; print('sklearn' in sys.modules)") == "False"
