"""Times calls by the host's clock, for the scripts that compare the Python package."""

import statistics
import time
from collections.abc import Callable

WARM_UP_SECONDS = 0.3
RUNS = 9

Call = Callable[[], object]


def microseconds(call: Call, wait: Call = lambda: None, calls_per_run: int = 1) -> float:
    """Returns the time of one call in the median run, by the host's clock, with its result freed."""

    def run() -> float:
        start = time.perf_counter()
        for _ in range(calls_per_run):
            call()
        wait()
        return (time.perf_counter() - start) * 1e6 / calls_per_run

    run()
    # An idle GPU lowers its clock, so it is kept busy for a while before it is timed.
    warm_at = time.monotonic() + WARM_UP_SECONDS
    while time.monotonic() < warm_at:
        run()
    return statistics.median(run() for _ in range(RUNS))
