#!/usr/bin/env python3
"""Measures the 3D Laplacian from file to file: its time beside cp, and its peak memory.

Exits with 1 if a target is missed. It needs no package: a child's peak memory starts from its
parent's, so this process has to stay small.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

MIB = 1 << 20
TIME_TARGET = 1.5  # times cp
MEMORY_LIMIT_MIB = 256
MEMORY_NOISE_MIB = 4  # between two runs of one command
PLANE_SIDE = 1024
PLANE_BYTES = 4 * PLANE_SIDE * PLANE_SIDE


class Cost(NamedTuple):
    seconds: float
    peak_mib: float


def run(*words: object) -> Cost:
    started = time.perf_counter()
    with subprocess.Popen([str(word) for word in words]) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status != 0:
        sys.exit(f"failed: {process.args!r}")
    return Cost(seconds, usage.ru_maxrss / (MIB if sys.platform == "darwin" else 1024))


def run_into(output: Path, *words: object) -> Cost:
    """Each run makes a new file, since freeing an old one takes time of its own."""
    cost = run(*words, output)
    output.unlink()
    return cost


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def compare_with_cp(options: argparse.Namespace, folder: Path) -> bool:
    source, output = folder / "in.npy", folder / "out.npy"
    run(options.stencl, "phantom", source, "--shape", options.shape)
    laplacian = (options.stencl, "laplacian", "--device", options.device, source)
    run_into(output, *laplacian)  # compiles the program
    pairs = [
        (run_into(output, "cp", source).seconds, run_into(output, *laplacian).seconds)
        for _ in range(options.repeats)
    ]
    source.unlink()
    copying, filtering = (statistics.median(times) for times in zip(*pairs, strict=True))
    met: bool = filtering <= TIME_TARGET * copying
    print(f"{options.shape} float32, .npy to .npy, median of {options.repeats}")
    print(f"  cp         {1000 * copying:6.0f} ms")
    print(f"  laplacian  {1000 * filtering:6.0f} ms")
    print(f"  {filtering / copying:.2f} times cp; at most {TIME_TARGET}: {verdict(met)}")
    return met


def peak_of(options: argparse.Namespace, folder: Path, planes: int, side: int) -> float:
    """The input is a sparse file. The output is written in full."""
    source = folder / "in.raw"
    with source.open("wb") as file:
        file.truncate(4 * planes * side * side)
    return run_into(
        folder / "out.npy",
        *(options.stencl, "laplacian", "--device", options.device, source),
        *("--raw", f"{planes}x{side}x{side}:float32", "--max-memory", f"{MEMORY_LIMIT_MIB}M"),
    ).peak_mib


def measure_memory(options: argparse.Namespace, folder: Path) -> bool:
    peak_of(options, folder, 32, 32)  # compiles the program
    footprint = peak_of(options, folder, 32, 32)
    print(f"Peak memory with --max-memory {MEMORY_LIMIT_MIB}M")
    print(f"  tiny volume {footprint:5.0f} MiB, the driver's footprint")
    peaks = []
    for gib in (options.gib / 10, options.gib):
        planes = max(1, round(gib * 1024 * MIB / PLANE_BYTES))
        peaks.append(peak_of(options, folder, planes, PLANE_SIDE))
        print(f"  {gib:7.1f} GiB {peaks[-1]:5.0f} MiB")
    under = max(peaks) < footprint + MEMORY_LIMIT_MIB
    flat = peaks[1] <= peaks[0] + MEMORY_NOISE_MIB
    print(f"  under the limit and the footprint: {verdict(under)}")
    print(f"  no more for ten times the volume: {verdict(flat)}")
    return under and flat


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--stencl", default="build/tools/cli/stencl", help="the command")
    parser.add_argument("--device", default="opencl:cpu", help="a selector")
    parser.add_argument("--only", choices=["time", "memory"], help="one measurement alone")
    parser.add_argument("--shape", default="512x512x512", help="of the volume that is timed")
    parser.add_argument("--repeats", type=int, default=7, help="of each timing")
    parser.add_argument("--gib", type=float, default=4, help="the larger volume of the memory test")
    parser.add_argument("--folder", default=".", help="for scratch files; cp must not clone there")
    options = parser.parse_args()

    met = True
    with tempfile.TemporaryDirectory(prefix="stencl-files-", dir=options.folder) as folder:
        if options.only != "memory":
            met &= compare_with_cp(options, Path(folder))
        if options.only != "time":
            met &= measure_memory(options, Path(folder))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
