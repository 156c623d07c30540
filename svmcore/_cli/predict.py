"""`svmcore predict`, after svm-predict."""

from collections.abc import Sequence
from dataclasses import replace
from typing import IO

import numpy as np

from svmcore._cli.console import output_file, regression_scores, working
from svmcore._cli.parser import SWITCH, Parser
from svmcore._cli.task import kernel_columns, require_classifier
from svmcore._runtime.team import Team
from svmcore._runtime.types import Features, Floats
from svmcore._training.libsvm.models import REGRESSORS, ModelFile, read_model
from svmcore._training.libsvm.prediction import widened
from svmcore._training.libsvm.printing import print_table
from svmcore._training.libsvm.rows import FileRows, read_data_file
from svmcore._training.libsvm.table import plain_table, row_blocks
from svmcore._training.model import KernelModel
from svmcore._training.prediction import Predictor
from svmcore._training.probabilities import class_probabilities

ROWS_PER_STEP = 2**14  # of the progress bar


def run(arguments: Sequence[str]) -> None:
    parser = Parser("svmcore predict", "Apply a model to a LIBSVM data file.", "data model output")
    parser.add_argument("data", help="the rows to predict, with labels to score them against")
    parser.add_argument("model", help="a model file from svmcore or LIBSVM")
    parser.add_argument("output", help="the file to write, with a line for each row")
    parser.add_argument(
        "-b",
        "--probability",
        type=SWITCH,
        default=0,
        metavar="0|1",
        help="also write class probabilities (default: 0)",
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="print nothing")
    parser.add_jobs()
    options = parser.parse(arguments)

    with Team(options.jobs) as team:
        contents = read_model(options.model, 0, team)
        if options.probability:
            require_classifier(contents.svm_type)
            if contents.sigmoids is None:
                raise ValueError(f"{options.model} has no probabilities: train it with -b 1")
        rows = read_data_file(options.data, team)
    with output_file(options.output, options.data, options.model) as file, working(options) as team:
        predictions = _write_predictions(file, contents, rows, bool(options.probability), team)
    if options.quiet:
        return
    if contents.sigmoids is not None and not options.probability:
        print("Model supports probability estimates, but disabled in prediction.")
    if contents.svm_type in REGRESSORS:
        error, correlation = regression_scores(predictions, rows.labels)
        print(f"Mean squared error = {error:g} (regression)")
        print(f"Squared correlation coefficient = {correlation:g} (regression)")
    else:
        n_right, count = np.count_nonzero(predictions == rows.labels), len(predictions)
        print(f"Accuracy = {n_right / count * 100:g}% ({n_right}/{count}) (classification)")


def _write_predictions(
    file: IO[str], contents: ModelFile, rows: FileRows, with_probabilities: bool, team: Team
) -> Floats:
    model, X = _matched(contents.model, rows)
    predictor, predict = Predictor(model), _with_probabilities if with_probabilities else _plain
    predictions = np.empty(X.shape[0])
    if with_probabilities:
        file.write(f"labels {print_table(plain_table(np.array([contents.labels])))}")
    firsts = range(0, len(predictions), ROWS_PER_STEP)
    team.monitor.n_problems = len(firsts)
    for first in firsts:
        span = slice(first, first + ROWS_PER_STEP)
        lines = predict(contents, predictor, X[span], team)
        predictions[span] = lines[:, 0]
        for block in row_blocks(len(lines), lines.size):
            file.write(print_table(plain_table(lines[block]), first_precision=17, precision=6))
        team.monitor.n_solved += 1
    return predictions


def _matched(model: KernelModel, rows: FileRows) -> tuple[KernelModel, Features]:
    """The model and the rows, with the same columns."""
    if model.vectors is None:
        X = kernel_columns(rows, model.support + 1)
        return replace(model, support=np.arange(X.shape[1])), X
    n_columns = max(model.vectors.shape[1], rows.table.largest_index + 1)
    return replace(model, vectors=widened(model.vectors, n_columns)), rows.table.features(n_columns)


def _plain(contents: ModelFile, predictor: Predictor, X: Features, team: Team) -> Floats:
    if contents.svm_type in REGRESSORS:
        return predictor.values(X, team)
    labels = np.array([1, -1]) if contents.labels is None else contents.labels
    return labels[predictor.winners(X, team), np.newaxis].astype(np.float64)


def _with_probabilities(
    contents: ModelFile, predictor: Predictor, X: Features, team: Team
) -> Floats:
    """The likeliest label, and then the probability of each."""
    labels, sigmoids = contents.labels, contents.sigmoids
    assert labels is not None and sigmoids is not None
    probabilities = np.ones((X.shape[0], 1))
    if len(labels) > 1:
        slopes, offsets = sigmoids.T
        probabilities = predictor.values(
            X, team, lambda values: class_probabilities(values, slopes, offsets, len(labels))
        )
    return np.column_stack([labels[probabilities.argmax(axis=1)], probabilities])
