"""Compares calls from Python with `stencl bench`, and prints the results as Markdown.

Example: python3 tools/bench/compare/python_overhead.py --stencl build/tools/cli/stencl
"""

import argparse
import functools
import importlib
import json
import resource
import statistics
import subprocess
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import stencl
from peers.fused import fused_problem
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
CHAIN_LENGTH = 10


@stencl.fuse
def heat(u: Any, *, dt: float) -> Any:
    """Take one explicit step of the heat equation."""
    return u + dt * stencl.laplacian(u)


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


def print_beside_c(options: argparse.Namespace, case: Case, name: str, runs: int = 1) -> None:
    """Time a case and as many runs of a workload in C by turns, since a machine's speed drifts."""
    case.run()
    rounds = [
        (runs * c_milliseconds(options, name), 1e3 * median_seconds(case, quick=options.quick))
        for _ in range(options.rounds)
    ]
    in_c, in_python = map(statistics.median, zip(*rounds, strict=True))
    print(f"| {case.how} | {in_c:.4g} | {in_python:.4g} | {in_python / in_c:.2f} |")


def print_workload(options: argparse.Namespace, arrays: Arrays, name: str) -> None:
    """Time a workload into an array that is there, and into new ones."""
    problem = problem_named(name, quick=options.quick)
    assert isinstance(problem, Filter)
    call = functools.partial(CALLS[name], arrays.put(problem.source()), device=options.device)
    out = call()
    problem.check(arrays.get(out))
    filling = functools.partial(call, out=out)
    print_beside_c(options, Case(f"{name} with out=", filling, wait=arrays.wait), name)
    print_beside_c(options, Case(name, call, wait=arrays.wait), name)


def print_chain(options: argparse.Namespace, arrays: Arrays) -> None:
    """Time filters that each read the new result of the last."""
    problem = problem_named("lap2", quick=options.quick)
    assert isinstance(problem, Filter)
    source = arrays.put(problem.source())

    def chain() -> object:
        image = source
        for _ in range(CHAIN_LENGTH):
            image = CALLS["lap2"](image, device=options.device)
        return image

    case = Case(f"a chain of {CHAIN_LENGTH} lap2", chain, wait=arrays.wait)
    print_beside_c(options, case, "lap2", CHAIN_LENGTH)


def print_steps(options: argparse.Namespace, arrays: Arrays) -> None:
    """Time many steps of a small image."""
    problem = fused_problem("heat2-512", quick=options.quick)
    source = arrays.put(problem.inputs()[0])
    call = functools.partial(heat, source, dt=0.2, steps=problem.steps, device=options.device)
    problem.check(arrays.get(call()))
    print_beside_c(options, Case("heat2-512", call, wait=arrays.wait), "heat2-512")


def print_memory(options: argparse.Namespace, arrays: Arrays) -> None:
    """Make many calls that each give a new array, and never wait."""
    image = arrays.put(np.zeros((8, 8), np.float32))

    def use_after(calls: int) -> tuple[int, int]:
        for _ in range(calls):
            stencl.laplacian(image, device=options.device)
        peak_kib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak_kib, stencl.counters(options.device).allocations

    calls = 100 if options.quick else 100_000
    before, after = use_after(calls // 10), use_after(calls)
    print(
        f"\n{calls:,} calls added {after[0] - before[0]} KiB to the peak memory, and made "
        f"{after[1] - before[1]} allocations on the device."
    )


def main() -> None:
    """Print the tables."""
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
    print_memory(options, arrays)  # before large arrays raise the peak
    print("\n| workload | C, ms | Python, ms | ratio |\n| --- | --- | --- | --- |")
    for name in options.only:
        print_workload(options, arrays, name)
    print_chain(options, arrays)
    print_steps(options, arrays)


if __name__ == "__main__":
    main()
