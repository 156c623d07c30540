"""SVCCV and SVRCV against GridSearchCV, over the fastest peer and over our own estimator.

`--patience 0` leaves out the peers, which take most of the time.
"""

import warnings
from importlib import import_module
from typing import Any

import joblib
import numpy as np
from sklearn.model_selection import GridSearchCV

import svmcore
from bench import measure
from bench.contest import OURS, QUICK_ROWS, Contender, peers
from bench.datasets import Dataset
from bench.options import Options
from bench.table import Table, summarise, times
from bench.workloads import WORKLOADS, Workload

N_JOBS = 2
OUR_RUNS = 2  # The best counts. A peer's search takes minutes, and runs once.
SEARCHED = [
    WORKLOADS["magic"],
    WORKLOADS["letter"],
    WORKLOADS["a9a"].head(10_000),
    WORKLOADS["california"],
]


def _timed(search: Any, X: Any, y: Any, runs: int) -> tuple[float, Any]:
    return min(measure.seconds(lambda: search.fit(X, y)) for _ in range(runs)), search.cv_results_


def _our_search(workload: Workload, data: Dataset) -> tuple[float, Any]:
    """The default grid: 6 values of C and 5 of gamma, on 5 folds."""
    search = getattr(svmcore, f"{workload.estimator}CV")(refit=False, n_jobs=N_JOBS)
    return _timed(search, data.X, data.y, OUR_RUNS)


def _estimator(contender: Contender, workload: Workload, **parameters: Any) -> Any:
    return getattr(import_module(contender.module), workload.estimator)(**parameters)


def _fastest_peer(workload: Workload, data: Dataset, points: list[dict[str, float]]) -> Contender:
    """By a fit and a prediction at the middle of the grid: a search by each would take an hour."""

    def cost(peer: Contender) -> float:
        X, cut = data.X.astype(peer.dtype), len(data.y) * 4 // 5
        model = _estimator(peer, workload, **points[len(points) // 2 + 2])
        return measure.seconds(lambda: model.fit(X[:cut], data.y[:cut]).predict(X[cut:]))

    return min(peers(), key=cost)


def _grid_search(
    contender: Contender, workload: Workload, data: Dataset, points: list[dict[str, float]]
) -> tuple[float, Any]:
    grid = [{name: [value] for name, value in point.items()} for point in points]
    search = GridSearchCV(_estimator(contender, workload), grid[:1], n_jobs=N_JOBS, refit=False)
    X = data.X.astype(contender.dtype)
    search.fit(X[:500], data.y[:500])  # The workers start and import before the clock does.
    search.set_params(param_grid=grid)
    return _timed(search, X, data.y, OUR_RUNS if contender is OURS else 1)


def _on_dask(workload: Workload, data: Dataset) -> tuple[float, Any]:
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=N_JOBS, **options) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        _our_search(workload, data.head(500))
        return _our_search(workload, data)


def run(options: Options) -> None:
    warnings.simplefilter("ignore", UserWarning)
    table = Table(
        "workload", "search                  ", "seconds", "ours is", "mean scores differ by"
    )
    ratios: dict[str, dict[str, float]] = {
        "over our own estimator": {},
        "over the fastest peer": {},
    }
    for workload in options.chosen(SEARCHED):
        data = (workload.head(QUICK_ROWS) if options.quick else workload).load(options.data)
        ours, results = _our_search(workload, data)
        table.add(workload.name, f"{workload.estimator}CV", ours)
        points, contenders = results["params"], [OURS]
        if options.patience != 0:
            contenders.append(_fastest_peer(workload, data, points))
        others = {
            f"GridSearchCV, {contender.name}": _grid_search(contender, workload, data, points)
            for contender in contenders
        }
        for by_workload, (seconds, _) in zip(ratios.values(), others.values(), strict=False):
            by_workload[workload.name] = seconds / ours
        if measure.is_installed("distributed"):
            others[f"{workload.estimator}CV on Dask"] = _on_dask(workload, data)
        for name, (seconds, theirs) in others.items():
            difference = np.abs(theirs["mean_test_score"] - results["mean_test_score"]).max()
            table.add("", name, seconds, times(seconds / ours), f"{difference:.5f}")
    print()
    for what, by_workload in ratios.items():
        summarise(f"against GridSearchCV {what}", by_workload)
