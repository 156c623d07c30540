"""`svmcore scale`, against svm-scale."""

from pathlib import Path

import numpy as np
import pytest

from svmcore.io import MAX_INDEX, write_data


@pytest.fixture(autouse=True)
def data_files(in_empty_folder):
    generator = np.random.default_rng(0)
    for name, width in (("train", 9), ("test", 11), ("narrow", 4)):
        X = generator.normal(size=(300, width)) * 10.0 ** generator.integers(-3, 5, width)
        X[generator.random(X.shape) < 0.4] = 0
        X[:, 0], X[:, 1], X[:, 2], X[:, 3] = 5, 0, abs(X[:, 2]) + 1, abs(X[:, 3])
        write_data(name, X, generator.normal(size=300))
    write_data("counts", generator.poisson(0.3, (50, 20)), np.arange(50) % 2)


# Debian's svm-scale rounds its limits to float32, so these are exact in both precisions.
@pytest.mark.parametrize("flags", ["", "-l 0", "-l -2.5 -u 6.25e-2", "-y -1 3"])
@pytest.mark.parametrize("name", ["train", "counts"])
def test_output_and_range_file_match_svm_scale(svmcore, libsvm_tool, flags, name):
    ours = svmcore(f"scale {flags} -s ours {name}").out
    assert ours == libsvm_tool(f"svm-scale {flags} -s theirs {name}")
    assert Path("ours").read_text() == Path("theirs").read_text()
    for other in ("test", "narrow"):
        assert svmcore(f"scale -r theirs {other}").out == libsvm_tool(f"svm-scale -r ours {other}")


def test_a_worked_example(svmcore):
    Path("few").write_text(f"1 0:2 2:5 {MAX_INDEX}:4\n2 0:4 2:5\n3 0:8 2:5 {MAX_INDEX}:1\n")
    printed = svmcore("scale --lower 0 --upper 3 few")
    assert printed == (f"1 {MAX_INDEX}:3 \n2 0:1 \n3 0:3 {MAX_INDEX}:0.75 \n", "")


def test_warnings(svmcore):
    assert "use -l 0" in svmcore("scale counts").err
    svmcore("scale -s ranges train")
    assert "2 features of test, from index 10 on" in svmcore("scale -r ranges test").err


@pytest.mark.parametrize(
    ("flags", "ranges", "cause"),
    [
        ("-l 1", "", "below its upper limit"),
        ("-y 2 2", "", "below its upper limit"),
        ("-s a -r b", "", "cannot be used together"),
        ("-s train", "", "would be overwritten"),
        ("-r ranges", "", "ranges: expected the line 'x'"),
        ("-r ranges", "1 1:2\n", "line 1: expected the line 'x'"),
        ("-r ranges", "y\n0 1\n", "ends before its line 'min max'"),
        ("-r ranges", "x\n0 1\n1 0\n", "line 3: expected 'index min max'"),
        ("-r ranges", "x\n0 1\n1 0 0,5\n", "decimal comma"),
        ("-r ranges", "x\n0 1\n1 3 2\n", "runs backwards"),
        ("-r ranges", "x\n0 1\n1 0 2\n1 0 3\n", "line 4: the index must be new"),
        ("-l -1e308 -u 1e308", "", "too large for float64"),
    ],
)
def test_errors(refusal, flags, ranges, cause):
    Path("ranges").write_text(ranges)
    assert cause in refusal(f"scale {flags} train")
