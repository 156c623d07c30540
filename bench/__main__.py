"""The command line of the benchmarks."""

import argparse
import os
import platform
from importlib import import_module
from pathlib import Path

import svmcore
from bench.options import Options

# Each is a module with `run(options)`.
SUITES = {
    "kernel": "fit and predict on the thirteen workloads",
    "variants": "the other estimators, kernels and options, and a large cache",
    "sweep": "inputs far from the tuned ones, in search of cliffs",
    "small": "fits of 50 to 2,000 rows, and one row predicted",
    "threads": "one thread against all, on an idle machine and a busy one",
    "search": "SVCCV and SVRCV against GridSearchCV, and on a Dask cluster",
    "scale": "the largest data sets and unscaled ones, svmcore alone",
    "files": "reading LIBSVM files, and the commands as whole processes",
    "linear": "LinearSVC and LinearSVR, against multi-core LIBLINEAR too",
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description="Time svmcore against its peers, and check every answer.",
        epilog="suites:\n" + "\n".join(f"  {name:10}{about}" for name, about in SUITES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "names",
        nargs="*",
        metavar="workload",
        help="a name, or your own LIBSVM file for the kernel and files suites (default: all)",
    )
    parser.add_argument("--suite", choices=SUITES, default="kernel")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder of .npz data sets")
    parser.add_argument("--quick", action="store_true", help="fewer rows, and each run once")
    parser.add_argument(
        "--patience",
        type=float,
        metavar="X",
        help="stop a peer's fit once it has taken X times as long as the fastest peer's",
    )
    parser.add_argument("--chart", type=Path, metavar="PNG", help="also draw the ratios")
    arguments = vars(parser.parse_args())
    suite, options = arguments.pop("suite"), Options(**arguments)
    if options.data and not options.data.is_dir():
        parser.error(f"--data {options.data} is not a folder")

    print(f"{platform.machine()}, {os.cpu_count()} cores, svmcore {svmcore.__version__}")
    svmcore.show_config()
    if options.data is None and not any(Path(name).is_file() for name in options.names):
        print("No --data: the data sets are seeded, generated problems of the same shapes.")
    import_module(f"bench.{suite}").run(options)


if __name__ == "__main__":
    main()
