"""The threads, time limit and progress bar of one fit."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from svmcore._runtime.monitor import Monitor
from svmcore._runtime.team import Team


@contextmanager
def supervised(n_jobs: int | None, max_time: float | None, verbose: object) -> Iterator[Team]:
    """A team for one fit. The bar shows what the solvers write on `team.monitor`."""
    if not verbose:
        with Team(n_jobs, Monitor(max_time)) as team:
            yield team
        return

    from tqdm.auto import tqdm

    with tqdm(desc="svmcore", unit="problem", total=0) as bar:

        def report(monitor: Monitor) -> None:
            if bar.total != monitor.n_problems:
                bar.reset(monitor.n_problems)  # A notebook's widget learns the total only so.
            bar.n = monitor.n_solved
            left = bar.total - bar.n
            gap = "" if math.isnan(monitor.gap) else f"gap {monitor.gap:.2g}, "
            bar.set_postfix_str(f"{gap}{left} left")

        with Team(n_jobs, Monitor(max_time, report)) as team:
            yield team
            report(team.monitor)
