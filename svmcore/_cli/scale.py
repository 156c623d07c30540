"""`svmcore scale`, after svm-scale."""

import sys
from collections.abc import Sequence

import numpy as np

from svmcore._cli.console import output_file, warn
from svmcore._cli.parser import FINITE, Parser
from svmcore._runtime.team import Team
from svmcore._training.libsvm.printing import print_table
from svmcore._training.libsvm.rows import read_data_file
from svmcore._training.libsvm.scaling import measured, read_scaling, write_scaling


def run(arguments: Sequence[str]) -> None:
    parser = Parser("svmcore scale", "Print a data file with each feature scaled.", "data")
    add = parser.add_argument
    add("data", help="a LIBSVM data file")
    add("-l", "--lower", type=FINITE, default=-1.0, metavar="X", help="lower limit (default: -1)")
    add("-u", "--upper", type=FINITE, default=1.0, metavar="X", help="upper limit (default: 1)")
    limits = ("LOWER", "UPPER")
    add("-y", "--labels", type=FINITE, nargs=2, metavar=limits, help="scale the labels too")
    add("-s", "--save", metavar="FILE", help="save the ranges and limits")
    add("-r", "--restore", metavar="FILE", help="use saved ranges and limits")
    parser.add_jobs()
    options = parser.parse(arguments)
    if options.save and options.restore:
        parser.error("-s and -r cannot be used together")
    if options.lower >= options.upper or (
        options.labels and options.labels[0] >= options.labels[1]
    ):
        parser.error("a lower limit must be below its upper limit")

    restored = read_scaling(options.restore) if options.restore else None
    with Team(options.jobs) as team:
        table = read_data_file(options.data, team).table
    scaling = measured(table, (options.lower, options.upper), options.labels)
    if restored:
        unknown = np.setdiff1d(scaling.indices, restored.indices)
        if len(unknown):
            warn(
                f"{len(unknown)} features of {options.data}, from index {unknown[0]} on, are not "
                f"in {options.restore} and are left out"
            )
        scaling = restored._replace(labels=restored.labels or scaling.labels)
    if options.save:
        with output_file(options.save, options.data) as file:
            write_scaling(file, scaling)

    n_entries = 0
    for block in scaling.apply(table):
        sys.stdout.write(print_table(block, first_precision=17, precision=6, trailing_space=True))
        n_entries += len(block.values)
    if n_entries > len(table.values):
        warn(
            f"scaling turned {len(table.values)} stored values into {n_entries}. If the features "
            "are sparse and not negative, use -l 0 rather than the default -l -1."
        )
