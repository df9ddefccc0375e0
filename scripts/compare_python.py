#!/usr/bin/env python3
"""Time the Python package beside CuPy, SciPy and wgfft from Rust. Needs CuPy and Matplotlib."""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cupy
import numpy as np
import scipy.fft
import wgfft
from bench import run_benchmark
from host_clock import microseconds
from matplotlib.figure import Figure

SIDES = [32, 64, 128, 256, 512, 1024, 2048, 4096]

# The shapes and the batch counts of the cases of 256 MiB on the device.
LARGE_CASES = [((1024,), 32768), ((1024, 1024), 32)]


def noise(*shape: int) -> Any:
    return np.random.default_rng(0).standard_normal((*shape, 2), np.float32).view("c8")[..., 0]


def check(actual: Any, expected: Any) -> None:
    error = np.linalg.norm(np.asarray(actual) - expected) / np.linalg.norm(expected)
    if not error < 1e-6:
        raise SystemExit(f"error: a result is wrong, with a relative error of {error:.1e}")


def report(case: str, own: float, peer: str, other: float) -> None:
    print(f"{case}\t{own:.1f}\t{peer}\t{other:.1f}\t{own / other:.3f}", flush=True)


def square_times(side: int) -> dict[str, float]:
    """Times fft2 of a square array in each way."""
    x = noise(side, side)
    on_device = wgfft.asarray(x)
    check(wgfft.fft2(x), scipy.fft.fft2(x))
    return {
        "SciPy": microseconds(lambda: scipy.fft.fft2(x)),
        "SciPy, all cores": microseconds(lambda: scipy.fft.fft2(x, workers=-1)),
        "CuPy": microseconds(lambda: cupy.fft.fft2(cupy.asarray(x)).get()),
        "wgfft": microseconds(lambda: wgfft.fft2(x)),
        "wgfft, device arrays": microseconds(lambda: wgfft.fft2(on_device), wgfft.synchronize, 100),
    }


def compare_large(shape: tuple[int, ...], batch: int, suite: Path | None) -> None:
    name, x = "x".join(map(str, shape)), noise(batch, *shape)
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as cases:
        print(f"kind\tprecision\tshape\tbatch\nc2c\tf32\t{name}\t{batch}", file=cases, flush=True)
        (row,) = run_benchmark("suite", suite, [cases.name])
    array, axes = wgfft.asarray(x), range(1, x.ndim)
    check(wgfft.fftn(array, axes=axes)[-1], scipy.fft.fftn(x[-1]))
    own = microseconds(lambda: wgfft.fftn(array, axes=axes), wgfft.synchronize, 200)
    report(f"256 MiB of {name} on the device", own, "Rust", float(row["wgfft_us"]))


def compare_small_loops() -> None:
    x = noise(1024)
    own, peer, wait = wgfft.asarray(x), cupy.asarray(x), cupy.cuda.Device().synchronize
    loops: dict[str, Callable[[Any, Any], Any]] = {
        "fft(x)": lambda library, x: library.fft(x),
        "ifft(fft(x) * x)": lambda library, x: library.ifft(library.fft(x) * x),
    }
    for name, step in loops.items():
        check(step(wgfft, own), step(scipy.fft, x))
        mine = microseconds(partial(step, wgfft, own), wgfft.synchronize, 2000)
        theirs = microseconds(partial(step, cupy.fft, peer), wait, 2000)
        report(f"a loop of {name}, 1024 points", mine, "CuPy", theirs)


def process_mebibytes(field: str) -> float:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def report_host_memory() -> None:
    """Prints how far the process grows beyond the input and the result. Each result has 2 GiB."""
    pixels = np.ones((16384, 16384), ">i2")[::-1]
    for name in ("rfft", "rfft2"):
        # This resets the peak that the kernel records.
        Path("/proc/self/clear_refs").write_text("5")
        before = process_mebibytes("VmRSS")
        result_mebibytes = getattr(wgfft, name)(pixels).nbytes / 2**20
        extra = process_mebibytes("VmHWM") - before - result_mebibytes
        print(f"{name} of 16384x16384 reversed big-endian int16: {extra:.0f} MiB more host memory")


def draw(times: dict[int, dict[str, float]], path: Path) -> None:
    figure = Figure(figsize=(7, 4.2), dpi=110, layout="constrained")
    axes = figure.subplots()
    for library in times[SIDES[0]]:
        milliseconds = [row[library] / 1000 for row in times.values()]
        style = "--" if "," in library else "-"
        color = {"S": "tab:gray", "C": "tab:green", "w": "tab:blue"}[library[0]]
        axes.loglog(list(times), milliseconds, style, color=color, marker=".", label=library)
    axes.set_xticks(SIDES, [f"{side}²" for side in SIDES])
    axes.set(xlabel="size of the array", ylabel="time of fft2 in complex64, ms")
    axes.set_title(f"From NumPy array to NumPy array, on {wgfft.get_adapter().name}", fontsize=10)
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", type=Path, help="a built benchmark, to run in place of cargo")
    parser.add_argument("--chart", type=Path, help="draw the time against the size in this file")
    arguments = parser.parse_args()

    print(f"{wgfft.get_adapter()}, CuPy {cupy.__version__}, SciPy {scipy.__version__}")
    report_host_memory()
    print("case\twgfft_us\tpeer\tpeer_us\tratio")
    times = {side: square_times(side) for side in SIDES}
    for side, row in times.items():
        for peer in ("CuPy", "SciPy", "SciPy, all cores"):
            report(f"fft2 of {side}x{side} on the host", row["wgfft"], peer, row[peer])
    for shape, batch in LARGE_CASES:
        compare_large(shape, batch, arguments.suite)
    compare_small_loops()
    if arguments.chart:
        draw(times, arguments.chart)


if __name__ == "__main__":
    main()
