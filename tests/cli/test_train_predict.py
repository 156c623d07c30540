"""`svmcore train` and `predict`, against svm-train, svm-predict and the estimators."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import svmcore as package
from svmcore import SVC
from svmcore._cli.main import COMMANDS, main
from svmcore.io import MAX_INDEX, load_libsvm_model, write_data
from tests.files.cases import as_kernels, problem

NUMBER = r"-?\d+\.?\d*(?:e[-+]\d+)?"


def write_problem(svm_type=0, kernel=2, zero_based=False, **options):
    X, y, X_test = problem(svm_type, **options)
    if kernel == 4:  # The training rows are a subset of the kernel's, in another order.
        K, K_test = as_kernels(X, X_test)
        rows = np.arange(len(X))[:4:-1]
        X, y = np.column_stack([rows + 1, K[rows]]), y[rows]
        X_test, zero_based = np.column_stack([np.ones(len(K_test)), K_test]), True
    write_data("train", X, y, zero_based)
    write_data("test", X_test, np.resize(y, len(X_test)), zero_based)
    return X, y, X_test


def assert_same_lines(ours, theirs, **tolerance):
    assert re.sub(NUMBER, "#", ours) == re.sub(NUMBER, "#", theirs)
    assert_allclose(
        *(np.array(re.findall(NUMBER, text), float) for text in (ours, theirs)), **tolerance
    )


def fit_lines(text):
    """svm-train's progress marks and step counts are not results."""
    return "\n".join(line for line in text.splitlines() if "=" in line and "#iter" not in line)


@pytest.mark.parametrize("kernel", range(5))
@pytest.mark.parametrize("svm_type", range(5))
def test_each_type_and_kernel_against_libsvm(svmcore, libsvm_tool, svm_type, kernel):
    write_problem(svm_type, kernel)
    flags = f"-s {svm_type} -t {kernel} -c 2 -n 0.71 -p 0.2 -e 1e-7 -d 2 -r 0.1 -g 0.02"
    fits = svmcore(f"train {flags} train ours").out, libsvm_tool(f"svm-train {flags} train theirs")
    objectives = [np.array(re.findall(f"obj = ({NUMBER})", fit), float) for fit in fits]
    assert_allclose(*objectives, rtol=1e-3, atol=1e-5)
    for model in ("ours", "theirs"):
        printed = svmcore(f"predict test {model} our.out").out
        assert printed == libsvm_tool(f"svm-predict test {model} their.out")
        assert_allclose(np.loadtxt("our.out"), np.loadtxt("their.out"), atol=1e-9)


@pytest.mark.parametrize("flags", ["-s 0", "-s 1", "-s 2", "-s 3", "-s 4"])
def test_training_prints_svm_trains_lines(svmcore, libsvm_tool, flags):
    write_problem(int(flags[-1]))
    ours = svmcore(f"train {flags} -n 0.43 -e 1e-8 train").out
    theirs = libsvm_tool(f"svm-train {flags} -n 0.43 -e 1e-8 train")
    assert_same_lines(fit_lines(ours), fit_lines(theirs), atol=1e-3)


def test_probabilities_are_laid_out_as_svm_predicts(svmcore, libsvm_tool):
    write_problem()
    svmcore("train -b 1 train")
    svmcore("predict -b 1 test train.model ours")
    libsvm_tool("svm-predict -b 1 test train.model theirs")
    ours, theirs = Path("ours").read_text(), Path("theirs").read_text()
    assert ours.startswith("labels 7 -3 12 0\n") and theirs.startswith("labels 7 -3 12 0\n")
    ours, theirs = np.loadtxt("ours", skiprows=1), np.loadtxt("theirs", skiprows=1)
    assert_allclose(ours[:, 1:], theirs[:, 1:], atol=5e-3)
    assert_array_equal(ours[:, 0], np.array([7, -3, 12, 0])[ours[:, 1:].argmax(axis=1)])
    line = "predict test train.model out"
    assert svmcore(line).out == libsvm_tool(f"svm-{line}")


@pytest.mark.parametrize(
    "flags",
    [
        "-c 3 -g 0.4 -w-3 2 -w7 0.5 -w-3 2 -e 1e-6 -h 0 -m 10 -q",
        "--cost 3 --gamma 0.4 --weight -3 4 --weight 7 0.5 --tolerance 1e-6 --kernel rbf --quiet",
    ],
)
def test_flags_mean_what_the_estimators_parameters_do(svmcore, flags):
    X, y, X_test = write_problem()
    assert svmcore(f"train {flags} train") == ("", "")
    expected = SVC(C=3, gamma=0.4, class_weight={-3: 4, 7: 0.5}, tol=1e-6).fit(X, y)
    loaded = load_libsvm_model("train.model")
    assert_allclose(loaded.decision_function(X_test), expected.decision_function(X_test), atol=1e-4)
    assert svmcore("predict -q test train.model out") == ("", "")
    assert_array_equal(np.loadtxt("out"), loaded.predict(X_test))


def test_defaults_of_the_model_file(svmcore):
    Path("data").mkdir()
    Path("data/two").write_text("-1 1:1\n+1 4:1\n")
    assert "label 3 specified in weight is not found" in svmcore("train -w3 2 data/two").err
    assert {"gamma 0.25", "label 1 -1"} < set(Path("two.model").read_text().splitlines())


def test_index_zero_and_test_files_of_other_widths(svmcore, libsvm_tool):
    _, _, X_test = write_problem(3, zero_based=True)
    svmcore("train -s 3 train")
    for X in (X_test[:, :2], np.hstack([X_test, X_test[:, :2]])):
        write_data("test", X, X[:, 0], zero_based=True)
        line = "predict test train.model out"
        assert svmcore(line).out == libsvm_tool(f"svm-{line}")


@pytest.mark.parametrize("kernel", [0, 2])
def test_the_largest_index_costs_nothing(svmcore, kernel):
    Path("wide").write_text(f"1 1:1 {MAX_INDEX}:1\n2 2:1\n3 3:1 7:2\n")
    svmcore(f"train -t {kernel} -g 1 -c 10 wide")
    assert svmcore("predict wide wide.model out").out == "Accuracy = 100% (3/3) (classification)\n"


def test_one_class_in_the_training_file(svmcore, libsvm_tool):
    Path("same").write_text("4 1:1\n4 2:1\n")
    assert "only one class" in svmcore("train -b 1 same ours").err
    libsvm_tool("svm-train -b 1 same theirs")
    assert Path("ours").read_text().split() == Path("theirs").read_text().split()
    svmcore("predict same theirs out")
    assert Path("out").read_text() == "4\n4\n"
    svmcore("predict -b 1 same theirs out")
    assert Path("out").read_text() == "labels 4\n4 1\n4 1\n"
    with pytest.raises(ValueError, match="single class"):
        load_libsvm_model("ours")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "required: command"),
        ("fit train", "invalid choice"),
        ("train", "required: data"),
        ("train -z 1 train", "unrecognized arguments: -z"),
        ("train -s 5 train", "expected 0 or c_svc"),
        ("train -c x train", "expected a number, got 'x'"),
        ("train -c -1e-3 train", "C (-c) must be above 0"),
        ("train -g -1 train", "gamma (-g)"),
        ("train -t 1 -d -1 train", "degree (-d)"),
        ("train -s 3 -p -1 train", "epsilon (-p)"),
        ("train -s 2 -n 0 train", "nu (-n)"),
        ("train -s 1 -n 1 uneven", "largest feasible nu"),
        ("train -e 0 train", "above 0"),
        ("train -v 1 train", "at least 2"),
        ("train -w7 -1 train", "at least 0"),
        ("train -w1 0 uneven", "fewer than two classes"),
        ("train -b 1 -s 3 train", "not regression (epsilon_svr)"),
        ("train -b 1 -s 2 train", "not one-class"),
        ("train -t 4 train", "train, line 1: with a precomputed kernel"),
        ("train absent", "absent: No such file"),
        ("train train absent/model", "absent/model: No such file"),
        ("train train train", "would be overwritten"),
        ("train targets kept", "targets, line 2: the class label 0.5 is not a 32-bit integer"),
        ("train table.csv kept", "table.csv, line 1: '1,2,3' looks like CSV"),
        ("train -t 0 -c inf uneven kept", "not separable"),
        ("predict -b 1 test train.model kept", "has no probabilities"),
        ("predict train.model test kept", "test, line 1: '7' is not a key of a LIBSVM model"),
        ("predict test train.model train.model", "would be overwritten"),
    ],
)
def test_errors_are_one_line_and_destroy_nothing(svmcore, refusal, line, cause):
    write_problem(n_rows=8)
    svmcore("train train")
    Path("targets").write_text("1 1:1\n0.5 1:2\n")
    Path("uneven").write_text("1 1:1\n2 1:2\n1 1:3\n")
    Path("table.csv").write_text("1,2,3\n")
    Path("kept").write_text("earlier work")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cause in refusal(line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_short_precomputed_test_rows_are_refused(svmcore, refusal):
    write_problem(kernel=4)
    svmcore("train -t 4 train")
    Path("test").write_text("1 0:1 1:0.5 2:0.5\n")
    assert "kernel values end at index 2" in refusal("predict test train.model out")


@pytest.mark.parametrize("command", COMMANDS)
def test_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: svmcore {command} [options] data")


def test_a_terminal_gets_a_progress_bar(svmcore, monkeypatch):
    write_problem()
    assert svmcore("train train").err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "6/6" in svmcore("train train").err
    assert svmcore("train -q train").err == ""


def test_a_real_process_imports_neither_scikit_learn_nor_scipy(tmp_path):
    write_problem()
    files = [str(tmp_path / name) for name in ("train", "model", "out")]
    for arguments in (["train", *files[:2]], ["predict", *files]):
        command = [sys.executable, "-X", "importtime", "-m", "svmcore", *arguments]
        root = Path(package.__file__).parents[1]
        imports = subprocess.run(
            command, cwd=root, capture_output=True, text=True, check=True
        ).stderr
        assert "numpy" in imports and "sklearn" not in imports and "scipy" not in imports
