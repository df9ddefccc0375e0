#!/usr/bin/env python3
"""Time wgfft, cuFFT and VkFFT on the same cases in one run, and print the ratios.

Needs an NVIDIA GPU, CuPy and pyvkfft. docs/performance.md has the method.
"""

import argparse
import csv
import math
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

import cupy
from bench import ROOT, Execution, microseconds, run_benchmark
from cupy.cuda import cufft
from pyvkfft.cuda import VkFFTApp

CUFFT_TYPES = {
    ("c2c", "f32"): cufft.CUFFT_C2C,
    ("r2c", "f32"): cufft.CUFFT_R2C,
    ("c2r", "f32"): cufft.CUFFT_C2R,
    ("c2c", "f64"): cufft.CUFFT_Z2Z,
    ("r2c", "f64"): cufft.CUFFT_D2Z,
    ("c2r", "f64"): cufft.CUFFT_Z2D,
}


@dataclass
class Case:
    """A row of the suite's output. A kind such as `c2c-columns` is a base and a variant."""

    base: str
    variant: str
    precision: str
    shape: tuple[int, ...]
    batch: int

    @staticmethod
    def of(row: dict[str, str]) -> "Case":
        base, _, variant = row["kind"].partition("-")
        shape = tuple(int(length) for length in row["shape"].split("x"))
        return Case(base, variant, row["precision"], shape, int(row["batch"]))

    @property
    def inverse(self) -> bool:
        return self.base == "c2r" or self.variant == "inverse"

    def arrays(self) -> tuple[cupy.ndarray, cupy.ndarray]:
        """The input and the output, both full of normal noise."""
        full = (self.batch, *self.shape)
        half = (*full[:-1], full[-1] // 2 + 1)
        source = self.noise(half if self.base == "c2r" else full, self.base in ("c2c", "c2r"))
        if self.variant == "in-place":
            return source, source
        return source, self.noise(half if self.base == "r2c" else full, self.base in ("c2c", "r2c"))

    def noise(self, shape: tuple[int, ...], is_complex: bool) -> cupy.ndarray:
        real, pair = (
            ("float32", "complex64") if self.precision == "f32" else ("float64", "complex128")
        )
        if not is_complex:
            return cupy.random.standard_normal(shape, dtype=real)
        return cupy.random.standard_normal((*shape, 2), dtype=real).view(pair).reshape(shape)


def cufft_execution(case: Case) -> Execution | None:
    if (case.base, case.precision) not in CUFFT_TYPES:
        return None
    source, sink = case.arrays()
    if case.variant == "columns":
        layout: tuple[object, ...] = (
            case.shape,
            case.batch,
            1,
            case.shape,
            1,
            math.prod(case.shape),
        )
    else:
        layout = (None, 1, 1, None, 1, 1)
    kind = CUFFT_TYPES[case.base, case.precision]
    plan = cufft.PlanNd(case.shape, *layout, kind, case.batch, "C", -1, None)
    direction = cufft.CUFFT_INVERSE if case.inverse else cufft.CUFFT_FORWARD
    return lambda: plan.fft(source, sink, direction)


def vkfft_execution(case: Case) -> Execution | None:
    if case.variant == "columns":
        return None  # pyvkfft cannot give the two sides different layouts.
    source, sink = case.arrays()
    described = sink if case.base == "c2r" else source
    app = VkFFTApp(
        described.shape,
        described.dtype,
        ndim=len(case.shape),
        inplace=source is sink,
        norm=0,
        r2c=case.base in ("r2c", "c2r"),
        dct=2 if case.base == "dct2" else False,
    )
    transform = app.ifft if case.inverse else app.fft
    return lambda: transform(source, sink)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default_cases = [ROOT / "benches/suite.tsv", ROOT / "benches/extra.tsv"]
    parser.add_argument("cases", nargs="*", type=Path, default=default_cases)
    parser.add_argument(
        "--suite", type=Path, help="a built suite benchmark, to run in place of cargo"
    )
    parser.add_argument(
        "--all", action="store_true", help="time the peers where wgfft cannot run, too"
    )
    args = parser.parse_args()

    rows = run_benchmark("suite", args.suite, args.cases)
    peers = {"cufft": cufft_execution, "vkfft": vkfft_execution}
    ratios: dict[str, list[float]] = {peer: [] for peer in peers}
    added = [column for peer in peers for column in (f"{peer}_us", f"over_{peer}")]
    table = csv.DictWriter(
        sys.stdout, [*(rows[0] if rows else []), *added], delimiter="\t", lineterminator="\n"
    )
    table.writeheader()
    for row in rows:
        ours = None if row["wgfft_us"] == "unsupported" else float(row["wgfft_us"])
        for peer, execution in peers.items():
            execute = execution(Case.of(row)) if ours or args.all else None
            theirs = microseconds(execute) if execute else None
            if theirs:
                row[f"{peer}_us"] = f"{theirs:.1f}"
            if theirs and ours:
                ratios[peer].append(ours / theirs)
                row[f"over_{peer}"] = f"{ours / theirs:.2f}"
        table.writerow(row)
        sys.stdout.flush()

    for peer, values in ratios.items():
        if values:
            mean = statistics.geometric_mean(values)
            print(
                f"over {peer}: geometric mean {mean:.2f}, worst {max(values):.2f}, {len(values)} of {len(rows)} cases",
                file=sys.stderr,
            )


if __name__ == "__main__":
    main()
