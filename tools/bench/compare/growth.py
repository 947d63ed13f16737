#!/usr/bin/env python3
"""Measures files whose stored order is far from the image's: does time grow only with the data?

Exits with 1 if a target is missed. Like files.py, it needs no package and stays small.
"""

import argparse
import gzip
import math
import random
import statistics
import sys
import tempfile
from pathlib import Path

from files import MIB, Cost, run, run_into, verdict

CHANNEL_COUNTS = (72, 288)
GROWTH_TARGET = 1.25  # in the time for each channel
FORTRAN_TARGET = 3  # times C order


def write_diffusion_volume(path: Path, shape: list[int], channels: int) -> None:
    """int16 noise of ten bits, which gzip packs about as well as it does a scan."""
    generator = random.Random(0)
    voxels = math.prod(shape)
    volume = bytearray(generator.randbytes(2 * voxels))
    volume[1::2] = volume[1::2].translate(bytes(value % 4 for value in range(256)))
    sizes = " ".join(map(str, [*reversed(shape), channels]))
    with path.open("wb") as file:
        file.write(
            f"NRRD0004\ntype: int16\nendian: little\nencoding: gzip\ndimension: 4\n"
            f"sizes: {sizes}\nkinds: space space space list\n\n".encode()
        )
        with gzip.GzipFile(fileobj=file, mode="wb", compresslevel=1) as packed:
            for _ in range(channels):
                packed.write(volume)


def write_in_both_orders(options: argparse.Namespace, c_order: Path, fortran_order: Path) -> None:
    """The same bytes under two headers. Their values do not matter to the time."""
    for path in (c_order, fortran_order):
        run(options.stencl, "phantom", path, "--shape", options.shape)
    with fortran_order.open("r+b") as file:
        header = file.readline()
        file.seek(0)
        file.write(header.replace(b"False", b"True "))


def measure_in_turn(options: argparse.Namespace, command: str, sources: list[Path]) -> list[Cost]:
    words = [options.stencl, command, "--max-memory", options.max_memory]
    words += ["--device", options.device] * (command != "convert")
    output = sources[0].with_name("out.npy")
    run_into(output, *words, sources[0])  # compiles the program
    rounds = [[run_into(output, *words, path) for path in sources] for _ in range(options.repeats)]
    costs = [
        Cost(statistics.median(cost.seconds for cost in runs), max(cost.peak_mib for cost in runs))
        for runs in zip(*rounds, strict=True)
    ]
    for path, cost in zip(sources, costs, strict=True):
        print(
            f"  {command:9} {path.name:14} {path.stat().st_size / MIB:5.0f} MiB "
            f"{1000 * cost.seconds:6.0f} ms, peak {cost.peak_mib:.0f} MiB"
        )
    return costs


def compare(options: argparse.Namespace, sources: list[Path], target: float) -> bool:
    met = True
    for command in ("convert", "laplacian"):
        base, other = measure_in_turn(options, command, sources)
        ratio = other.seconds / base.seconds
        print(f"  {ratio:.2f} times as long; at most {target:g}: {verdict(ratio <= target)}")
        met &= ratio <= target
    for path in sources:
        path.unlink()
    return met


def measure_channels(options: argparse.Namespace, folder: Path) -> bool:
    sources = [folder / f"{count}.nrrd" for count in CHANNEL_COUNTS]
    for path, count in zip(sources, CHANNEL_COUNTS, strict=True):
        write_diffusion_volume(path, [int(size) for size in options.volume.split("x")], count)
    print(f"Gzipped NRRD, channels of {options.volume} int16, median of {options.repeats}")
    return compare(options, sources, GROWTH_TARGET * CHANNEL_COUNTS[1] / CHANNEL_COUNTS[0])


def measure_fortran_order(options: argparse.Namespace, folder: Path) -> bool:
    sources = [folder / "c.npy", folder / "fortran.npy"]
    write_in_both_orders(options, *sources)
    print(f"{options.shape} float32 in both orders, median of {options.repeats}")
    return compare(options, sources, FORTRAN_TARGET)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--stencl", default="build/tools/cli/stencl", help="the command")
    parser.add_argument("--device", default="host", help="a selector")
    parser.add_argument("--only", choices=["channels", "fortran"], help="one measurement alone")
    parser.add_argument("--volume", default="60x96x96", help="the shape of one channel")
    parser.add_argument("--shape", default="320x512x512", help="of the array in Fortran order")
    parser.add_argument("--max-memory", default="256M", help="for the command")
    parser.add_argument("--repeats", type=int, default=5, help="of each timing")
    parser.add_argument("--folder", default=".", help="for scratch files")
    options = parser.parse_args()

    met = True
    with tempfile.TemporaryDirectory(prefix="stencl-growth-", dir=options.folder) as folder:
        if options.only != "fortran":
            met &= measure_channels(options, Path(folder))
        if options.only != "channels":
            met &= measure_fortran_order(options, Path(folder))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
