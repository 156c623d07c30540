"""LinearSVC and LinearSVR against scikit-learn and multi-core LIBLINEAR, all at tol=1e-4."""

import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from sklearn import svm
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from bench import datasets, measure
from bench.contest import OURS, QUICK_ROWS, SKLEARN, Contender
from bench.linear_objective import primal_objective
from bench.options import Options
from bench.table import Table, summarise, times
from bench.workloads import Workload, fashion
from svmcore._runtime.config import thread_count

MULTICORE = Contender("LIBLINEAR-mc", "liblinear.liblinearutil")
OBJECTIVE_ALLOWANCE = 1e-4


def as_stored(data: datasets.Dataset) -> datasets.Dataset:
    return data.with_features(lambda X: X.astype(np.float64))


def with_each_loss(*workloads: Workload) -> list[Workload]:
    plain = {"LinearSVC": "hinge", "LinearSVR": "epsilon_insensitive"}
    return [
        workload.variant(name, loss=prefix + plain[workload.estimator], random_state=0)
        for workload in workloads
        for name, prefix in [("squared", "squared_"), ("plain", "")]
    ]


SCALED = with_each_loss(
    Workload("a9a", "a9a", as_stored, {}, "LinearSVC"),
    Workload("ijcnn1", "ijcnn1", datasets.dense, {}, "LinearSVC"),
    Workload("covtype", "covtype", datasets.unit_range, {}, "LinearSVC"),
    Workload("fashion", "fashion_mnist", fashion, {"C": 0.1}, "LinearSVC"),
    Workload("news20", "news20", datasets.tf_idf, {}, "LinearSVC"),
    Workload("casp", "casp", datasets.standardised_regression, {}, "LinearSVR"),
)
# The peers often stop short on these, so they are kept out of the mean.
UNSCALED = with_each_loss(
    Workload("raw-magic", "magic", datasets.dense, {}, "LinearSVC"),
    Workload("raw-shuttle", "shuttle", datasets.dense, {}, "LinearSVC"),
)


class Result(NamedTuple):
    seconds: float
    objective: float
    megabytes: float  # above the input
    gap: float | None


def _multicore_fit(model: Any, X: Any, y: Any) -> Callable[[], None]:
    """A call that sets the model's coefficients. It leaves out the conversion of X."""
    liblinear = import_module(MULTICORE.module)
    problem = liblinear.problem(y.astype(np.float64), sp.csr_matrix(X))
    squared_hinge = 2 if X.shape[0] >= X.shape[1] else 1  # Primal or dual, as scikit-learn chooses.
    solvers = {"squared_hinge": squared_hinge, "hinge": 3, "squared_epsilon_insensitive": 11}
    flags = f"-s {solvers[model.loss]} -c {model.C} -e {model.tol} -m {thread_count(None)}"

    def fit() -> None:
        trained = liblinear.train(problem, f"{flags} -p 0 -B 1 -q")
        n_models = trained.nr_class if trained.nr_class > 2 else 1
        weights = np.ctypeslib.as_array(trained.w, (X.shape[1] + 1, n_models)).T.copy()
        if n_models > 1:
            weights = weights[np.argsort(trained.get_labels())]
        elif "hinge" in model.loss and trained.get_labels()[0] == y.min():
            weights = -weights
        model.coef_, model.intercept_ = weights[:, :-1], weights[:, -1]

    return fit


def _run(
    contender: Contender, workload: Workload, path: Path, runs: int, limit: float | None
) -> Result:
    warnings.simplefilter("ignore", ConvergenceWarning)
    X, y, _, _ = measure.read_back(path)
    module = svm if contender == MULTICORE else import_module(contender.module)
    model = getattr(module, workload.estimator)(**workload.parameters)
    clone(model).fit(np.eye(2), [0, 1])  # The first fit of a process loads modules.
    measure.forget_peak()
    before = measure.peak_megabytes()
    fit = _multicore_fit(model, X, y) if contender == MULTICORE else lambda: model.fit(X, y)
    with measure.time_limit(limit):
        first = measure.seconds(fit)
    megabytes = measure.peak_megabytes() - before
    seconds = measure.best_seconds(fit, runs, first)
    gap = getattr(model, "duality_gap_", None)
    return Result(seconds, primal_objective(model, X, y), megabytes, gap)


def _play(
    workload: Workload, rivals: list[Contender], options: Options, table: Table
) -> float | None:
    """Print the workload's lines. Returns the ratio, or None if our answer falls short."""
    runs, limit = 1 if options.quick else 3, None
    results: dict[Contender, Result | None] = {}
    with measure.on_disk(workload.load(options.data)) as path:
        for contender in [OURS, *rivals]:
            if contender == MULTICORE and workload.parameters["loss"] == "epsilon_insensitive":
                continue  # It has no threads for this loss.
            arguments = contender, workload.settings(), path, runs, limit
            results[contender] = result = measure.in_own_process(_run, *arguments)
            if options.patience and contender == SKLEARN and result:
                limit = options.patience * result.seconds + 0.5

    ours, *theirs = (result for result in results.values() if result)
    if not (results[OURS] and theirs):
        raise SystemExit(f"A process died on {workload.name}")
    ratio = min(result.seconds for result in theirs) / ours.seconds
    for contender, result in results.items():
        cells: list[object] = ["stopped"]
        if result:
            cells = [result.seconds, times(ratio if contender == OURS else None)]
            cells += [f"{result.objective:.8g}", result.gap, round(result.megabytes)]
        table.add(workload.name if contender == OURS else "", contender.name, *cells)
    allowed = (1 + OBJECTIVE_ALLOWANCE) * min(result.objective for result in theirs)
    return ratio if ours.objective <= allowed and ours.gap <= OBJECTIVE_ALLOWANCE else None


def run(options: Options) -> None:
    rivals = [SKLEARN, MULTICORE] if measure.is_installed("liblinear") else [SKLEARN]
    table = Table("workload", "contender   ", "fit s", "ratio", "objective", "gap", "peak MB")
    ratios, wrong = {}, []
    for workload in options.chosen(SCALED + UNSCALED):
        sized = workload.head(QUICK_ROWS) if options.quick else workload
        ratio = _play(sized, rivals, options, table)
        if ratio is None:
            wrong.append(workload.name)
        elif workload in SCALED:
            ratios[workload.name] = ratio
    print()
    summarise("fit", ratios)
    if wrong:
        raise SystemExit(f"svmcore did not converge, or lost on the objective, on {wrong}")
