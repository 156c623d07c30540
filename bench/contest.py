"""Runs svmcore and its peers on kernel workloads, and tabulates what each achieved."""

import warnings
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bench import measure
from bench.optimality import optimality
from bench.options import Options
from bench.table import Table, summarise, times
from bench.workloads import Workload

QUICK_ROWS = 2_500
GAP_ALLOWANCE = 1.1


class Contender(NamedTuple):
    name: str
    module: str
    dtype: str = "float64"


OURS = Contender("svmcore", "svmcore")
SKLEARN = Contender("sklearn", "sklearn.svm")
ONEDAL = [Contender(f"oneDAL f{bits}", "sklearnex.svm", f"float{bits}") for bits in (32, 64)]


def peers() -> list[Contender]:
    return [*ONEDAL, SKLEARN] if measure.is_installed("sklearnex") else [SKLEARN]


@dataclass
class Result:
    fit: float
    megabytes: float  # above the input
    gap: float
    objective: float
    largest_coefficient: float
    predict: dict[str, float] = field(default_factory=dict)  # by the type of the input
    evaluations: int | None = None
    hit_rate: float | None = None


def _run(
    contender: Contender,
    workload: Workload,
    path: Path,
    runs: int,
    predicts: bool,
    limit: float | None,
) -> Result:
    if contender != OURS:
        warnings.simplefilter("ignore")
    X, y, X_test, _ = measure.read_back(path)
    given = X.astype(contender.dtype, copy=False)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y)) if workload.weighted else None
    model = getattr(import_module(contender.module), workload.estimator)(**workload.parameters)

    def fit() -> None:
        model.fit(given, y, sample_weight=weights)

    measure.forget_peak()
    before = measure.peak_megabytes()
    with measure.time_limit(limit):
        first = measure.seconds(fit)
    megabytes = measure.peak_megabytes() - before
    seconds = measure.best_seconds(fit, runs, first)

    predict = {}
    for dtype in ("float64", "float32") if contender == OURS else (contender.dtype,):
        if predicts:
            rows = X_test.astype(dtype)
            predict[dtype] = measure.best_seconds(lambda rows=rows: model.predict(rows), runs)
    gaps, objectives = optimality(model, X, y, weights, contender.dtype)
    largest = abs(model.dual_coef_).max() if len(model.support_) else 0
    counts = (getattr(model, name, None) for name in ("n_kernel_evaluations_", "cache_hit_rate_"))
    return Result(seconds, megabytes, gaps.max(), objectives.sum(), largest, predict, *counts)


class Contest:
    """One table, and the ratios behind it."""

    def __init__(
        self, options: Options, rivals: list[Contender], runs: int = 3, predicts: bool = False
    ) -> None:
        self.options, self.rivals, self.predicts = options, rivals, predicts
        self.runs = 1 if options.quick else runs
        self.ratios: dict[str, dict[str, float]] = {"fit": {}, "float64": {}, "float32": {}}
        self.wrong: list[str] = []
        headings = ["workload", "contender ", "fit s", "ratio", "true gap", "objective", "peak MB"]
        headings += ["M values", "hit rate"]
        if predicts:
            headings += ["predict f64 s", "ratio", "predict f32 s", "ratio"]
        self.table = Table(*headings)

    def play(self, workloads: list[Workload]) -> None:
        for workload in workloads:
            self._play_one(workload.head(QUICK_ROWS) if self.options.quick else workload)
        print()
        for what, ratios in self.ratios.items():
            summarise(what if what == "fit" else f"predict, {what}", ratios)
        if self.wrong:
            raise SystemExit(f"svmcore's true gap is over {GAP_ALLOWANCE} x tol on {self.wrong}")

    def _play_one(self, workload: Workload) -> None:
        tol = workload.parameters.get("tol", 1e-3)
        with measure.on_disk(workload.load(self.options.data)) as path:
            ours = self._result(OURS, workload, path, None)
            if ours is None:
                raise SystemExit(f"svmcore's process died on {workload.name}")
            theirs = workload
            if (
                workload.estimator == "NuSVC"
            ):  # Their tol applies before the division by the margin.
                theirs = workload.variant("", tol=tol / ours.largest_coefficient)
            finished, stopped = self._play_rivals(theirs, path, ours)

        name = workload.name
        if ours.gap > GAP_ALLOWANCE * tol:
            self.wrong.append(name)
        elif finished or stopped:
            fits = [result.fit for result in finished.values()] or stopped.values()
            self.ratios["fit"][name] = min(fits) / ours.fit
            for dtype, seconds in ours.predict.items():
                if rival := [r.predict[dtype] for r in finished.values() if dtype in r.predict]:
                    self.ratios[dtype][name] = min(rival) / seconds
        self._print(name, OURS, ours, {what: r.get(name) for what, r in self.ratios.items()})
        for rival, result in finished.items():
            self._print("", rival, result, {})
        for rival, limit in stopped.items():
            self.table.add("", rival.name, f"> {limit:.3g}")

    def _play_rivals(
        self, workload: Workload, path: Path, ours: Result
    ) -> tuple[dict[Contender, Result], dict[Contender, float]]:
        """The results of those that finished, and how long the others were given."""
        finished: dict[Contender, Result] = {}
        stopped = {}
        for rival in self.rivals:
            if rival in ONEDAL and not workload.runs_on_onedal:
                continue
            limit = None
            # Prediction needs a model of each type of input, however slow its fit.
            needed = self.predicts and not any(rival.dtype in r.predict for r in finished.values())
            if self.options.patience and not needed:
                fastest = min([result.fit for result in finished.values()], default=20 * ours.fit)
                limit = self.options.patience * fastest + 0.5
            if result := self._result(rival, workload, path, limit):
                finished[rival] = result
            elif limit:
                stopped[rival] = limit
            else:
                print(f"{rival.name}'s process died on {workload.name}")
        return finished, stopped

    def _result(
        self, contender: Contender, workload: Workload, path: Path, limit: float | None
    ) -> Result | None:
        settings = workload.settings()
        return measure.in_own_process(
            _run, contender, settings, path, self.runs, self.predicts, limit
        )

    def _print(
        self, name: str, contender: Contender, result: Result, ratios: dict[str, Any]
    ) -> None:
        cells = [name, contender.name, result.fit, times(ratios.get("fit")), f"{result.gap:.2g}"]
        cells += [f"{result.objective:.7g}", round(result.megabytes)]
        cells += [result.evaluations and result.evaluations / 1e6, result.hit_rate]
        for dtype in ("float64", "float32") if self.predicts else ():
            cells += [result.predict.get(dtype), times(ratios.get(dtype))]
        self.table.add(*cells)
