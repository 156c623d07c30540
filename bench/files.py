"""LIBSVM files: the reader against scikit-learn's, and the commands against LIBSVM's."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file

from bench.measure import best_seconds
from bench.options import Options
from bench.table import Table, times
from bench.user_files import file_workloads
from bench.workloads import WORKLOADS, Workload
from svmcore.io import read_data, write_data

QUICK_ROWS = 2_000
# Small whole numbers, short decimals, 17 digits, and long sparse rows.
READ = [WORKLOADS[name] for name in ("a9a", "ijcnn1", "magic", "news-binary")]
TINY = WORKLOADS["magic"].head(270).variant("270 rows")
COMMANDS = [WORKLOADS["a9a"], TINY]
IMPORTS = [sys.executable, "-c", "import numpy, scipy.sparse"]


def run(options: Options) -> None:
    own = file_workloads(options.names)
    chosen = options.chosen([*READ, TINY, *own])
    with tempfile.TemporaryDirectory() as root:
        folders = {w.name: _written(w, Path(root, str(n)), options) for n, w in enumerate(chosen)}
        _compare_readers({name: path for name, path in folders.items() if name != TINY.name})
        if not shutil.which("svm-train"):
            print("The peer svm-train (Debian: libsvm-tools) is not installed, and is skipped.")
        table = Table("whole process", "svmcore s", "LIBSVM s", "ratio", "over imports", "result")
        imports = best_seconds(partial(subprocess.run, IMPORTS, check=True), 5)
        for workload in (w for w in [*COMMANDS, *own] if w.name in folders):
            _compare_commands(workload, folders[workload.name], imports, table)
    print(f"\nImports: python -c '{IMPORTS[-1]}' takes {imports:.3g} s.")


def _written(workload: Workload, folder: Path, options: Options) -> Path:
    data = (workload.head(QUICK_ROWS) if options.quick else workload).load(options.data)
    folder.mkdir()
    write_data(folder / "train", data.X, data.y)
    write_data(folder / "test", data.X_test, data.y_test)
    return folder


def _compare_readers(folders: dict[str, Path]) -> None:
    table = Table("read", "MB", "svmcore s", "sklearn s", "ratio")
    for name, folder in folders.items():
        path, results = folder / "train", []
        ours, theirs = (
            best_seconds(lambda read=read, path=path, kept=results: kept.append(read(path)))
            for read in (read_data, partial(load_svmlight_file, zero_based=False))
        )
        (X, y), (their_X, their_y) = results[0], results[-1]
        if (their_X != X).nnz or not np.array_equal(y, their_y):
            raise SystemExit(f"The two readers disagree on {name}")
        table.add(name, path.stat().st_size / 2**20, ours, theirs, times(theirs / ours))


def _compare_commands(workload: Workload, folder: Path, imports: float, table: Table) -> None:
    """Both run with svm-train's default parameters, and each predicts from its own model."""
    svm_type = "3" if workload.estimator == "SVR" else "0"

    def timed(program: list[str], command: str, owner: str) -> tuple[float, str]:
        model, printed = folder / f"{owner}.model", []
        arguments = {
            "train": ["-s", svm_type, folder / "train", model],
            "predict": [folder / "test", model, folder / "predictions"],
        }
        call = partial(subprocess.check_output, [*program, *arguments[command]], text=True)
        seconds = best_seconds(lambda: printed.append(call()), 5 if owner == "ours" else 1)
        return seconds, printed[0].splitlines()[-1].partition(" (")[0]

    for command in ("train", "predict"):
        ours, result = timed([sys.executable, "-m", "svmcore", command], command, "ours")
        theirs = None
        if shutil.which(f"svm-{command}"):
            theirs, their_result = timed([f"svm-{command}"], command, "theirs")
            result += f" (LIBSVM: {their_result.rpartition(' = ')[2]})"
        ratio = times(theirs and theirs / ours)
        table.add(f"{command} {workload.name}", ours, theirs, ratio, times(ours / imports), result)
