"""Runs `stencl bench` and other libraries in one go, and prints the results as Markdown.

Example: python3 tools/bench/compare/compare.py cpu --stencl build/tools/cli/stencl --json cpu.json
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import first_calls
from peers.registry import ALL_WIDE, GROUPS, SUITES, Peer
from results import Results
from tables import document

# JAX would otherwise take most of the GPU's memory, and each PyTorch a process for every core.
ENVIRONMENT = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", "TORCHINDUCTOR_COMPILE_THREADS": "1"}
WIDE_PROCESSES = 8
# They share the workloads about evenly, to compile them side by side.
WIDE_PARTS = ("blur*", "log3*", "sobel3*", "corr*")
NARROW_PARTS = ("narrow-sobel,narrow-laplacian", "narrow-blur")
WARM_UP_PARTS = {
    "wide": WIDE_PARTS,
    "narrow": NARROW_PARTS,
    "all": (
        *("grad3*", "lap3*", "sob3*,gaussian", "sob2,sob2-*", "lap2*,poisson", "sob2u8*"),
        *(*WIDE_PARTS, *NARROW_PARTS, "sigma", "kernel", "tensor", "missing"),
        *("fused", "own", "heavy"),
    ),
}


def execute(command: Sequence[str], timeout: float) -> tuple[str, str]:
    """Give what a command printed and, if it ended badly, why."""
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            check=False,
            timeout=timeout,
            cwd=Path(__file__).parent,
            env=ENVIRONMENT | dict(os.environ),
        )
    except subprocess.TimeoutExpired as error:
        return (error.stdout or b"").decode(), f"it took over {timeout:g} s"
    except OSError as error:
        return "", str(error)
    errors = done.stderr.decode(errors="replace")
    sys.stderr.write(errors)
    last_words = errors.strip().rpartition("\n")[2]
    trouble = f"exit status {done.returncode}: {last_words}" if done.returncode else ""
    return done.stdout.decode(), trouble


def stencl_command(options: argparse.Namespace, device: str, only: str) -> list[str]:
    """Give the command that benchmarks stencl."""
    return [options.stencl, "bench", "--json", "--device", device, "--only", only]


def peer_command(options: argparse.Namespace, peer: Peer, workloads: Sequence[str]) -> list[str]:
    """Give the command that benchmarks a peer."""
    flags = ["--compiles"] * peer.compiles + ["--cpu"] * (options.suite == "cpu")
    return [sys.executable, "-m", "peers.worker", peer.name, *workloads, *flags]


def chosen_workloads(peer: Peer, only: str) -> list[str]:
    """Give those of the peer's workloads that `stencl bench --only` would choose."""
    words = only.split(",")
    by_group = {name for word in words for name in GROUPS.get(word, ())}
    return [
        name
        for name in peer.workloads
        if "all" in words or name in by_group or any(fnmatchcase(name, word) for word in words)
    ]


def bench_words(options: argparse.Namespace) -> list[str]:
    """Give the words of --only that are for `stencl bench`."""
    return [word for word in options.only.split(",") if not word.startswith(first_calls.GROUP)]


def run_bench(options: argparse.Namespace, device: str) -> dict[str, Any]:
    """Give the report of `stencl bench`, or as much of it as came before a crash."""
    only = ",".join(bench_words(options))
    if not only:
        return {"workloads": [], "trouble": ""}
    command = stencl_command(options, device, only) + ["--quick"] * options.quick
    output, trouble = execute(command, options.timeout)
    for ending in ("", "]}"):
        try:
            return {**json.loads(output + ending), "trouble": trouble}
        except json.JSONDecodeError:
            continue
    return {"workloads": [], "trouble": trouble or "its output is not JSON"}


def run_stencl(options: argparse.Namespace, device: str) -> dict[str, Any]:
    """Give all of stencl's figures on a device."""
    report = run_bench(options, device)
    report["workloads"] += first_calls.measure(
        options.stencl, device, options.only, quick=options.quick, timeout=options.timeout
    )
    return report


def run_peer(options: argparse.Namespace, peer: Peer) -> dict[str, Any]:
    """Give a peer's report, with a failure for each workload that it did not get to."""
    names = chosen_workloads(peer, options.only)
    command = peer_command(options, peer, names) + ["--quick"] * options.quick
    output, trouble = execute(command, options.timeout)
    rows = [json.loads(line) for line in output.splitlines() if line.startswith('{"name"')]
    rows += [{"name": name, "status": "failed", "reason": trouble} for name in names[len(rows) :]]
    return {"version": rows[0].get("version"), "workloads": rows}


def warm_ups(options: argparse.Namespace, peer: Peer) -> list[list[str]]:
    """Give commands that compile a peer's programs. The many wide ones share processes."""
    names = [name for name in chosen_workloads(peer, options.only) if name not in GROUPS["poisson"]]
    wide = [name for name in names if name in ALL_WIDE]
    shares = [wide[first::WIDE_PROCESSES] for first in range(min(len(wide), WIDE_PROCESSES))]
    return [peer_command(options, peer, [name]) for name in names if name not in wide] + [
        [*peer_command(options, peer, share), "--quick"] for share in shares
    ]


def fill_caches(options: argparse.Namespace, peers: Sequence[Peer]) -> None:
    """Compile on all cores first, so that the timed runs, one by one, find their programs made."""
    commands = [command for peer in peers if peer.caches for command in warm_ups(options, peer)]
    parts = [part for word in bench_words(options) for part in WARM_UP_PARTS.get(word, [word])]
    ours = [
        [*stencl_command(options, device, part), "--quick"]
        for device in options.devices
        for part in parts
    ]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for command in ours + commands:
            pool.submit(execute, command, options.timeout)


def parse_arguments() -> argparse.Namespace:
    """Read the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--stencl", default="stencl", help="the command (default: on the PATH)")
    parser.add_argument("--json", type=Path, help="a file for the results, saved after each step")
    parser.add_argument(
        "--only", default="all", help="as for stencl bench, or first (default: all)"
    )
    parser.add_argument("--device", action="append", dest="devices", help="may be repeated")
    parser.add_argument("--peers", help="names with commas between, or none (default: all)")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, as a smoke test")
    parser.add_argument("--timeout", type=float, default=1200, help="for each step, in seconds")
    options = parser.parse_args()

    suite = SUITES[options.suite]
    options.devices = options.devices or suite.devices
    if Path(options.stencl).is_file():
        options.stencl = str(Path(options.stencl).resolve())
    known = [peer.name for peer in suite.peers]
    names = options.peers.split(",") if options.peers else known
    if not set(names) <= {*known, "none"}:
        parser.error(f"the peers are {', '.join(known)}")
    options.peers = [
        peer for peer in suite.peers if peer.name in names and chosen_workloads(peer, options.only)
    ]
    return options


def main() -> int:
    """Run every step. The exit status is 1 if any failed; a missed target is not a failure."""
    options = parse_arguments()
    data: dict[str, Any] = {"suite": options.suite, "stencl": {}, "peers": {}}
    start = time.perf_counter()

    def finish_step(title: str) -> None:
        print(f"{time.perf_counter() - start:4.0f} s  {title}", file=sys.stderr)
        if options.json:
            options.json.write_text(json.dumps(data, indent=1) + "\n")

    if options.suite == "gpu" and not options.quick:
        fill_caches(options, options.peers)
        finish_step("compiled")
    for device in options.devices:
        data["stencl"][device] = run_stencl(options, device)
        finish_step(f"stencl on {device}")
    for peer in options.peers:
        data["peers"][peer.title] = run_peer(options, peer)
        finish_step(peer.title)
    results = Results(data)
    print(document(results))
    return 1 if results.failures() else 0


if __name__ == "__main__":
    sys.exit(main())
