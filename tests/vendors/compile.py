#!/usr/bin/env python3
"""Compile the programs that AMD's and Intel's GPUs are given, and report registers and spills.

It needs clang with rocm-device-libs, and ocloc. It prints a table in Markdown, and fails if a
program does not compile or if a kernel keeps data in scratch memory.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# As in opencl_build_options().
OPTIONS = ["-cl-std=CL1.2", "-w", "-cl-fp32-correctly-rounded-divide-sqrt"]

# The slow kernel for odd shapes calls a function for each read, and so has a stack.
HAS_A_STACK = "points"

# A program's file is named by its first kernel, which is not always the name of its source.
FAMILIES = {"points": "blocks", "combine": "algebra", "survey": "domain", "sum_bundles": "regions"}


@dataclass(frozen=True)
class Kernel:
    name: str
    registers: int  # 32-bit ones for each work-item, on AMD
    lanes: int  # of a thread, whose 128 registers they share, on Intel
    scratch: int  # bytes for each work-item, of spills and of arrays that stay in memory


def run(*command: str | Path, **variables: str) -> str:
    environment = {**os.environ, **variables}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def numbers(text: str, key: str) -> list[int]:
    return [int(number) for number in re.findall(rf"{key}:\s+(\d+)", text)]


def compile_for_amd(program: Path, chip: str) -> list[Kernel]:
    libraries = os.environ.get("ROCM_BITCODE") or next(Path("/usr/lib").glob("*/amdgcn/bitcode"))
    assembly = run(
        *[os.environ.get("AMD_CLANG", "clang-15"), "-x", "cl", *OPTIONS, "-O3", "-S", "-o", "-"],
        *["-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}", f"--rocm-device-lib-path={libraries}"],
        program,
    )
    notes = assembly.partition("amdhsa.kernels:")[2]
    names = re.findall(r"\.symbol:\s+(\w+)\.kd", notes)
    figures = numbers(notes, r"\.vgpr_count"), numbers(notes, r"\.private_segment_fixed_size")
    return [Kernel(name, used, 0, held) for name, used, held in zip(names, *figures, strict=True)]


def compile_for_intel(program: Path, chip: str) -> list[Kernel]:
    folder = program.with_suffix("")
    options = " ".join([*OPTIONS, "-DFOR_INTEL_GPU"])
    run(
        *["ocloc", "compile", "-file", program, "-device", chip, "-options", options],
        *["--format", "zebin", "-out_dir", folder, "-output", chip, "-output_no_suffix"],
    )
    (binary,) = (path for path in folder.glob(f"{chip}*") if path.suffix in ("", ".bin"))
    notes = binary.read_bytes().decode("latin-1").partition("\nkernels:")[2]
    kernels = []
    for part in re.split(r"\n\S", notes)[0].split("\n  - name:")[1:]:
        name = part.split()[0]
        (lanes,) = numbers(part, "simd_size")
        buffers = re.findall(r"- type: +(\w+)\s+usage: +\w+\s+size: +(\d+)", part)
        # Scratch is a thread's, and global memory a work-item's.
        held = sum(-(-int(size) // (lanes if kind == "scratch" else 1)) for kind, size in buffers)
        if not name.startswith("Intel_Symbol_Table"):
            kernels.append(Kernel(name, 0, lanes, held))
    return kernels


@dataclass(frozen=True)
class Target:
    pci_id: str
    compile: Callable[[Path, str], list[Kernel]]
    has_float64: bool


TARGETS = {
    "gfx90a": Target("1002", compile_for_amd, has_float64=True),
    "gfx1030": Target("1002", compile_for_amd, has_float64=True),
    "tgllp": Target("8086", compile_for_intel, has_float64=False),
    "dg2": Target("8086", compile_for_intel, has_float64=False),
}


@dataclass(frozen=True)
class Program:
    sample: str
    chip: str
    path: Path

    @property
    def family(self) -> str:
        first_kernel = self.path.name.split("-")[1]
        has_totals = "#define HAS_REDUCTIONS 1" in self.path.read_text()
        return FAMILIES.get(first_kernel, first_kernel) + " with totals" * has_totals

    def compile(self) -> list[Kernel]:
        kernels = TARGETS[self.chip].compile(self.path, self.chip)
        judged = [kernel for kernel in kernels if kernel.name != HAS_A_STACK]
        return judged or sys.exit(f"{self.sample} has no kernel on {self.chip}")


Results = dict[Program, list[Kernel]]


def dump(dumper: Path, sample: str, chip: str, scratch: Path) -> list[Program]:
    target = TARGETS[chip]
    if sample.endswith("-f64") and not target.has_float64:
        return []
    folder = scratch / f"{sample}-{chip}"
    run(dumper, target.pci_id, sample, STENCL_DUMP_DIR=str(folder))
    return [Program(sample, chip, path) for path in sorted(folder.glob("*.cl"))]


def one_of_each_family(programs: list[Program], seed: int) -> list[Program]:
    """For each vendor, on one of its chips."""
    alike = defaultdict(list)
    for program in programs:
        alike[TARGETS[program.chip].pci_id, program.family].append(program)
    chooser = random.Random(seed)
    return [chooser.choice(candidates) for candidates in alike.values()]


def describe(kernels: list[Kernel]) -> str:
    """The worst of each figure."""
    if not kernels:
        return "no float64"
    lanes = min(kernel.lanes for kernel in kernels)
    room = f"SIMD{lanes}" if lanes else str(max(kernel.registers for kernel in kernels))
    return f"{room}, {max(kernel.scratch for kernel in kernels)}"


def print_table(results: Results, chips: list[str]) -> None:
    print("| sample | families |", " | ".join(chips), "|")
    print("| --- " * (len(chips) + 2) + "|")
    for sample in dict.fromkeys(program.sample for program in results):
        own = [program for program in results if program.sample == sample]
        families = ", ".join(sorted({program.family for program in own}))
        cells = [[k for p in own if p.chip == chip for k in results[p]] for chip in chips]
        print(f"| `{sample}` | {families} |", " | ".join(map(describe, cells)), "|")


def print_kernels(results: Results) -> None:
    for program, kernels in results.items():
        figures = "; ".join(f"{kernel.name} {describe([kernel])}" for kernel in kernels)
        print(f"{program.sample} on {program.chip}: {figures}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumper", type=Path, help="tests/vendors/dump_programs in a build")
    parser.add_argument("samples", nargs="*", help="all by default")
    parser.add_argument("--chips", default=",".join(TARGETS), help="of %(default)s")
    parser.add_argument("--each", action="store_true", help="list every kernel, with no table")
    parser.add_argument("--seed", type=int, help="list one program of each family for each vendor")
    given = parser.parse_intermixed_args()
    chips = given.chips.split(",")
    if unknown := set(chips) - set(TARGETS):
        parser.error(f"no such chip: {', '.join(sorted(unknown))}")
    samples = given.samples or run(given.dumper).split()

    with tempfile.TemporaryDirectory() as scratch:
        programs = [
            program
            for sample in samples
            for chip in chips
            for program in dump(given.dumper, sample, chip, Path(scratch))
        ]
        if given.seed is not None:
            programs = one_of_each_family(programs, given.seed)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = dict(zip(programs, pool.map(Program.compile, programs), strict=True))
        if given.each or given.seed is not None:
            print_kernels(results)
        else:
            print_table(results, chips)

    spills = [(p, kernel) for p, kernels in results.items() for kernel in kernels if kernel.scratch]
    for program, kernel in spills:
        print(
            f"{kernel.name} of {program.sample} has {kernel.scratch} bytes of scratch memory on "
            f"{program.chip}: see src/backend/vendors.h and kernels-cl/prelude/quirks.cl",
            file=sys.stderr,
        )
    return bool(spills)


if __name__ == "__main__":
    sys.exit(main())
