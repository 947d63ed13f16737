"""Times one peer in a process of its own, and prints a line of JSON for each workload."""

import argparse
import importlib
import json
import statistics
import time
import traceback
from types import ModuleType
from typing import Any

from peers.problems import Case, Problem, problem_named

BATCH_SECONDS = 0.01
SLOW_SECONDS = 3.0


def time_batch(case: Case, runs: int) -> tuple[float, Any]:
    """Give the seconds that each of `runs` runs took, and the last one's result."""
    start = time.perf_counter()
    for _ in range(runs):
        output = None  # lets the peer's allocator use the memory again
        output = case.run()
    if case.wait:
        case.wait(output)
    return (time.perf_counter() - start) / runs, output


def median_seconds(case: Case, *, quick: bool) -> float:
    """Time a warm case as `stencl bench` does: queued work in batches, and slow work seldom."""
    once = time_batch(case, 1)[0]
    if quick or once > 1:
        return once
    runs = min(int(BATCH_SECONDS / once) + 1, 50) if case.wait else 1
    samples = min(max(int(0.3 / once), 3), 9)
    return statistics.median(time_batch(case, runs)[0] for _ in range(samples))


def measure_case(case: Case, problem: Problem, options: argparse.Namespace) -> dict[str, Any]:
    """Check and time one case."""
    seconds, output = time_batch(case, 1)
    notes = (case.problem or problem).check(case.fetch(output))
    del output
    if options.compiles or seconds < SLOW_SECONDS:
        seconds = median_seconds(case, quick=options.quick)
    return {"status": "ok", "ms": seconds * 1e3, "how": ", ".join([case.how, *notes])}


def describe(error: Exception) -> str:
    """Log the whole error, and give a line about it."""
    traceback.print_exception(error)
    return " ".join(f"{type(error).__name__}: {error}".split())[:300]


def measure(peer: ModuleType, name: str, options: argparse.Namespace) -> dict[str, Any]:
    """Give the peer's fastest right way to do a workload. One that fails costs no other."""
    problem = problem_named(name, quick=options.quick, cpu=options.cpu)
    tried = []
    try:
        for case in peer.cases(problem):
            try:
                tried.append(measure_case(case, problem, options))
            except Exception as error:
                tried.append({"status": "failed", "how": case.how, "reason": describe(error)})
    except Exception as error:
        tried.append({"status": "failed", "reason": describe(error)})
    best = min(tried, key=lambda row: row.get("ms", float("inf")))
    return {"name": name, "shape": problem.shape, "version": peer.VERSION, **best, "tried": tried}


def main() -> None:
    """Run the workloads named on the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer")
    parser.add_argument("workloads", nargs="+")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--cpu", action="store_true", help="the sizes that stencl has on a CPU")
    parser.add_argument("--compiles", action="store_true")
    options = parser.parse_args()
    peer = importlib.import_module(f"peers.{options.peer}")
    for name in options.workloads:
        print(json.dumps(measure(peer, name, options)), flush=True)


if __name__ == "__main__":
    main()
