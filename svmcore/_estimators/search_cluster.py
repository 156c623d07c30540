"""Hands the chains of a search to Dask, when joblib has been told to use it."""

import warnings
from itertools import islice
from typing import Any

from joblib.parallel import get_active_backend

from svmcore._estimators.search_chains import Job, Outcomes
from svmcore._runtime.monitor import Monitor
from svmcore._runtime.team import Team
from svmcore._training.search import Chain


def active_client() -> Any:
    """The client of `joblib.parallel_config(backend="dask")`, or None outside it."""
    return getattr(get_active_backend()[0], "client", None)


def run_on_cluster(job: Job, client: Any, monitor: Monitor, problems_each: int) -> list[Outcomes]:
    from dask import delayed
    from distributed import as_completed

    # Scattered data dies with its worker. As a task, the scheduler can hand it out again.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = client.compute(delayed(job, pure=False, traverse=False))
    chains = job.grid.chains
    if _thread_count(client) > 2 * len(chains):  # Sharing values only halves the work.
        chains = [single for chain in chains for single in chain.apart()]
    futures, running = [], as_completed(with_results=True)
    waiting = iter(chains)

    def fill_idle_threads() -> None:
        for chain in islice(waiting, max(_thread_count(client) - running.count(), 0)):
            futures.append(client.submit(_run_chain, chain, sent, pure=False))
            running.add(futures[-1])

    try:
        # Chains are few and unequal. Given all at once, Dask queues them behind each other on the
        # worker that has the data, so every worker gets the data, and a chain when it is free.
        client.replicate(sent, len(chains))
        fill_idle_threads()
        for _, outcomes in running:
            fill_idle_threads()
            monitor.n_solved += problems_each * sum(map(len, outcomes.values()))
            monitor.check()
        return client.gather(futures)
    finally:
        client.cancel([sent, *futures])


def _thread_count(client: Any) -> int:
    """Asked anew each time, since workers come and go."""
    return max(sum(client.nthreads().values()), 1)


def _run_chain(chain: Chain, job: Job) -> Outcomes:
    # A worker runs a task on each of its threads, so one thread a task fills it exactly.
    with Team(1) as team:
        return job.run_chain(chain, team)
