"""`svmcore train -v` and `svmcore grid`."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread
from sklearn import svm
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from svmcore._cli.grid_results import Point, best_point, coarse_to_fine
from svmcore.io import write_data
from tests.cli.test_train_predict import assert_same_lines, write_problem

SMALL_GRID = "-log2c -1,3,2 -log2g 0,-4,-2 -png null"


def rates_in(path):
    found = re.findall(r"log2c=(\S+) log2g=(\S+) rate=(\S+)\n", Path(path).read_text())
    return {(float(c), float(g)): float(rate) for c, g, rate in found}


@pytest.mark.parametrize("kernel", [2, 4])
@pytest.mark.parametrize("svm_type", range(5))
def test_leave_one_out_matches_svm_train(svmcore, libsvm_tool, svm_type, kernel):
    """With a fold for each row, the folds are the same however they are shuffled."""
    X, y, _ = write_problem(svm_type, kernel, n_rows=36, n_classes=2)
    if svm_type == 2:
        write_data("train", X, np.ones(len(y)), zero_based=kernel == 4)
    flags = f"-s {svm_type} -t {kernel} -c 3 -n 0.41 -e 1e-7 -q -v 99 train"
    ours = svmcore(f"train {flags}")
    assert_same_lines(ours.out, libsvm_tool(f"svm-train {flags}"), rtol=1e-3)
    assert "leave-one-out" in ours.err
    assert not Path("train.model").exists()


def test_cross_validation_of_several_weighted_classes(svmcore):
    X, y, _ = write_problem(n_rows=40)
    y[0] = 99  # A class of one row can never be predicted for that row.
    write_data("train", X, y)
    order = np.unique(y, return_index=True)[1].argsort().argsort()  # Ties go to the first seen.
    numbers = order[np.unique(y, return_inverse=True)[1]]
    model = svm.SVC(C=5, gamma=0.2, tol=1e-7)
    weights = {"sample_weight": np.where(y == 7, 0.1, 1)}
    right = cross_val_predict(model, X, numbers, cv=LeaveOneOut(), params=weights) == numbers
    printed = svmcore("train -c 5 -w7 0.1 -e 1e-7 -v 40 train").out
    assert printed == f"Cross Validation Accuracy = {100 * right.mean():g}%\n"


def test_cross_validation_of_one_class_or_one_row(svmcore, refusal):
    Path("same").write_text("4 1:1\n4 2:1\n")
    assert svmcore("train -v 2 same").out == "Cross Validation Accuracy = 100%\n"
    Path("lone").write_text("4 1:1\n")
    assert "at least 2 rows" in refusal("train -s 3 -v 2 lone")


def test_grid_gives_the_rates_of_train(svmcore):
    write_problem()
    *lines, last = svmcore(f"grid {SMALL_GRID} -v 3 -e 1e-6 -w7 2 train").out.splitlines()
    rates = rates_in("train.out")
    assert len(lines) == len(rates) == 9
    for (log2c, log2g), rate in rates.items():
        printed = svmcore(f"train -c {2**log2c} -g {2**log2g} -v 3 -e 1e-6 -w7 2 train").out
        assert printed == f"Cross Validation Accuracy = {rate:g}%\n"
    C, gamma, rate = map(float, last.split())
    assert rates[np.log2(C), np.log2(gamma)] == rate == max(rates.values())


def test_grid_agrees_with_grid_py(svmcore, libsvm_tool):
    write_problem(n_rows=24, n_classes=2)
    flags = "-log2c -1,7,2 -log2g 0,-6,-2 -v 24 -e 1e-7 -gnuplot null"
    ours = svmcore(f"grid {flags} -out ours train").out
    paths = shutil.which("svm-grid"), shutil.which("svm-train")
    if not paths[0]:
        pytest.skip("needs grid.py as svm-grid")
    command = [sys.executable, paths[0], "-svmtrain", paths[1], *flags.split(), "train"]
    theirs = subprocess.check_output(command, text=True)
    assert ours.splitlines()[-1] == theirs.splitlines()[-1]
    assert rates_in("ours") == rates_in("train.out")
    assert list(rates_in("train.out")) == coarse_to_fine([-1, 1, 3, 5, 7], [0, -2, -4, -6])
    assert not Path("train.png").exists()


def test_ties_go_to_the_first_gamma_visited_and_then_the_smallest_cost():
    order = coarse_to_fine([0, 1, 2], [0, -1, -2])
    assert best_point(dict.fromkeys(order, 90.0), order) == Point(0, -1)


def test_the_default_grid_and_its_picture(svmcore):
    write_problem(n_rows=20, n_classes=2)
    assert len(svmcore("grid -q train").out.splitlines()) == 1
    assert set(rates_in("train.out")) == {
        (c, g) for c in range(-5, 16, 2) for g in range(-15, 4, 2)
    }
    assert imread("train.png").std() > 0


def test_one_axis(svmcore):
    write_problem()
    lines = svmcore("grid -t 0 -log2g null -log2c -1,0,0.5 -out null train").out.splitlines()
    assert [line.split()[1] for line in lines[:-1]] == ["-1.0", "-0.5", "0.0"]
    assert len(lines[-1].split()) == 2 and not Path("train.out").exists()


@pytest.mark.parametrize("resume", ["-resume", "-resume train.out"])
def test_resuming(svmcore, resume):
    write_problem()
    Path("train.out").write_text("log2c=1 log2g=-2 rate=99.5\r\n\r\n")
    lines = svmcore(f"grid {SMALL_GRID} {resume} train").out.splitlines()
    assert lines[0] == "[resumed] 1.0 -2.0 99.5 (best c=2.0, g=0.25, rate=99.5)"
    assert lines[-1] == "2.0 0.25 99.5" and len(lines) == 10
    assert len(rates_in("train.out")) == 9


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("-c 1", "use -log2c and -log2g"),
        ("-s 3", "SVRCV"),
        ("-log2c null -log2g null", "cannot both be null"),
        ("-log2c 1,5", "BEGIN,END,STEP"),
        ("-log2c 1,5,0", "BEGIN,END,STEP"),
        ("-log2c 5,1,1", "BEGIN,END,STEP"),
        ("-log2c 0,9999,1", "BEGIN,END,STEP"),
        ("-log2c 0,1,1e-12", "from 1 to 100000 values"),
        ("-log2c 0,1,1e-3 -log2g 0,1,1e-3", "limit of 100000 points"),
        ("-resume absent", "No such file"),
        ("-resume test", "test, line 1: expected 'log2c=... log2g=... rate=...'"),
        ("-out train", "would be overwritten"),
        ("-png train", "would be overwritten"),
    ],
)
def test_errors(refusal, flags, cause):
    write_problem(n_rows=20)
    assert cause in refusal(f"grid -q {flags} train")
