#!/usr/bin/env python3
"""Compile the programs that AMD's and Intel's GPUs are given, and report registers and spills.

It needs clang with rocm-device-libs, and ocloc. It prints a table in Markdown, and fails if a
program does not compile or if a kernel keeps data in scratch memory.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

OPTIONS = ["-cl-std=CL1.2", "-w", "-cl-fp32-correctly-rounded-divide-sqrt"]

# The slow kernel for odd shapes calls a function for each read, and so has a stack.
HAS_A_STACK = "points"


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
    run(
        *["ocloc", "compile", "-file", program, "-device", chip, "-options", " ".join(OPTIONS)],
        *["--format", "zebin", "-out_dir", program.parent, "-output", chip, "-output_no_suffix"],
    )
    (binary,) = (path for path in program.parent.glob(f"{chip}*") if path.suffix in ("", ".bin"))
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


def kernels_of(dumper: Path, sample: str, chip: str) -> list[Kernel]:
    target = TARGETS[chip]
    if sample.endswith("-f64") and not target.has_float64:
        return []
    with tempfile.TemporaryDirectory() as folder:
        run(dumper, target.pci_id, sample, STENCL_DUMP_DIR=folder)
        kernels = []
        for program in sorted(Path(folder).glob("*.cl")):
            kernels += target.compile(program, chip) or sys.exit(f"{sample} has no kernel")
    return kernels


def describe(kernels: list[Kernel]) -> str:
    """The worst of each figure."""
    if not kernels:
        return "no float64"
    lanes = min(kernel.lanes for kernel in kernels)
    room = f"SIMD{lanes}" if lanes else str(max(kernel.registers for kernel in kernels))
    return f"{room}, {max(kernel.scratch for kernel in kernels)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dumper", type=Path, help="tests/vendors/dump_programs in a build")
    parser.add_argument("samples", nargs="*", help="all by default")
    parser.add_argument("--chips", default=",".join(TARGETS), help="of %(default)s")
    parser.add_argument("--each", action="store_true", help="also list every kernel")
    given = parser.parse_intermixed_args()
    chips = given.chips.split(",")
    samples = given.samples or run(given.dumper).split()

    print("| sample | kernels |", " | ".join(chips), "|")
    print("| --- " * (len(chips) + 2) + "|")
    spills = []
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        jobs = [[pool.submit(kernels_of, given.dumper, s, chip) for chip in chips] for s in samples]
        for sample, row in zip(samples, jobs, strict=True):
            cells = [[k for k in job.result() if k.name != HAS_A_STACK] for job in row]
            names = dict.fromkeys(k.name.rpartition("_blocks")[1][1:] or k.name for k in cells[0])
            print(f"| `{sample}` |", ", ".join(names), "|", " | ".join(map(describe, cells)), "|")
            for chip, kernels in zip(chips, cells, strict=True):
                spills += [f"{sample} on {chip}: {k}" for k in kernels if k.scratch]
                if given.each:
                    print(f"    {chip}:", "; ".join(f"{k.name} {describe([k])}" for k in kernels))
            sys.stdout.flush()
    print(*(f"spills: {line}\n" for line in spills), sep="", end="", file=sys.stderr)
    return bool(spills)


if __name__ == "__main__":
    sys.exit(main())
