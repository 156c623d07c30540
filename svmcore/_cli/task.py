"""svm-train's options, and the training task that they make of a data file."""

import math
from argparse import SUPPRESS, Namespace
from typing import NamedTuple

import numpy as np

from svmcore._cli.console import warn
from svmcore._cli.parser import FINITE, POSITIVE, SWITCH, Parser, listed, number, numbered
from svmcore._kernels.formula import KINDS, Formula
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats, Integers
from svmcore._solver.problems import Limits
from svmcore._training import formulations
from svmcore._training.kernels import KernelChoice, Precomputed
from svmcore._training.libsvm.models import (
    CLASSIFIERS,
    KERNEL_KEYS,
    KERNEL_TYPES,
    REGRESSORS,
    SVM_TYPES,
    fits_label,
    serial_numbers,
)
from svmcore._training.libsvm.rows import FileRows, read_data_file
from svmcore._training.symmetry import check_kernel_matrix
from svmcore._training.training import Examples, labelled, unlabelled

FOLD_COUNT = number(int, lambda n: n >= 2, "a whole number of at least 2")
SEED = 0  # of all folds: as with LIBSVM, a command gives the same result each time


class Task(NamedTuple):
    machine: formulations.Machine
    kernel: KernelChoice
    examples: Examples  # A feature's column is its index, so that index 0 needs no special case.
    limits: Limits
    answers: Floats  # the label or target of each row
    labels: Integers | None  # of the classes, in the order of their numbers
    serials: Integers | None  # of the rows, under a precomputed kernel

    @property
    def has_one_class(self) -> bool:
        return self.labels is not None and len(self.labels) == 1


def add_training_options(parser: Parser, searching: bool = False) -> None:
    """A search hides -c and -g, which it knows only to refuse them."""

    def add(short: str, long: str, kind: object, default: object, value: str, text: str) -> None:
        text += " (default: %(default)s)" * (default is not None)
        text = SUPPRESS if searching and short in ("-c", "-g") else text
        options = {"type": kind, "default": default, "metavar": value, "help": text}
        parser.add_argument(short, long, **options)  # type: ignore[arg-type]

    degree = number(int, lambda n: abs(n) < 2**31, "a whole number")
    cost = number(float, lambda x: not math.isnan(x), "a number")
    add("-s", "--svm-type", numbered(SVM_TYPES), "c_svc", "TYPE", listed(SVM_TYPES))
    add("-t", "--kernel", numbered(KERNEL_TYPES), "rbf", "KERNEL", listed(KERNEL_TYPES))
    add("-d", "--degree", degree, 3, "N", "the degree of the polynomial kernel")
    add("-g", "--gamma", FINITE, None, "X", "the kernel's scale (default: 1 / largest index)")
    add("-r", "--coef0", FINITE, 0, "X", "the constant in the polynomial and sigmoid kernels")
    add("-c", "--cost", cost, None, "X", "C, for c_svc, epsilon_svr and nu_svr (default: 1)")
    add("-n", "--nu", FINITE, 0.5, "X", "nu, for nu_svc, one_class and nu_svr")
    add("-p", "--epsilon", FINITE, 0.1, "X", "half the width of the tube, for epsilon_svr")
    add("-m", "--cache-size", POSITIVE, 100, "MB", "memory for kernel values")
    add("-e", "--tolerance", POSITIVE, 0.001, "X", "the KKT gap at which to stop")
    add("-h", "--shrinking", SWITCH, 1, "0|1", "set settled variables aside")
    add("-b", "--probability", SWITCH, 0, "0|1", "fit class probabilities")
    parser.add_argument(
        "--weight",
        type=FINITE,
        nargs=2,
        action="append",
        default=[],
        metavar=("LABEL", "X"),
        help="multiply C by X for one class of c_svc; also written -wLABEL X",
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    parser.add_jobs()


def read_task(options: Namespace) -> Task:
    machine = machine_for(options, 1.0 if options.cost is None else options.cost)
    _check_options(options)
    with Team(options.jobs) as team:
        rows = read_data_file(options.data, team)
    table, serials = rows.table, None
    kernel: KernelChoice = Precomputed()
    if options.kernel == "precomputed":
        serials = serial_numbers(rows, table.largest_index)
        X = kernel_columns(rows, serials)
        check_kernel_matrix(X)
    else:
        X = table.features(table.largest_index + 1)
        gamma = options.gamma or 1 / max(table.largest_index, 1)
        kind = KINDS[KERNEL_TYPES.index(options.kernel)]
        fields = {"gamma": gamma, "coef0": float(options.coef0), "degree": options.degree}
        kernel = Formula(kind, **{key: fields[key] for key in KERNEL_KEYS[kind]})

    labels, weights = None, np.ones(table.n_rows)
    if options.svm_type in CLASSIFIERS:
        labels, numbers = _classes(rows)
        examples = labelled(X, _class_weights(options, labels)[numbers], numbers, len(labels))
    else:
        examples = unlabelled(X, weights, rows.labels if options.svm_type in REGRESSORS else None)
    limits = Limits(options.tolerance, -1, options.cache_size, bool(options.shrinking))
    return Task(machine, kernel, examples, limits, rows.labels, labels, serials)


def kernel_columns(rows: FileRows, serials: Integers) -> Floats:
    """Each row's precomputed kernel values against the training rows of these serial numbers."""
    table = rows.table
    if serials.max(initial=0) > table.largest_index:
        cause = f"the kernel values end at index {table.largest_index}, before {serials.max()}"
        raise rows.error(0, cause)
    wanted, copies = np.unique(serials, return_inverse=True)
    matrix = table.columns(wanted).dense(len(wanted))
    return matrix if np.array_equal(wanted, serials) else matrix.take(copies, axis=1)


def machine_for(options: Namespace, C: float) -> formulations.Machine:
    """Like svm-train, this checks only the parameters that the type uses."""
    svm_type, nu, epsilon = options.svm_type, options.nu, options.epsilon
    if svm_type in ("c_svc", *REGRESSORS) and not C > 0:
        raise ValueError(f"C (-c) must be above 0, got {C:g}")
    if svm_type == "nu_svr" and math.inf == C:
        raise ValueError("C (-c) must be finite for nu_svr")
    if svm_type in ("nu_svc", "one_class", "nu_svr") and not 0 < nu <= 1:
        raise ValueError(f"nu (-n) must be above 0 and at most 1, got {nu:g}")
    if svm_type == "epsilon_svr" and epsilon < 0:
        raise ValueError(f"epsilon (-p) must be at least 0, got {epsilon:g}")
    machines = (
        formulations.CSVC(C),
        formulations.NuSVC(nu),
        formulations.OneClass(nu),
        formulations.EpsilonSVR(C, epsilon),
        formulations.NuSVR(C, nu),
    )
    return machines[SVM_TYPES.index(svm_type)]


def _check_options(options: Namespace) -> None:
    if options.kernel in ("polynomial", "rbf", "sigmoid") and (options.gamma or 0) < 0:
        raise ValueError(f"gamma (-g) must be at least 0, got {options.gamma:g}")
    if options.kernel == "polynomial" and options.degree < 0:
        raise ValueError(f"the degree (-d) must be at least 0, got {options.degree}")
    if any(weight < 0 for _, weight in options.weight):
        raise ValueError("a class weight (-w) must be at least 0")
    if options.weight and options.svm_type != "c_svc":
        warn(f"class weights (-w) have no effect on {options.svm_type}")
    if options.probability:
        require_classifier(options.svm_type)


def require_classifier(svm_type: str) -> None:
    if svm_type not in CLASSIFIERS:
        kind = "regression" if svm_type in REGRESSORS else "one-class models"
        raise ValueError(f"-b 1 covers classification only, not {kind} ({svm_type})")


def _classes(rows: FileRows) -> tuple[Integers, Integers]:
    """The labels in LIBSVM's order, and each row's place among them."""
    fitting = fits_label(rows.labels)
    if not fitting.all():
        row = fitting.argmin()
        cause = f"the class label {rows.labels[row]:.15g} is not a 32-bit integer"
        raise rows.error(row, f"{cause}; for regression, use -s 3 or -s 4")
    labels, first_rows, numbers = np.unique(rows.labels, return_index=True, return_inverse=True)
    if len(labels) == 1:
        warn(f"training data in only one class: every prediction will be {labels[0]:.0f}")
    order = np.array([1, 0]) if labels.tolist() == [-1, 1] else first_rows.argsort()
    return labels[order].astype(np.intp), order.argsort()[numbers]


def _class_weights(options: Namespace, labels: Integers) -> Floats:
    weights = np.ones(len(labels))
    for label, weight in options.weight if options.svm_type == "c_svc" else []:
        if label not in labels:
            warn(f"class label {label:g} specified in weight is not found")
        weights[labels == label] *= weight
    if len(labels) > 1 and np.count_nonzero(weights) < 2:
        raise ValueError("the class weights (-w) leave fewer than two classes")
    return weights
