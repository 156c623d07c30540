"""What threads gain on an idle machine, and what they cost on a busy one."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from sklearn.model_selection import GridSearchCV

import svmcore
from bench.contest import QUICK_ROWS
from bench.measure import best_in_turns
from bench.options import Options
from bench.table import Table, times
from bench.workloads import WORKLOADS, Workload

NAMES = ["a9a-c100", "covtype-50k", "fashion-binary", "fashion", "news-binary"]
MOSTLY_SMO = WORKLOADS["magic"].variant("C=1e4", C=1e4)
SEARCH_ROWS = 6_000


@contextmanager
def one_core_busy() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as process:
        try:
            if hasattr(os, "sched_setaffinity"):
                os.sched_setaffinity(process.pid, [min(os.sched_getaffinity(0))])
            yield
        finally:
            process.kill()


def run(options: Options) -> None:
    table = Table("workload", "machine      ", "1 thread s", "default s", "ratio")
    for workload in options.chosen([*(WORKLOADS[name] for name in NAMES), MOSTLY_SMO]):
        _compare(workload.head(QUICK_ROWS) if options.quick else workload, options, table)


def _compare(workload: Workload, options: Options, table: Table) -> None:
    X, y, *_ = workload.load(options.data)

    def add(machine: str, fit: Callable[[Any], Any], runs: int) -> None:
        models = [svmcore.SVC(**workload.parameters, n_jobs=n_jobs) for n_jobs in (1, None)]
        single, default = best_in_turns([partial(fit, model) for model in models], runs)
        table.add(workload.name, machine, single, default, times(single / default))

    def search(model: svmcore.SVC) -> None:
        grid = GridSearchCV(model, {"C": [1, 10]}, cv=2, n_jobs=2, refit=False)
        grid.fit(X[:SEARCH_ROWS], y[:SEARCH_ROWS])

    add("idle", lambda model: model.fit(X, y), runs=3)
    with one_core_busy():
        add("one core busy", lambda model: model.fit(X, y), runs=2)
    add("GridSearchCV", search, runs=6)  # It is short, and its workers take turns to warm up.
