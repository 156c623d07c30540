"""Shares the threads and the cache among problems. The shares of cache ignore the thread count."""

from typing import TypeAlias

import numpy as np

from svmcore._kernels.kernel import Kernel
from svmcore._runtime.team import Team
from svmcore._runtime.types import Integers
from svmcore._solver.batch import Batch
from svmcore._solver.cache import block_bytes
from svmcore._solver.problems import Limits, Problems, Solutions, Start
from svmcore._solver.solver import Solver
from svmcore._tuning import kernel as tuning

Solvers: TypeAlias = dict[tuple[Kernel, Team], Solver]


def solve(
    kernel: Kernel,
    problems: Problems,
    start: Start | None,
    limits: Limits,
    team: Team,
    kept: Solvers | None = None,
    n_series: int = 1,
) -> Solutions:
    """Solve all the problems: small ones side by side, large ones in turn on all threads.

    Calls on the same rows may pass the same `kept`, to reuse a solver's memory and, for a single
    problem, its cache.
    The problems may be `n_series` series end to end, each on the same rows as the first. Those at
    one place in the series then share their kernel values, if the kernel can.
    """
    start = start or Start.from_guess(np.zeros_like(problems.linear))
    n_problems = len(problems.totals)
    solutions = Solutions(
        b=start.guess,
        scores=start.known_scores,
        offsets=np.empty_like(problems.totals),
        gaps=np.empty(n_problems),
        errors=np.zeros(n_problems) + start.errors,
        linear_terms=np.empty(n_problems),
        squared_norms=np.empty(n_problems),
        n_steps=np.zeros(n_problems, np.intp),
        statuses=np.empty(n_problems, np.intp),
        kernel_counts=np.zeros((n_problems, 2), np.intp),
    )
    n_members = n_series if kernel.sums_many else 1
    n_bundles = n_problems // n_members
    batch = Batch(problems, n_members, start, limits, solutions)
    starts = problems.starts[: n_bundles + 1]
    sizes = (starts[1:] - starts[:-1]) * problems.linear.shape[1]
    largest = int(sizes.max())
    budget = int(min(limits.cache_size * 2**20, 2**60))
    share, at_once = share_cache(budget, sizes)
    runs = _split_into_runs(sizes.tolist(), kernel.cycles_per_value)
    solvers = {} if kept is None else kept
    for outdated in solvers.keys() - {(kernel, team)}:
        del solvers[outdated]

    def solve_run(run: tuple[int, int], lane: Team) -> None:
        if (kernel, lane) not in solvers:
            solvers[kernel, lane] = Solver(kernel, largest, n_members, share, lane, n_bundles == 1)
        batch.solve(solvers[kernel, lane], *run)
        lane.monitor.n_solved += (run[1] - run[0]) * n_members

    team.map(solve_run, runs, 1 if kernel.runs_python else at_once)
    return solutions


def share_cache(budget: int, sizes: Integers) -> tuple[int, int]:
    """The bytes that each problem of these sizes may use, and how many may then run at once."""
    largest = int(sizes.max())
    shares = min(len(sizes), tuning.CACHE_SHARES)
    fewest = 1 if largest**2 > tuning.DOMINANT_SHARE * np.square(sizes, dtype=float).sum() else 2
    needed = block_bytes(largest // tuning.ROWS_PER_CACHED_ROW, 4)
    while shares > fewest and needed > budget // shares:
        shares = max(shares // 2, fewest)
    share = budget // shares
    return share, max(shares, budget // block_bytes(largest, 8))


def _split_into_runs(sizes: list[int], cycles_per_value: float) -> list[tuple[int, int]]:
    """Ranges of problems, each enough work to be worth handing to a thread."""
    runs, first, cycles = [], 0, 0.0
    for index, size in enumerate(sizes):
        cycles += size * min(size, tuning.TYPICAL_SOURCES) * (cycles_per_value + 2)
        if cycles >= tuning.RUN_CYCLES or index == len(sizes) - 1:
            runs.append((first, index + 1))
            first, cycles = index + 1, 0.0
    return runs
