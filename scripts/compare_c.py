#!/usr/bin/env python3
"""Builds the C examples against cuFFT and against wgfft, and compares their outputs and their times.

It needs an NVIDIA GPU with 8 GB, the CUDA toolkit in NVIDIA's own layout, and NumPy.
"""

import argparse
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

EXAMPLES = Path(__file__).resolve().parent.parent / "crates/wgfft-c/examples"
ARGUMENTS = {
    "convolution": [],
    "transfers": ["--full"],
    "radar": ["--full"],
    "seismic": ["--full"],
    "latency": [],
}
MAX_DIFFERENCE = 1e-6


def build(example: str, flags: list[str], program: Path) -> Path:
    source = EXAMPLES / f"{example}.c"
    subprocess.run(["cc", "-O2", source, *flags, "-lm", "-o", program], check=True)
    return program


def library_flags(headers: Path, folder: Path, *libraries: str) -> list[str]:
    return [f"-I{headers}", f"-L{folder}", f"-Wl,-rpath,{folder}", *libraries]


def compare(example: str, programs: list[Path], runs: int) -> float:
    """Prints a row for each time that the example reports, and returns the outputs' difference."""
    times: dict[str, dict[Path, list[float]]] = defaultdict(lambda: defaultdict(list))
    outputs = [program.with_suffix(".raw") for program in programs]
    for _ in range(runs):
        for program, output in zip(programs, outputs):
            text = subprocess.check_output([program, *ARGUMENTS[example], output], text=True)
            for step, milliseconds in re.findall(r"^(.+): ([\d.]+) ms$", text, re.MULTILINE):
                times[step][program].append(float(milliseconds))
    for step, by_program in times.items():
        wgfft, cufft = (median(by_program[program]) for program in programs)
        print(f"| {example}: {step} | {wgfft:.3g} | {cufft:.3g} | {wgfft / cufft:.2f} |")
    actual, expected = (np.fromfile(output, np.float32).astype(np.float64) for output in outputs)
    return float(np.linalg.norm(actual - expected) / np.linalg.norm(expected))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="the folder that scripts/install-c was given")
    parser.add_argument("--runs", type=int, default=3, help="runs of each program")
    parser.add_argument("--only", choices=ARGUMENTS, action="append", help="an example to run")
    args = parser.parse_args()
    nvcc = shutil.which("nvcc") or sys.exit("error: the CUDA toolkit's nvcc is not on the PATH")
    cuda, prefix = Path(nvcc).resolve().parent.parent, args.prefix.resolve()
    flags = {
        "wgfft": library_flags(prefix / "include/wgfft", prefix / "lib", "-lwgfft"),
        "cufft": library_flags(cuda / "include", cuda / "lib64", "-lcufft", "-lcudart"),
    }

    print("| Step | wgfft ms | cuFFT ms | Over cuFFT |\n| --- | ---: | ---: | ---: |")
    differences = {}
    for example in args.only or ARGUMENTS:
        with TemporaryDirectory() as folder:
            programs = [build(example, flags[name], Path(folder, name)) for name in flags]
            differences[example] = compare(example, programs, args.runs)
    for example, difference in differences.items():
        print(f"{example}: the outputs differ by {difference:.1e}")
    if not all(difference <= MAX_DIFFERENCE for difference in differences.values()):
        sys.exit(f"error: a relative L2 difference exceeds {MAX_DIFFERENCE}")


if __name__ == "__main__":
    main()
