"""Hands the chains of a search to Dask, when joblib has been told to use it."""

import warnings
from typing import Any

from joblib.parallel import get_active_backend

from svmcore._estimators.search_chains import Job, Outcome
from svmcore._runtime.monitor import Monitor
from svmcore._runtime.team import Team


def active_client() -> Any:
    """The client of `joblib.parallel_config(backend="dask")`, or None outside it."""
    return getattr(get_active_backend()[0], "client", None)


def run_on_cluster(
    job: Job, client: Any, monitor: Monitor, problems_each: int
) -> list[list[Outcome]]:
    from dask import delayed
    from distributed import as_completed

    # Scattered data dies with its worker. As a task, the scheduler can hand it out again.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = client.compute(delayed(job, pure=False, traverse=False))
    futures = client.map(_run_chain, job.grid.chains, job=sent, pure=False)
    try:
        for _ in as_completed(futures):
            monitor.n_solved += problems_each
            monitor.check()
        return client.gather(futures)
    finally:
        client.cancel([sent, *futures])


def _run_chain(chain: tuple[int, int], job: Job) -> list[Outcome]:
    # A worker runs a task on each of its threads, so one thread a task fills it exactly.
    with Team(1) as team:
        return job.run_chain(chain, team)
