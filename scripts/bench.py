"""Times CUDA calls and runs wgfft's benchmarks, for compare.py and compare_jobs.py."""

import csv
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import cupy

ROOT = Path(__file__).resolve().parent.parent
WARM_UP_SECONDS = 0.3
RUNS = 5
EXECUTIONS_PER_RUN = 10

# This keeps the GPU busy for about half a millisecond, while Python queues the timed executions.
# Otherwise a small transform's time would be that of the Python call.
DELAY = cupy.RawKernel(
    'extern "C" __global__ void delay() { for (auto t = clock64(); clock64() - t < 1000000;); }',
    "delay",
)

Execution = Callable[[], object]


def microseconds(execute: Execution) -> float:
    """Returns the time of one execution in the median run."""

    def run() -> float:
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        DELAY((1,), (1,), ())
        execute()
        start.record()
        for _ in range(EXECUTIONS_PER_RUN):
            execute()
        end.record()
        end.synchronize()
        return float(cupy.cuda.get_elapsed_time(start, end)) * 1e3 / EXECUTIONS_PER_RUN

    warm_at = time.monotonic() + WARM_UP_SECONDS
    while time.monotonic() < warm_at:
        run()
    return statistics.median(run() for _ in range(RUNS))


def run_benchmark(name: str, binary: Path | None, arguments: list[str]) -> list[dict[str, str]]:
    """Returns the rows that a benchmark prints. Cargo builds it unless a binary is given."""
    cargo = ["cargo", "bench", "--manifest-path", str(ROOT / "Cargo.toml"), "--bench", name, "--"]
    command = [str(binary.resolve())] if binary else cargo
    result = subprocess.run(command + arguments, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{result.stdout}error: the benchmark failed")
    return list(csv.DictReader(result.stdout.splitlines(), delimiter="\t"))
