"""Timing and peak memory, each fit in a process of its own."""

import multiprocessing
import pickle
import resource
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

REPEAT_UNDER_SECONDS = 10

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(["bench", "sklearn.svm", "svmcore._estimators", "sklearnex.svm"])


def is_installed(module: str) -> bool:
    """Whether a peer is there. Says so if it is not."""
    found = find_spec(module) is not None
    if not found:
        print(f"The peer {module} is not installed, and is skipped.")
    return found


def in_own_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """The function's result, or None if its process ended first, as at a `time_limit`."""
    with ProcessPoolExecutor(1, _processes) as pool:
        try:
            return pool.submit(function, *arguments).result()
        except BrokenProcessPool:
            return None


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Ends this process after so long, even inside compiled code."""
    signal.setitimer(signal.ITIMER_REAL, seconds or 0)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)


@contextmanager
def on_disk(data: Any) -> Iterator[Path]:
    """For another process to `read_back` without ever holding two copies."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data")
        with path.open("wb") as file:
            pickle.dump(data, file, protocol=5)
        yield path


def read_back(path: Path) -> Any:
    with path.open("rb") as file:
        return pickle.load(file)


def forget_peak() -> None:
    """Where the system allows it, let `peak_megabytes` start again from the present."""
    if sys.platform == "linux":
        Path("/proc/self/clear_refs").write_text("5")


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    if sys.platform == "linux":  # Unlike `getrusage`, this can be reset.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def best_seconds(call: Callable[[], Any], runs: int = 3, first: float | None = None) -> float:
    """The best of `runs`, unless one is slow. `first` is the time of a run already made."""
    times = [seconds(call) if first is None else first]
    if times[0] < REPEAT_UNDER_SECONDS:
        times += [seconds(call) for _ in range(runs - 1)]
    return min(times)


def best_in_turns(calls: list[Callable[[], Any]], runs: int) -> list[float]:
    """The best time of each. They take turns, so that a slow spell of the machine falls on all."""
    turns = [[seconds(call) for call in calls] for _ in range(runs)]
    return [min(times) for times in zip(*turns, strict=True)]
