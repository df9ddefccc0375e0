#!/usr/bin/env python3
"""Time wgfft.signal beside cupyx.scipy.signal on device arrays, and check both against SciPy."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import scipy.signal
import wgfft
from host_clock import Call, microseconds

CALLS_PER_RUN = 20
MAX_ERROR = 2e-6

ROW_LENGTH = 4096
SEGMENT = 1024
TAPS, DOWN = scipy.signal.firwin(129, 1 / 8).astype(np.float32), 8


class Job(NamedTuple):
    """A call on one long signal or on rows. It takes a module like `scipy.signal`, and the array."""

    name: str
    takes_rows: bool
    call: Callable[[Any, Any], Any]


JOBS = [
    Job("welch", False, lambda signal, x: signal.welch(x, nperseg=SEGMENT)[1]),
    Job("zoom_fft", True, lambda signal, x: signal.zoom_fft(x, [0.25, 0.5], 1024)),
    Job("hilbert", True, lambda signal, x: signal.hilbert(x)),
    Job("resample", True, lambda signal, x: signal.resample(x, 3072, axis=-1)),
]


def relative_error(actual: Any, expected: Any) -> float:
    if actual.shape != expected.shape:
        raise SystemExit(f"error: a result has the shape {actual.shape}, not {expected.shape}")
    return float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))


class Comparison:
    """Holds the signal on the host and on both libraries' devices, and prints a line for each job."""

    def __init__(self, samples: int, calls_per_run: int, uses_cupy: bool) -> None:
        self.host = np.random.default_rng(0).standard_normal(samples, np.float32)
        self.own, self.calls_per_run, self.cupy = wgfft.asarray(self.host), calls_per_run, None
        if uses_cupy:
            import cupy
            import cupyx.scipy.signal

            self.cupy, self.peer_signal = cupy, cupyx.scipy.signal
            self.peer, self.peer_taps = cupy.asarray(self.host), cupy.asarray(TAPS)

    def compare(self, job: Job) -> None:
        """Checks the first and the last row, or the whole result of a long signal."""
        shape, checked = ((-1, ROW_LENGTH), [0, -1]) if job.takes_rows else ((-1,), slice(None))
        expected = job.call(scipy.signal, self.host.reshape(shape)[checked].astype(np.float64))
        own = self.own.reshape(shape)
        error = relative_error(np.asarray(job.call(wgfft.signal, own))[checked], expected)
        peer = None
        if self.cupy:
            rows = self.peer.reshape(shape)
            peer = self.time_peer(lambda: job.call(self.peer_signal, rows), checked, expected)
        self.report(job.name, lambda: job.call(wgfft.signal, own), error, peer)

    def compare_stream(self) -> None:
        """Each call pushes the whole signal and finishes it, which gives all of `upfirdn`'s results."""
        stream = wgfft.signal.FirStream(TAPS, DOWN)
        expected = scipy.signal.upfirdn(TAPS, self.host.astype(np.float64), 1, DOWN)

        def call() -> list[Any]:
            return [stream.push(self.own), stream.finish()]

        error = relative_error(np.concatenate([np.asarray(part) for part in call()]), expected)
        peer = None
        if self.cupy:
            arguments = self.peer_taps, self.peer, 1, DOWN
            peer = self.time_peer(lambda: self.peer_signal.upfirdn(*arguments), ..., expected)
        self.report("FirStream, upfirdn", call, error, peer)

    def time_peer(
        self, call: Callable[[], Any], checked: Any, expected: Any
    ) -> tuple[float, float]:
        """Returns CuPy's time and its error."""
        assert self.cupy is not None
        error = relative_error(call().get()[checked], expected)
        return microseconds(call, self.cupy.cuda.Device().synchronize, self.calls_per_run), error

    def report(self, name: str, call: Call, error: float, peer: tuple[float, float] | None) -> None:
        if not error < MAX_ERROR:
            raise SystemExit(f"error: {name} is wrong, with a relative error of {error:.1e}")
        own = microseconds(call, wgfft.synchronize, self.calls_per_run)
        line = f"{name}\t{own:.1f}\t{error:.1e}"
        if peer is not None:
            line += f"\t{peer[0]:.1f}\t{peer[1]:.1e}\t{own / peer[0]:.3f}"
        print(line, flush=True)

    def report_scratch(self) -> None:
        wgfft.plan_cache.clear()
        wgfft.signal.welch(self.own, nperseg=SEGMENT)
        scratch = wgfft.plan_cache.info().scratch_bytes
        print(f"welch has {scratch} bytes of scratch, {scratch / self.own.nbytes:.2%} of its input")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    names = [*(job.name for job in JOBS), "stream"]
    parser.add_argument("--jobs", nargs="+", choices=names, default=names)
    parser.add_argument("--mebibytes", type=int, default=256, help="the size of the signal")
    parser.add_argument("--calls", type=int, default=CALLS_PER_RUN, help="the calls between waits")
    parser.add_argument("--no-cupy", action="store_true", help="time only wgfft")
    parser.add_argument("--explain", action="store_true", help="print each function's plans")
    arguments = parser.parse_args()
    if min(arguments.mebibytes, arguments.calls) < 1:
        parser.error("--mebibytes and --calls must be at least 1")

    comparison = Comparison(arguments.mebibytes << 18, arguments.calls, not arguments.no_cupy)
    peer = f", CuPy {comparison.cupy.__version__}" if comparison.cupy else ""
    print(
        f"{wgfft.get_adapter()}{peer}, SciPy {scipy.__version__}, {arguments.mebibytes} MiB of f32"
    )
    print("job\twgfft_us\twgfft_error" + ("\tcupy_us\tcupy_error\tratio" if peer else ""))
    for job in JOBS:
        if job.name in arguments.jobs:
            comparison.compare(job)
    if "stream" in arguments.jobs:
        comparison.compare_stream()
    if arguments.explain:
        print(wgfft.plan_cache)
    if "welch" in arguments.jobs:
        comparison.report_scratch()


if __name__ == "__main__":
    main()
