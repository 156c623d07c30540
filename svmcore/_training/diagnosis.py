"""Says why a fit stopped short: an error if it left no usable model, else the text of a warning."""

import numpy as np

from svmcore._runtime.types import Integers
from svmcore._solver.progress import Status
from svmcore._training.assembly import Report
from svmcore._training.formulations import Machine
from svmcore._training.kernels import OVERFLOW_MESSAGE

_RESUME = "Raise {0}, or fit again with warm_start=True to go on."
_CAUSES = {
    Status.OUT_OF_STEPS: "it ran out of steps. " + _RESUME.format("max_iter"),
    Status.OUT_OF_TIME: "it ran out of time. " + _RESUME.format("max_time"),
    Status.STALLED: (
        "it stopped making progress, because float64 cannot resolve that tolerance on this "
        "problem. The likely cause is unscaled features, a very large C or kernel values, or a "
        "very small tol."
    ),
    Status.COLLAPSED: (
        "the margin collapsed to zero, because nu is too small for classes that overlap this much. "
        "Raise nu."
    ),
}


def raise_if_unusable(statuses: Integers, machine: Machine) -> None:
    if (statuses == Status.OVERFLOWED).any():
        raise ValueError(OVERFLOW_MESSAGE)
    if (statuses == Status.UNBOUNDED).any():
        cause = (
            "the classes are not separable with this kernel"
            if machine.classifies
            else "no function of this kernel stays within epsilon of all the targets"
        )
        raise ValueError(f"C=inf has no solution: {cause}. Use a finite C.")


def shortfall(report: Report, tol: float) -> str | None:
    statuses, gaps = report.statuses, report.gaps
    short = (statuses != Status.CONVERGED).nonzero()[0]
    if not len(short):
        return None
    worst = short[np.argmax(gaps[short])]
    opening, cause = "Solver terminated early.", _CAUSES[Status(statuses[worst])]
    if gaps[worst] <= tol and statuses[worst] in (Status.OUT_OF_STEPS, Status.OUT_OF_TIME):
        return (
            f"{opening} The model converged, but not the calibration of its probabilities: {cause}"
        )
    if statuses[worst] == Status.OUT_OF_STEPS:  # Users filter warnings by scikit-learn's wording.
        opening = (
            f"Solver terminated early (max_iter={report.n_steps[worst]}).  Consider pre-processing "
            "your data with StandardScaler or MinMaxScaler."
        )
    which = f" on {len(short)} of {len(statuses)} class pairs" if len(statuses) > 1 else ""
    return f"{opening} It missed tol={tol:g}{which}, with a KKT gap of {gaps[worst]:.3g}: {cause}"
