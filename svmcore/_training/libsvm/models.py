"""Reads and writes model files."""

from dataclasses import dataclass, replace
from typing import IO, Any

import numpy as np

from svmcore._kernels.formula import KINDS, Formula
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers, Mask
from svmcore._training.kernels import KernelChoice, Precomputed
from svmcore._training.libsvm.header import LARGEST_INTEGER, Header
from svmcore._training.libsvm.printing import print_table
from svmcore._training.libsvm.reordering import reordered, reordered_sigmoids
from svmcore._training.libsvm.rows import FileRows, read_rows, write_rows
from svmcore._training.libsvm.streams import FilePath, format_error, reading
from svmcore._training.libsvm.table import plain_table
from svmcore._training.model import KernelModel
from svmcore._training.parts import MAX_CLASSES

# Both in the order of svm-train's numbers for them.
SVM_TYPES = ("c_svc", "nu_svc", "one_class", "epsilon_svr", "nu_svr")
KERNEL_TYPES = ("linear", "polynomial", "rbf", "sigmoid", "precomputed")

CLASSIFIERS, REGRESSORS = SVM_TYPES[:2], SVM_TYPES[3:]
KERNEL_KEYS = {
    "linear": (),
    "poly": ("degree", "gamma", "coef0"),
    "rbf": ("gamma",),
    "sigmoid": ("gamma", "coef0"),
}


@dataclass(frozen=True)
class ModelFile:
    """What a model file holds. The model's classes are in the order of `labels`."""

    svm_type: str
    model: KernelModel
    labels: Integers | None = None  # for a classifier
    sigmoids: Floats | None = None  # A and B of each pair, for a calibrated classifier

    def reordered(self, order: Integers) -> "ModelFile":
        """The same classifier, with its class `order[c]` as class c."""
        assert self.labels is not None
        sigmoids = None if self.sigmoids is None else reordered_sigmoids(self.sigmoids, order)
        model = reordered(self.model, order)
        return replace(self, model=model, labels=self.labels[order], sigmoids=sigmoids)


def fits_label(numbers: Floats) -> Mask:
    """Which numbers a model file can hold as class labels."""
    return numbers == numbers.round().clip(-LARGEST_INTEGER - 1, LARGEST_INTEGER)


def write_model(file: IO[str], contents: ModelFile, first_index: int) -> None:
    model, labels, sigmoids = contents.model, contents.labels, contents.sigmoids
    kernel, count = model.kernel, len(model.support)
    n_classes = 2 if labels is None else len(labels)
    pairs = slice(n_classes * (n_classes - 1) // 2)  # None of them, if there is only one class.
    has_features = isinstance(kernel, Formula)

    numbers: dict[str, Any] = {}
    if isinstance(kernel, Formula):
        numbers = {key: getattr(kernel, key) for key in KERNEL_KEYS[kernel.kind]}
    numbers |= {"nr_class": n_classes, "total_sv": count, "rho": -model.intercepts[pairs]}
    if labels is not None:
        numbers["label"] = labels
        if sigmoids is not None:
            numbers["probA"], numbers["probB"] = sigmoids[pairs].T
        numbers["nr_sv"] = model.class_sizes

    kernel_type = KERNEL_TYPES[KINDS.index(kernel.kind) if isinstance(kernel, Formula) else -1]
    file.write(f"svm_type {contents.svm_type}\nkernel_type {kernel_type}\n")
    for key, values in numbers.items():
        file.write(f"{key} {print_table(plain_table(np.atleast_2d(values)))}")
    file.write("SV\n")
    if has_features:
        write_rows(file, model.coefficients.T, model.vectors, first_index)
    else:
        write_rows(file, model.coefficients.T, model.support[:, np.newaxis] + 1.0, 0)


def read_model(path: FilePath, first_index: int, team: Team) -> ModelFile:
    """The vectors get a column for each index from `first_index` to the largest in the file."""
    with reading(path) as file:
        header = Header(file, path)
        svm_type = header.choice("svm_type", SVM_TYPES)
        classifies = svm_type in CLASSIFIERS
        fewest, most = (1, MAX_CLASSES) if classifies else (2, 2)
        n_classes = header.integers("nr_class", 1, fewest, most).item()
        n_lines = max(n_classes - 1, 1)
        rows = read_rows(file, path, team, header.n_lines + 1, "coefficient", n_lines)

    table, n_pairs = rows.table, n_classes * (n_classes - 1) // 2
    _check_complete(header, rows)
    intercepts = -header.reals("rho", n_pairs) if n_pairs else np.ones(1)  # A lone class wins.
    labels, sigmoids, class_sizes = None, None, np.array([table.n_rows])
    if classifies:
        labels, class_sizes = _classes(header, n_classes, table.n_rows)
        if "probA" in header or "probB" in header:
            sigmoids = np.column_stack([header.reals(key, n_pairs) for key in ("probA", "probB")])

    kernel = _kernel(header)
    if isinstance(kernel, Precomputed):
        support, vectors = serial_numbers(rows, LARGEST_INTEGER) - 1, None
    else:
        if first_index:
            rows.refuse_index_zero()
        n_columns = max(table.largest_index + 1 - first_index, 1)
        support, vectors = np.arange(table.n_rows), table.features(n_columns, first_index)
    model = KernelModel(kernel, support, vectors, class_sizes, table.leading.T.copy(), intercepts)
    return ModelFile(svm_type, model, labels, sigmoids)


def serial_numbers(rows: FileRows, highest: int) -> Integers:
    """The n of the `0:n` that each row starts with under a precomputed kernel."""
    table = rows.table
    numbers = table.only(table.indices == 0).dense(1)[:, 0]
    wrong = numbers != numbers.round().clip(1, max(highest, 1))
    if wrong.any():
        raise rows.error(
            wrong.argmax(),
            "with a precomputed kernel, the features must start with 0:n, where n is the row's "
            f"serial number, from 1 to {highest}",
        )
    return numbers.astype(np.intp)


def _check_complete(header: Header, rows: FileRows) -> None:
    due, found = header.integers("total_sv").item(), rows.table.n_rows
    if found != due:
        state = "truncated" if found < due else "inconsistent"
        raise header.error("total_sv", f"is {due}, but {found} follow: the model is {state}")
    if header.integers("nr_class").item() == 1 and found:
        raise header.error("total_sv", "must be 0 for a single class")
    if found and not rows.ends_in_newline:
        cause = "the model is truncated: its last line has no newline, so it may be cut short"
        raise format_error(rows.path, rows.lines[-1], cause)


def _classes(header: Header, n_classes: int, n_vectors: int) -> tuple[Integers, Integers]:
    labels = header.integers("label", n_classes, -LARGEST_INTEGER - 1)
    if len(set(labels.tolist())) < n_classes:
        raise header.error("label", "lists a class twice")
    sizes = header.integers("nr_sv", n_classes)
    if sizes.sum() != n_vectors:
        raise header.error("nr_sv", f"adds up to {sizes.sum()}, but total_sv is {n_vectors}")
    return labels, sizes


def _kernel(header: Header) -> KernelChoice:
    kernel_type = header.choice("kernel_type", KERNEL_TYPES)
    if kernel_type == "precomputed":
        return Precomputed()
    kind = KINDS[KERNEL_TYPES.index(kernel_type)]
    fields: dict[str, Any] = {
        key: (header.integers if key == "degree" else header.reals)(key).item()
        for key in KERNEL_KEYS[kind]
    }
    formula = Formula(kind, **fields)
    if formula.gamma < 0:
        raise header.error("gamma", "must not be negative")
    return formula
