"""Print and check the registers, spills and dispatches of plans on stub GPUs.

scripts/rigs/stub-gpus runs this, with cargo's messages about the unit tests on standard input.
"""

import argparse
import json
import math
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TEST = "runtime::tests::stub_gpus::the_kernels_of_each_case_compile"
MAX_SPILLS_IN_A_KERNEL = 32
QUICK_STEP = 37


@dataclass(frozen=True)
class Target:
    profile: str
    # The names of the driver's statistics.
    registers: str
    spills: str
    max_spilling_share: float = 0.05
    max_dispatch_ratio: float = 1.12
    # Some drivers count halves of registers, or vectors of four.
    registers_per_count: float = 1
    # The stub gives every NVIDIA chip the same name and id, so not every family can be recognised.
    forces_profile: bool = False


TARGETS = {
    "nv-e7": Target("kepler", "Number of GPRs", "Spills to memory", 0.15, 1.30),
    "nv-134": Target("maxwell", "Number of GPRs", "Spills to memory"),
    "nv-174": Target("turing", "Number of GPRs", "Spills to memory", forces_profile=True),
    "amd-polaris10": Target("gcn", "VGPRs", "Spilled VGPRs"),
    "amd-navi21": Target("rdna", "VGPRs", "Spilled VGPRs"),
    "amd-navi31": Target("rdna", "VGPRs", "Spilled VGPRs"),
    "amd-gfx1201": Target("rdna", "VGPRs", "Spilled VGPRs"),
    "intel-5917": Target("intel-gen9", "Max live registers", "Spills", 0.15),
    "intel-9a49": Target("intel-xe", "Max live registers", "Spills"),
    "intel-56a0": Target("intel-xe", "Max live registers", "Spills"),
    "apple-m1": Target("apple", "GPRs", "Spills", registers_per_count=0.5),
    "adreno-660": Target("adreno-600", "Registers used", "STP Count", 0.15, registers_per_count=4),
    "adreno-740": Target("adreno-700", "Registers used", "STP Count", registers_per_count=4),
}


@dataclass
class Kernel:
    description: str
    registers: int = 0
    spills: int | None = None


@dataclass
class Case:
    list_name: str
    description: str
    dispatches: int
    h100_dispatches: int
    # This is empty if the case is not in the sample.
    kernels: list[Kernel] = field(default_factory=list)

    def spills(self) -> int:
        return max((kernel.spills or 0 for kernel in self.kernels), default=0)


@dataclass
class Run:
    adapter: str = ""
    profile: str = ""
    cases: list[Case] = field(default_factory=list)


def parse(output: str, target: Target) -> Run:
    """Read the lines that src/runtime/tests/stub_gpus.rs describes."""
    run = Run()
    kernels: dict[str, Kernel] = {}
    for line in output.splitlines():
        match line.split("\t"):
            case ["ADAPTER", adapter, profile]:
                run.adapter, run.profile = adapter, profile
            case ["CASE", list_name, description, own, h100]:
                run.cases.append(Case(list_name, description, int(own), int(h100)))
            case ["KERNEL", number, description]:
                run.cases[-1].kernels.append(kernels.setdefault(number, Kernel(description)))
            # wgpu compiles some pipelines of its own when the device opens.
            case ["STATISTICS", *pairs] if run.cases:
                statistics = dict(pair.split("=") for pair in pairs)
                kernel = run.cases[-1].kernels[-1]
                count = int(statistics[target.registers])
                kernel.registers = math.ceil(count * target.registers_per_count)
                kernel.spills = int(statistics[target.spills])
    if not kernels or any(kernel.spills is None for kernel in kernels.values()):
        sys.exit(f"error: the driver gave no statistics for some kernels:\n{output}")
    return run


def compile_cases(name: str, program: str, environment: dict[str, str]) -> Run:
    command = [str(ROOT / "scripts/rigs/on-stub-gpu"), name, program]
    command += ["--ignored", "--nocapture", "--exact", TEST]
    forced = {"WGFFT_PROFILE": TARGETS[name].profile} if TARGETS[name].forces_profile else {}
    variables = forced | dict(os.environ) | environment
    result = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"error: the test failed on {name}:\n{result.stdout[-2000:]}{result.stderr}")
    return parse(result.stdout, TARGETS[name])


def report_list(name: str, list_name: str, cases: list[Case]) -> list[str]:
    """Print the row of one list on one target, and return the limits that it exceeds."""
    target = TARGETS[name]
    compiled = [case for case in cases if case.kernels]
    spilling = sum(case.spills() > 0 for case in compiled)
    most_spills = max(case.spills() for case in cases)
    registers = max((kernel.registers for case in cases for kernel in case.kernels), default=0)
    dispatches = sum(case.dispatches for case in cases)
    ratio = dispatches / sum(case.h100_dispatches for case in cases)
    share = f"{spilling} of {len(compiled)}"
    print(f"{name:14}{list_name:10}{share:>15}{most_spills:13}{registers:16}", end="")
    print(f"{dispatches:12}{ratio:11.3f}", flush=True)

    # A sample fails only if it has more spilling cases than the whole list may have.
    failures = {
        "too many cases spill": spilling > target.max_spilling_share * len(cases),
        "a kernel has too many spills": most_spills > MAX_SPILLS_IN_A_KERNEL,
        "there are too many dispatches": ratio > target.max_dispatch_ratio,
    }
    return [f"{name}, {list_name}: {text}" for text, has_failed in failures.items() if has_failed]


def print_kernels(run: Run, is_verbose: bool) -> None:
    """Print the kernels that spill, or all of them."""
    for case in run.cases:
        for kernel in case.kernels:
            if kernel.spills or is_verbose:
                figures = f"{kernel.spills} spills, {kernel.registers} registers"
                print(f"    {case.description}: {figures}, {kernel.description}")


def report(name: str, run: Run, is_verbose: bool) -> list[str]:
    failures = []
    if run.profile != (os.environ.get("WGFFT_PROFILE") or TARGETS[name].profile):
        failures.append(f"{name}: {run.adapter} got the profile {run.profile}")
    for list_name in dict.fromkeys(case.list_name for case in run.cases):
        cases = [case for case in run.cases if case.list_name == list_name]
        failures += report_list(name, list_name, cases)
    # A sample is too small for the limits on each list, but it does show if most cases spill.
    compiled = [case for case in run.cases if case.kernels]
    if sum(case.spills() > 0 for case in compiled) > len(compiled) / 2:
        failures.append(f"{name}: most of the compiled cases spill")
    print_kernels(run, is_verbose)
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/rigs/stub-gpus")
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--quick", action="store_true", help="compile only a sample of the cases")
    parser.add_argument("--verbose", action="store_true", help="print every kernel")
    parser.add_argument("--cases", type=Path, action="append", help="use this TSV file's cases")
    args = parser.parse_args()
    names = args.targets or list(TARGETS)
    if unknown := set(names) - set(TARGETS):
        parser.error(f"unknown targets {sorted(unknown)}: use some of {', '.join(TARGETS)}")

    messages = [json.loads(line) for line in sys.stdin]
    programs = {m["target"]["name"]: m["executable"] for m in messages if m.get("executable")}
    lists = args.cases or [ROOT / "benches/suite.tsv", ROOT / "benches/spills.tsv"]
    sample = os.environ.get("WGFFT_TEST_SAMPLE", "0")
    step = QUICK_STEP if args.quick and sample != "all" else 1

    def run(name: str) -> Run:
        # Each target gets another sample.
        first = int(sample) + 3 * list(TARGETS).index(name) if step > 1 else 0
        environment = {
            "WGFFT_STUB_LISTS": os.pathsep.join(map(str, lists)),
            "WGFFT_STUB_SAMPLE": f"{first}/{step}",
        }
        return compile_cases(name, programs["wgfft"], environment)

    print(f"{'target':14}{'list':10} spilling cases  most spills  most registers", end="")
    print("  dispatches  over h100")
    failures = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for name, result in zip(names, pool.map(run, names)):
            failures += report(name, result, args.verbose)
    if failures:
        sys.exit("\n".join(f"error: {failure}" for failure in failures))


if __name__ == "__main__":
    main()
