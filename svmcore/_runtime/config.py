"""How many threads to use, and a report of the set-up."""

import os

from svmcore._runtime import backend


def thread_count(n_jobs: int | None) -> int:
    """Threads for `n_jobs`: None and -1 are all usable cores, -2 all but one, and so on."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    # Imported here because work too small for threads never asks, and should not pay for it.
    from joblib import cpu_count

    usable = cpu_count()  # Respects affinity and container quotas.
    limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if limit.isdecimal() and int(limit) > 0:
        usable = min(usable, int(limit))
    return max(1, usable + 1 + (n_jobs or -1))


def show_config() -> None:
    """Print the vector back end in use and the number of threads that `n_jobs=None` means."""
    print(f"vector back end: {backend.CHOSEN} (this CPU supports {', '.join(backend.SUPPORTED)})")
    print(f"threads: {thread_count(None)}")
