"""Compares calls from Python with `stencl bench`, and prints the results as Markdown.

Example: python3 tools/bench/compare/python_overhead.py --stencl build/tools/cli/stencl
"""

import argparse
import functools
import importlib
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import stencl
from peers.problems import Case, Filter, problem_named
from peers.registry import CORE
from peers.worker import median_seconds

CALLS: dict[str, Callable[..., Any]] = {
    "grad3": functools.partial(stencl.gradient, scheme="forward"),
    "lap3": stencl.laplacian,
    "sob3": stencl.sobel,
    "sob2": stencl.sobel,
    "lap2": stencl.laplacian,
    "sob2u8": functools.partial(stencl.sobel, result="components", unnormalized=True, dtype="i2"),
}


class Arrays:
    """Moves arrays to and from one library, and waits for its device."""

    def __init__(self, name: str, device: str) -> None:
        """Take "numpy", "cupy", "torch", or "device" for stencl's own on `device`."""
        library = importlib.import_module("numpy" if name == "device" else name)
        self.put: Callable[[Any], Any] = library.asarray
        self.get: Callable[[Any], Any] = np.asarray
        self.wait: Callable[[Any], object] | None = None
        if name == "device":
            self.put = functools.partial(stencl.to_device, device=device)
            any_array = self.put(np.zeros(1, np.float32))
            self.wait = lambda _: any_array.wait()
        elif name == "cupy":
            self.get = library.asnumpy
            self.wait = lambda _: library.cuda.Device().synchronize()
        elif name == "torch":
            self.put = functools.partial(library.asarray, device="cuda")
            self.get = lambda tensor: tensor.cpu().numpy()
            self.wait = lambda _: library.cuda.synchronize()


def call_microseconds(call: Callable[[], object], arrays: Arrays) -> float:
    """Give the median time that a call keeps its thread."""
    samples = []
    for _ in range(50):
        start = time.perf_counter()
        for _ in range(50):
            call()
        samples.append((time.perf_counter() - start) / 50 * 1e6)
        if arrays.wait:
            arrays.wait(None)
    return statistics.median(samples)


def print_calls(options: argparse.Namespace, arrays: Arrays) -> None:
    """Time whole calls on a tiny image, and on an empty one, which never reaches the device."""
    print("| sobel of | with out=, µs | without, µs |\n| --- | --- | --- |")
    for title, shape in (("0x8, the binding alone", (0, 8)), ("8x8", (8, 8))):
        image = arrays.put(np.zeros(shape, np.float32))
        call = functools.partial(stencl.sobel, image, border="wrap", device=options.device)
        times = [call_microseconds(functools.partial(call, out=o), arrays) for o in (call(), None)]
        print(f"| {title} | {times[0]:.1f} | {times[1]:.1f} |")


def c_milliseconds(options: argparse.Namespace, name: str) -> float:
    """Give the C benchmark's time for one workload."""
    command = [options.stencl, "bench", "--json", "--device", options.device, "--only", name]
    report = json.loads(subprocess.check_output(command + ["--quick"] * options.quick))
    return float(report["workloads"][0]["ms"])


def print_workload(options: argparse.Namespace, arrays: Arrays, name: str) -> None:
    """Time a workload in C and in Python by turns, since a machine's speed drifts."""
    problem = problem_named(name, quick=options.quick)
    assert isinstance(problem, Filter)
    call = functools.partial(CALLS[name], arrays.put(problem.source()), device=options.device)
    out = call()
    problem.check(arrays.get(out))
    filling = Case("out=", functools.partial(call, out=out), wait=arrays.wait)
    allocating = Case("new", call, wait=arrays.wait)
    rounds = [
        (c_milliseconds(options, name), 1e3 * median_seconds(filling, quick=options.quick))
        for _ in range(options.rounds)
    ]
    in_c, in_python = map(statistics.median, zip(*rounds, strict=True))
    fresh = 1e3 * median_seconds(allocating, quick=options.quick)
    print(f"| {name} | {in_c:.4g} | {in_python:.4g} | {in_python / in_c:.2f} | {fresh:.4g} |")


def main() -> None:
    """Print both tables."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--stencl", default="stencl", help="the command (default: on the PATH)")
    parser.add_argument("--device", default="gpu,cpu")
    parser.add_argument("--arrays", choices=("numpy", "device", "cupy", "torch"), default="numpy")
    parser.add_argument("--only", nargs="*", choices=CORE, default=CORE)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="tiny sizes, as a smoke test")
    options = parser.parse_args()
    arrays = Arrays(options.arrays, options.device)
    print_calls(options, arrays)
    if options.only:
        print("\n| workload | C, ms | Python with out=, ms | ratio | without out=, ms |")
        print("| --- | --- | --- | --- | --- |")
    for name in options.only:
        print_workload(options, arrays, name)


if __name__ == "__main__":
    main()
