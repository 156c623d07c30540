"""read_data and write_data."""

import bz2
import gzip
import lzma
import os
import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_array_equal
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from svmcore._training.libsvm import rows
from svmcore._training.libsvm.streams import writing
from svmcore.io import MAX_INDEX, read_data, write_data

CLEAN = "+1 1:0.5 3:-2\n-1 2:1e3\n2\n"
X_CLEAN, Y_CLEAN = [[0.5, 0, -2], [0, 1000, 0], [0, 0, 0]], [1, -1, 2]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rows.txt"


def read(path, text, **options):
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    X, y = read_data(path, **options)
    return X.toarray().tolist(), y.tolist()


UNTIDY = {
    "clean": CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", " # note\r"),
    "BOM": "\ufeff" + CLEAN,
    "tabs": CLEAN.replace(" ", "\t"),
    "padding": " " + CLEAN.replace(" ", "   ").replace("\n", " \t\n "),
    "blank lines": "\n" + CLEAN.replace("\n", "\n \n"),
    "comments": "# made at 12:30, café\n" + CLEAN.replace("\n", "# 9:9\n"),
    "Latin-1 comment": b"# caf\xe9\n" + CLEAN.encode(),
    "qid": "+1 qid:3 1:0.5 3:-2\n-1 qid:3 2:1e3\n2 qid:14\n",
    "unsorted": CLEAN.replace("1:0.5 3:-2", "3:-2 1:0.5"),
    "no final newline": CLEAN.rstrip(),
    "blank after colon": CLEAN.replace(":", ": "),
}


@pytest.mark.parametrize("kind", UNTIDY)
def test_untidy_files_read_like_clean_ones(path, kind):
    assert read(path, UNTIDY[kind]) == (X_CLEAN, Y_CLEAN)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1,0.5,0.7", "looks like CSV"),
        ("1, 0.5, 0.7", "looks like CSV"),
        ("label;height;width", "looks like CSV"),
        ("1 1:0,5", "decimal comma"),
        ("1,5 1:2", "decimal comma"),
        ("1 0.5 0.7", "the value '0.5' has no index"),
        ("1 1:2 3", "the value '3' has no index"),
        ("1 2:1 2:3", "index 2 is repeated"),
        ("1 2:1 5:1 2:3", "index 2 is repeated"),
        ("1 0:1 1:2", "index 0 is unexpected.*zero_based=True"),
        ("1 1:nan", "'nan' is not finite"),
        ("1 1:-Infinity", "not finite"),
        ("NaN 1:1", "label 'NaN' is not finite"),
        ("1 1:1e999", "too large"),
        (f"1 {MAX_INDEX + 1}:1", f"above the limit of {MAX_INDEX}"),
        (f"1 {2**64 + 1}:1", f"above the limit of {MAX_INDEX}"),
        ("1 -1:1", "not a whole number"),
        ("1 1.5:1", "not a whole number"),
        ("1 1:", "has no value"),
        ("1 1: 2:3", "has no value"),
        ("1 1 :2", "blank between the index"),
        ("1 1:2x", "'2x' is not a number"),
        ("1 1:1e", "not a number"),
        ("1 1:.", "not a number"),
        ("1 1:1.2.3", "not a number"),
        ("1 1:0x10", "not a number"),
        ("1:2 3:4", "label is missing"),
        ("cat 1:2", "label 'cat' is not a number"),
        ("1 qid:x 1:2", "whole number"),
        ("1 1:2\0", "not UTF-8 text"),
    ],
)
def test_errors_give_the_file_the_line_and_the_cause(path, line, cause):
    with pytest.raises(ValueError, match=rf"rows\.txt, line 4: .*{cause}"):
        read(path, f"# top\n1 1:1\n\n{line}\n1 1:1\n")


@pytest.mark.parametrize("content", [CLEAN.encode("utf-16"), gzip.compress(b"1 1:1\n", mtime=0)])
def test_other_bytes_are_not_taken_for_text(path, content):
    with pytest.raises(ValueError, match="line 1: this is not UTF-8 text"):
        read(path, content)


@pytest.mark.parametrize("text", ["", "\n", "# only a comment"])
def test_a_file_without_rows_is_refused(path, text):
    with pytest.raises(ValueError, match="no rows"):
        read(path, text)


def test_zero_based(path):
    assert read(path, "1 0:3 2:4\n", zero_based=True) == ([[3, 0, 4]], [1])
    write_data(path, [[3, 0, 4]], [1], zero_based=True)
    assert path.read_text() == "1 0:3 2:4\n"
    with pytest.raises(ValueError, match="zero_based must be True or False"):
        read_data(path, zero_based="auto")


def test_fewer_or_more_features_than_asked_for(path):
    assert read(path, CLEAN, n_features=4)[0] == [[*row, 0] for row in X_CLEAN]
    with pytest.warns(UserWarning, match="line 1: left out 1 values"):
        assert read(path, CLEAN, n_features=2)[0] == [row[:2] for row in X_CLEAN]
    with pytest.raises(ValueError, match="n_features must be from 1"):
        read_data(path, n_features=0)


def test_the_largest_index_is_read(path):
    path.write_text(f"1 {MAX_INDEX}:2\n")
    X, _ = read_data(path, zero_based=True)
    assert X.shape == (1, MAX_INDEX + 1) and X.indices.tolist() == [MAX_INDEX]


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_many_blocks_agree_with_scikit_learn(path, monkeypatch, n_jobs):
    monkeypatch.setattr(rows, "BLOCK_CHARACTERS", 500)
    X = sp.random(600, 40, density=0.2, format="csr", random_state=0)
    dump_svmlight_file(X, np.arange(600) / 7, str(path), zero_based=False, comment="four lines")
    (ours, y), (theirs, their_y) = read_data(path, n_jobs=n_jobs), load_svmlight_file(path)
    assert_array_equal(ours.toarray(), theirs.toarray())
    assert_array_equal(y, their_y)

    lines = path.read_text().splitlines()
    lines[500:500] = ["1 2:2 2:2", "bad"]
    with pytest.raises(ValueError, match=r"line 50[12]: "):
        read(path, "\n".join(lines), n_jobs=n_jobs)


@pytest.mark.parametrize(("suffix", "library"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_compressed_files(tmp_path, suffix, library):
    path = tmp_path / f"rows{suffix}"
    write_data(path, X_CLEAN, Y_CLEAN)
    packed = path.read_bytes()
    assert library.decompress(packed) == b"1 1:0.5 3:-2\n-1 2:1000\n2\n"
    assert read(path, packed) == (X_CLEAN, Y_CLEAN)
    for damaged in (packed[:-9], CLEAN.encode() * 3):
        with pytest.raises(ValueError, match=f"rows{suffix}: cannot be read"):
            read(path, damaged)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    arrays(
        np.float64,
        array_shapes(min_dims=2, max_dims=2, min_side=2),
        elements=st.floats(allow_nan=False, allow_infinity=False),
    ),
    st.sampled_from([np.asarray, sp.csr_array, sp.coo_matrix, np.ndarray.tolist]),
    st.booleans(),
)
def test_round_trip(tmp_path_factory, numbers, container, zero_based):
    path = tmp_path_factory.getbasetemp() / "round_trip"
    X, y = numbers[:, 1:], numbers[:, 0]
    write_data(path, container(X), y, zero_based)
    X_read, y_read = read_data(path, X.shape[1], zero_based)
    assert_array_equal(X_read.toarray(), X)
    assert_array_equal(y_read, y)


def test_writing_leaves_unsorted_sparse_input_alone(path):
    X = sp.csr_matrix(([1.0, 2.0, 4.0], [2, 0, 2], [0, 3]), shape=(1, 3))
    write_data(path, X, [True])
    assert path.read_text() == "1 1:2 3:5\n"
    assert X.indices.tolist() == [2, 0, 2]


@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        ([[1.0]], ["cat"], "y holds strings"),
        ([[1.0]], np.array(["1"], object), "y holds strings"),
        ([[np.nan]], [1], "X holds NaN"),
        (sp.csr_array([[np.inf]]), [1], "X holds NaN or infinity"),
        ([[1j]], [1], "only real numbers"),
        ([[1.0]], [1, 2], "a label for each row"),
        ([1.0], [1], "must be a matrix"),
        (sp.csr_array((1, 2**32)), [1], "the largest index is"),
    ],
)
def test_what_cannot_be_written_leaves_the_old_file(path, X, y, cause):
    path.write_text(CLEAN)
    with pytest.raises(ValueError, match=cause):
        write_data(path, X, y)
    assert path.read_text() == CLEAN


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(path):
    path.write_text(CLEAN)
    with pytest.raises(KeyboardInterrupt), writing(path) as file:
        file.write("1 1:1\n" * 10_000)
        raise KeyboardInterrupt
    assert path.read_text() == CLEAN
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name != "posix", reason="needs links, modes and pipes")
def test_writing_keeps_links_modes_and_pipes(path, tmp_path):
    path.touch(0o600)
    (tmp_path / "link").symlink_to(path)
    write_data(tmp_path / "link", [[2]], [1])
    assert path.read_text() == "1 1:2\n" and path.stat().st_mode & 0o777 == 0o600

    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        write_data(tmp_path / "pipe", [[2]], [1])
        assert pipe.read() == "1 1:2\n"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent.rows"):
        write_data(tmp_path / "absent" / "rows", [[1]], [1])


def test_reading_does_not_import_scikit_learn(path):
    path.write_text(CLEAN)
    code = "import sys, svmcore; svmcore.io.read_data(sys.argv[1]); print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "False\n"
