"""When threads are worth starting, waking and waiting for."""

CYCLES_TO_START_THREAD = 2e6  # of work seen so far, for each thread started
CYCLES_TO_WAKE_THREAD = 1e5  # of work in this job, for each thread woken
SPIN_SECONDS = 1e-4  # about what sleeping and waking would cost
