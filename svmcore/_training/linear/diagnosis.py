"""Says why a linear fit stopped short."""

import math
from collections.abc import Sequence

from svmcore._runtime.monitor import Monitor
from svmcore._solver.linear.problem import Goal, Solution


def raise_if_overflowed(solution: Solution) -> None:
    if math.isnan(solution.gap):
        raise ValueError(
            "The solver overflowed: the features, the targets or C are too large for float64. "
            "Scale the data or lower C."
        )


def is_stuck(solution: Solution, goal: Goal, monitor: Monitor) -> bool:
    """Whether it stalled or overflowed, rather than converging or reaching a limit."""
    at_limit = solution.n_iter >= goal.max_iter or monitor.out_of_time()
    return math.isnan(solution.gap) or (solution.gap > goal.tol and not at_limit)


def shortfall(
    gaps: Sequence[float], n_iters: Sequence[int], goal: Goal, monitor: Monitor
) -> str | None:
    """The text of a warning, unless every problem converged."""
    short = [(gap, n_iter) for gap, n_iter in zip(gaps, n_iters, strict=True) if gap > goal.tol]
    if not short:
        return None
    gap, n_iter = max(short)
    if n_iter >= goal.max_iter or monitor.out_of_time():
        limit = "max_iter" if n_iter >= goal.max_iter else "max_time"
        cause = f"it reached {limit}. Raise that, or go on from here with warm_start=True."
    else:
        cause = (
            "rounding errors ended its progress. Centre and scale the features, or try a smaller "
            "C or a larger tol."
        )
    which = f" for {len(short)} of {len(gaps)} classes" if len(gaps) > 1 else ""
    return (
        f"The solver failed to converge{which}. After {n_iter} iterations the relative duality gap "
        f"was {gap:.3g} for tol={goal.tol:g}: {cause}"
    )
