import shutil
import subprocess

import pytest

from svmcore._cli.main import main


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def svmcore(capsys):
    """Runs a command line that must succeed, and returns what it printed."""

    def run(line):
        status, printed = main(line.split()), capsys.readouterr()
        assert status == 0, printed.err
        return printed

    return run


@pytest.fixture
def refusal(capsys):
    """Runs a command line that must fail, and returns its one line of error."""

    def run(line):
        status, printed = main(line.split()), capsys.readouterr()
        [message] = printed.err.splitlines()
        assert status == 1 and not printed.out and ": error: " in message
        return message

    return run


@pytest.fixture
def libsvm_tool():
    """Runs one of LIBSVM's own commands, and returns its standard output."""
    if not shutil.which("svm-train"):
        pytest.skip("needs LIBSVM's commands (Debian: libsvm-tools)")
    return lambda line: subprocess.check_output(line.split(), text=True, stderr=subprocess.DEVNULL)
