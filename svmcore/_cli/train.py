"""`svmcore train`, after svm-train."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from svmcore._cli.console import output_file, regression_scores, warn, working
from svmcore._cli.cross_validation import accuracy, choose_folds, cross_validate
from svmcore._cli.parser import Parser
from svmcore._cli.summary import summary_lines
from svmcore._cli.task import FOLD_COUNT, SEED, Task, add_training_options, read_task
from svmcore._runtime.team import Team
from svmcore._training.diagnosis import shortfall
from svmcore._training.libsvm.models import REGRESSORS, ModelFile, write_model
from svmcore._training.model import KernelModel
from svmcore._training.training import train


def run(arguments: Sequence[str]) -> None:
    parser = Parser("svmcore train", "Fit a model to a LIBSVM data file.", "data [model]")
    parser.add_argument("data", help="the training file")
    parser.add_argument("model", nargs="?", help="the file to write (default: ./DATA.model)")
    add_training_options(parser)
    parser.add_argument(
        "-v", "--folds", type=FOLD_COUNT, metavar="N", help="cross-validate, and write no model"
    )
    options = parser.parse(arguments)

    task = read_task(options)
    if options.folds:
        _print_cross_validation(task, options)
        return
    # Opened first, so that a path that cannot be written does not cost a whole fit.
    with output_file(options.model or f"{Path(options.data).name}.model", options.data) as file:
        contents, lines = _fitted(task, options)
        write_model(file, contents, first_index=0)
    if not options.quiet:
        print("\n".join(lines))


def _print_cross_validation(task: Task, options: Namespace) -> None:
    folds = choose_folds(task, options.folds)
    with working(options) as team:
        [predictions] = cross_validate(task, [task.machine], folds, team)
    if options.svm_type in REGRESSORS:
        error, correlation = regression_scores(predictions, task.answers)
        print(f"Cross Validation Mean squared error = {error:g}")
        print(f"Cross Validation Squared correlation coefficient = {correlation:g}")
    else:
        print(f"Cross Validation Accuracy = {accuracy(predictions, task):g}%")


def _fitted(task: Task, options: Namespace) -> tuple[ModelFile, list[str]]:
    if task.has_one_class:
        none = np.zeros(0, np.intp)
        sizes, sigmoids = np.zeros(1, np.intp), np.zeros((1, 2))
        model = KernelModel(
            task.kernel, none, np.zeros((0, 1)), sizes, np.zeros((1, 0)), np.ones(1)
        )
        lines = ["Total nSV = 0"]
    else:
        shuffler = np.random.default_rng(SEED) if options.probability else None
        with working(options) as team:
            model, report = train(
                task.machine, task.kernel, task.examples, task.limits, team, calibration=shuffler
            )
        if warning := shortfall(report, task.limits.tol):
            warn(warning)
        with Team(options.jobs) as team:
            lines = [] if options.quiet else list(summary_lines(task, model, report, team))
        sigmoids = report.sigmoids
    if task.serials is not None:
        model = replace(model, support=task.serials[model.support] - 1)
    contents = ModelFile(
        options.svm_type, model, task.labels, sigmoids if options.probability else None
    )
    return contents, lines
