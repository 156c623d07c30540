"""`svmcore grid`, after grid.py."""

import argparse
import math
from argparse import Namespace
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from tqdm import tqdm

from svmcore._cli.console import check_output, working
from svmcore._cli.cross_validation import accuracy, choose_folds, cross_validate
from svmcore._cli.grid_results import (
    LARGEST_EXPONENT,
    Axis,
    Point,
    best_point,
    coarse_to_fine,
    final_line,
    progress_line,
    read_results,
    result_line,
)
from svmcore._cli.parser import Parser
from svmcore._cli.task import FOLD_COUNT, Task, add_training_options, machine_for, read_task
from svmcore._kernels.formula import Formula
from svmcore._training.libsvm.models import REGRESSORS
from svmcore._training.libsvm.streams import writing
from svmcore.plot import search_scores

MAX_POINTS = 100_000


def run(arguments: Sequence[str]) -> None:
    options = _parse(arguments)
    points = coarse_to_fine(options.log2_cost, options.log2_gamma)
    resumed = read_results(options.resume, points[0]) if options.resume else {}
    task, order, rates = read_task(options), [*resumed, *points], {}

    def record(source: str, news: dict[Point, float]) -> None:
        rates.update(news)
        if news and not options.quiet:
            best = best_point(rates, order)
            # Through tqdm, so that the lines do not run into the progress bar.
            tqdm.write("\n".join(progress_line(source, point, best, rates) for point in news))
        if options.output != "null" and rates:  # Saved at each step, for -resume.
            with writing(options.output) as file:
                file.writelines(result_line(*result) for result in rates.items())

    record("resumed", resumed)
    for news in _search(task, [point for point in points if point not in resumed], options):
        record("local", news)
    best = best_point(rates, order)
    print(final_line(best, rates[best]))
    if options.picture != "null":
        _draw(rates, best, options)


def _search(task: Task, points: list[Point], options: Namespace) -> Iterator[dict[Point, float]]:
    """The accuracies for one gamma at a time, since its values of C start from one another."""
    columns: dict[float | None, list[Point]] = {}
    for point in points:
        columns.setdefault(point.log2g, []).append(point)
    folds = choose_folds(task, options.folds)
    with working(options) as team:
        for log2g, column in columns.items():
            kernel = task.kernel
            if log2g is not None and isinstance(kernel, Formula) and kernel.kind != "linear":
                kernel = kernel._replace(gamma=2.0**log2g)
            column.sort(key=lambda point: point.log2c or 0)
            machines = [machine_for(options, 2.0 ** (point.log2c or 0)) for point in column]
            predictions = cross_validate(task._replace(kernel=kernel), machines, folds, team)
            rates = (float(f"{accuracy(each, task):g}") for each in predictions)
            yield dict(zip(column, rates, strict=True))


def _draw(rates: dict[Point, float], best: Point, options: Namespace) -> None:
    from matplotlib.figure import Figure

    results = {"mean_test_score": list(rates.values())}
    for letter, name in (("c", "param_C"), ("g", "param_gamma")):
        if letter in best.exponents():
            results[name] = [2.0 ** point.exponents()[letter] for point in rates]
    figure = Figure(layout="constrained")
    search = SimpleNamespace(cv_results_=results, best_index_=list(rates).index(best))
    plot = search_scores(search, ax=figure.subplots())
    plot.ax.set_title(Path(options.data).name)
    plot.colorbar.set_label("cross-validated accuracy, %")
    figure.savefig(options.picture, format="png")


def _parse(arguments: Sequence[str]) -> Namespace:
    parser = Parser("svmcore grid", "Search C and gamma by cross-validation.", "data")
    add, span = parser.add_argument, "BEGIN,END,STEP"
    add("data", nargs="?", help="the training file")
    for flags, name, default in (
        (("-log2c", "--log2-cost"), "C", "-5,15,2"),
        (("-log2g", "--log2-gamma"), "gamma", "3,-15,-2"),
    ):
        text = f"the values of log2 {name}, or null (default: {default})"
        add(*flags, type=_axis, default=default, metavar=span, help=text)
    add("-v", "--folds", type=FOLD_COUNT, default=5, metavar="N", help="(default: 5)")
    add("-out", "--output", metavar="FILE", help="the results, or null (default: ./DATA.out)")
    add("-png", "--picture", metavar="FILE", help="a heat map, or null (default: ./DATA.png)")
    add("-resume", "--resume", nargs="?", const="", metavar="FILE", help="reuse earlier results")
    add("-gnuplot", metavar="null", help="null draws no picture, and a path is ignored")
    add("-svmtrain", metavar="PATH", help="ignored")
    add_training_options(parser, searching=True)
    options = parser.parse(arguments)

    if options.data is None:  # In `-resume data`, the one name is the data file's.
        options.data, options.resume = options.resume, ""
    if not options.data:
        parser.error("the following arguments are required: data")
    if options.cost is not None or options.gamma is not None:
        parser.error("use -log2c and -log2g, not -c and -g")
    if options.svm_type in REGRESSORS:
        raise ValueError("grid maximises accuracy, which regression lacks: use svmcore.SVRCV")
    if options.log2_cost == options.log2_gamma == [None]:
        parser.error("-log2c and -log2g cannot both be null")
    if len(options.log2_cost) * len(options.log2_gamma) > MAX_POINTS:
        parser.error(f"the grid has more than the limit of {MAX_POINTS} points")

    name, can_draw = Path(options.data).name, find_spec("matplotlib") is not None
    if options.picture not in (None, "null") and not can_draw:
        raise ValueError('-png needs matplotlib: pip install "svmcore[plot]"')
    if options.gnuplot == "null" or not can_draw:
        options.picture = "null"
    options.picture, options.output = (
        options.picture or f"{name}.png",
        options.output or f"{name}.out",
    )
    for path in {options.output, options.picture} - {"null"}:  # now, and not after the search
        check_output(path, options.data)
    if options.resume == "":
        options.resume = f"{name}.out"
    return options


def _axis(text: str) -> Axis:
    if text == "null":
        return [None]
    try:
        begin, end, step = map(float, text.split(","))
        n_steps = math.floor((end - begin) / step + 1e-9)
    except (ValueError, ArithmeticError):
        n_steps = -1
    if not (0 <= n_steps < MAX_POINTS and max(map(abs, (begin, end, step))) <= LARGEST_EXPONENT):
        raise argparse.ArgumentTypeError(
            f"expected null, or BEGIN,END,STEP of size up to {LARGEST_EXPONENT} that gives "
            f"from 1 to {MAX_POINTS} values, got {text.strip()!r}"
        )
    return (begin + step * np.arange(n_steps + 1)).round(12).tolist()
