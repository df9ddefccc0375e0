#!/usr/bin/env python3
"""Time the jobs of docs/guide.md in wgfft and in cuFFT in one run, and print the ratios.

Needs an NVIDIA GPU and CuPy. docs/performance.md has the method.
"""

import argparse
import math
import statistics
import timeit
from collections.abc import Callable
from pathlib import Path

import cupy
import numpy
from bench import Execution, microseconds, run_benchmark
from cupy.cuda import cufft

POINTS = 1 << 25
PLANE = 84 * 1680
PACKED = (None, 1, 1, None, 1, 1)


def noise(*shape: int) -> cupy.ndarray:
    reals = cupy.random.standard_normal((*shape, 2), dtype="float32")
    return reals.view("complex64").reshape(shape)


def plan(shape: tuple[int, ...], batch: int, layout: tuple[object, ...] = PACKED) -> cufft.PlanNd:
    return cufft.PlanNd(shape, *layout, cufft.CUFFT_C2C, batch, "C", -1, None)


def host_microseconds(execute: Execution, runs: int) -> float:
    execute()
    return statistics.median(timeit.repeat(execute, number=1, repeat=runs)) * 1e6


def convolve(*shape: int) -> float:
    """Times a transform, a product and an inverse. The filter includes the normalisation."""
    batch = POINTS // math.prod(shape)
    transform, spectrum = plan(shape, batch), noise(*shape)
    source, sink = noise(batch, *shape), noise(batch, *shape)

    def execute() -> None:
        transform.fft(source, sink, cufft.CUFFT_FORWARD)
        cupy.multiply(sink, spectrum, out=sink)
        transform.fft(sink, sink, cufft.CUFFT_INVERSE)

    return microseconds(execute)


def host_to_host() -> float:
    transform, data = plan((1024,), POINTS // 1024), noise(POINTS)
    source, sink = data.get(), numpy.ones(POINTS, "complex64")

    def execute() -> None:
        data.set(source)
        transform.fft(data, data, cufft.CUFFT_FORWARD)
        data.get(out=sink)

    return host_microseconds(execute, 5)


def doppler(stride: int, distance: int, in_place: bool) -> float:
    transform = plan((1024,), 24576, ((1024,), stride, distance, (1024,), 1, 1024))
    source = noise(24576 * 1024)
    sink = source.copy()

    def execute() -> None:
        transform.fft(source, sink, cufft.CUFFT_FORWARD)
        # cuFFT accepts these layouts in place, but then overwrites input that it has not yet read.
        if in_place:
            source.data.copy_from_device_async(sink.data, source.nbytes)

    return microseconds(execute)


def seismic(*shape: int) -> float:
    """Times a loop that calls cuFFT once for each plane."""
    transform, field = plan(shape, 1), noise(2720, PLANE)
    planes = list(field[10:])

    def execute() -> None:
        for plane in planes:
            transform.fft(plane, plane, cufft.CUFFT_INVERSE)

    return microseconds(execute)


def small(from_host: bool) -> float:
    transform = cufft.PlanNd((2048,), *PACKED, cufft.CUFFT_R2C, 1, "C", -1, None)
    source, sink = noise(1024).view("float32"), noise(1025)
    samples, bins = source.get(), sink.get()

    def execute() -> None:
        if from_host:
            source.set(samples)
        transform.fft(source, sink, cufft.CUFFT_FORWARD)
        if from_host:
            sink.get(out=bins)
        cupy.cuda.Stream.null.synchronize()

    return host_microseconds(execute, 5001)


JOBS: dict[str, Callable[[], float]] = {
    "convolve-1024": lambda: convolve(1024),
    "convolve-4096": lambda: convolve(4096),
    "convolve-1024x1024": lambda: convolve(1024, 1024),
    "host-to-host": host_to_host,
    "doppler-contiguous": lambda: doppler(1, 1024, in_place=False),
    "doppler-in-place": lambda: doppler(24576, 1, in_place=True),
    "seismic-lines": lambda: seismic(1680),
    "seismic-planes": lambda: seismic(84, 1680),
    "small-submit-and-wait": lambda: small(from_host=False),
    "small-host-to-host": lambda: small(from_host=True),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=Path, help="a built benchmark, to run in place of cargo")
    print("job\twgfft_us\tcufft_us\tover_cufft")
    for row in run_benchmark("jobs", parser.parse_args().jobs, []):
        job, ours = row["job"], float(row["wgfft_us"])
        theirs = JOBS[job]() if job in JOBS else None
        comparison = f"{theirs:.1f}\t{ours / theirs:.3f}" if theirs else "\t"
        print(f"{job}\t{ours}\t{comparison}", flush=True)


if __name__ == "__main__":
    main()
