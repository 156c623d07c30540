"""What the commands share in talking to the user."""

import errno
import os
import sys
from argparse import Namespace
from contextlib import AbstractContextManager
from typing import IO

import numpy as np

from svmcore._runtime.progress import supervised
from svmcore._runtime.team import Team
from svmcore._runtime.types import Floats
from svmcore._training.libsvm.streams import writing


def warn(message: str) -> None:
    print(f"WARNING: {message}", file=sys.stderr)


def working(options: Namespace) -> AbstractContextManager[Team]:
    """The threads for a command, with a progress bar if someone is watching."""
    return supervised(options.jobs, None, sys.stderr.isatty() and not options.quiet)


def check_output(path: str, *inputs: str) -> None:
    if not os.path.isdir(os.path.dirname(path) or "."):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
    if os.path.isfile(path) and any(os.path.samefile(path, source) for source in inputs):
        raise ValueError(f"{path} is an input, and would be overwritten")


def output_file(path: str, *inputs: str) -> AbstractContextManager[IO[str]]:
    check_output(path, *inputs)
    return writing(path)


def regression_scores(predictions: Floats, targets: Floats) -> tuple[float, float]:
    """The mean squared error and the squared correlation, which is NaN if a side is constant."""
    with np.errstate(all="ignore"):
        first, second = predictions - predictions.mean(), targets - targets.mean()
        correlation = (first * second).sum() ** 2 / ((first**2).sum() * (second**2).sum())
        return float(((predictions - targets) ** 2).mean()), float(correlation)
