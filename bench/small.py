"""Where the call itself is the cost: small fits, and predicting one row."""

from functools import partial

from sklearn import svm

import svmcore
from bench.measure import best_in_turns
from bench.options import Options
from bench.table import Table, times
from bench.workloads import WORKLOADS

NAMES = ["magic", "a9a", "letter", "fashion-binary", "california", "a9a-linear"]
SIZES = [50, 200, 800, 2_000]
LARGE_MODEL = "a9a"  # over 10,000 support vectors


def run(options: Options) -> None:
    table = Table("call", "rows", "vectors", "svmcore ms", "sklearn ms", "ratio")
    runs = 3 if options.quick else 9

    def compare(call: str, n_rows: int, model: svmcore.SVC, ours: partial, theirs: partial) -> None:
        our_time, their_time = best_in_turns([ours, theirs], runs)
        ratio = times(their_time / our_time)
        table.add(call, n_rows, len(model.support_), 1e3 * our_time, 1e3 * their_time, ratio)

    for workload in options.chosen(WORKLOADS[name] for name in NAMES):
        data = workload.load(options.data)
        models = [
            getattr(library, workload.estimator)(**workload.parameters)
            for library in (svmcore, svm)
        ]
        for size in SIZES:
            X, y, *_ = data.head(size)
            compare(
                f"fit {workload.name}", size, models[0], *(partial(m.fit, X, y) for m in models)
            )
            if size == 200:
                calls = (partial(model.predict, data.X_test[:1]) for model in models)
                compare(f"predict {workload.name}", 1, models[0], *calls)
        if workload.name == LARGE_MODEL and not options.quick:
            # So small a C makes every row of the rarer class a support vector, and the fit short.
            X, y, *_ = data.head(21_500)
            fitted = [model.set_params(C=1e-3).fit(X, y) for model in models]
            calls = (partial(model.predict, data.X_test[:1]) for model in fitted)
            compare(f"predict {workload.name}", 1, fitted[0], *calls)
