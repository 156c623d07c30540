"""Damaged files are read rightly or refused by name. Nothing else may happen."""

import math
import random
import re

import numpy as np
import pytest

from svmcore import SVC, SVR
from svmcore._training.libsvm.streams import FormatError
from svmcore.io import MAX_INDEX, load_libsvm_model, read_data, save_libsvm_model
from tests.files.cases import problem

PIECES = [*"0123456789 \t\n\r:#.,-+eE\0é", "qid:", "nan", "1e999", "9" * 25, "SV\n", "2147483646"]
DATA = "1 1:0.5 3:-2e-3 10:7\n-1 qid:4 2:1 # note\n\n+2.5 4:.25 1:12345678901234567890\n"
NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
ROW = re.compile(rf"({NUMBER})(?:[ \t]+qid:[0-9]+)?((?:[ \t]+[0-9]+:[ \t]*{NUMBER})*)")


def damaged(text, generator):
    for _ in range(generator.randint(1, 3)):
        at = generator.randrange(len(text))
        text = text[:at] + generator.choice(["", *PIECES]) + text[at + generator.randint(0, 2) :]
    return text


def plainly_read(text):
    """The grammar as a regular expression: each row's label and entries, or None if broken."""
    rows = []
    for line in re.split(r"[\r\n]", text):
        if line := line.partition("#")[0].strip(" \t"):
            if not (match := ROW.fullmatch(line)):
                return None
            pairs = re.findall(r"(\d+):\s*(\S+)", match[2])
            label, entries = float(match[1]), {int(index): float(value) for index, value in pairs}
            if len(entries) < len(pairs) or max(entries, default=0) > MAX_INDEX:
                return None
            if not all(map(math.isfinite, [label, *entries.values()])):
                return None
            rows.append((label, sorted(entries.items())))
    return rows or None


def test_the_data_reader_agrees_with_its_grammar(tmp_path):
    generator, path, n_read = random.Random(0), tmp_path / "rows", 0
    for _ in range(3000):
        text = damaged(DATA, generator)
        path.write_bytes(text.encode())
        try:
            X, y = read_data(path, zero_based=True)
        except FormatError as error:
            assert plainly_read(text) is None, text
            assert str(error).startswith(str(path)) and "\n" not in str(error)
            continue
        entries = list(zip(X.indices.tolist(), X.data.tolist(), strict=True))
        found = [(label, entries[X.indptr[i] : X.indptr[i + 1]]) for i, label in enumerate(y)]
        assert found == plainly_read(text), text
        n_read += 1
    assert 300 < n_read < 2700


@pytest.mark.parametrize(
    "model", [SVC(probability=True, random_state=0), SVR(kernel="poly"), SVC(kernel="precomputed")]
)
def test_a_damaged_model_is_refused_or_usable(tmp_path, model):
    X, y, _ = problem(0, n_classes=3, n_rows=6)
    X = X.round(1) if model.kernel != "precomputed" else X @ X.T
    generator, path, n_usable = random.Random(0), tmp_path / "model", 0
    save_libsvm_model(model.fit(X, y), path)
    text = path.read_text()
    for _ in range(500):
        path.write_bytes(damaged(text, generator).encode())
        try:
            assert np.isfinite(load_libsvm_model(path).predict(X)).all()
            n_usable += 1
        except ValueError as error:
            assert re.search(rf"^{re.escape(str(path))}|overflow|model needs", str(error))
    assert 10 < n_usable < 490
