# mypy: disable-error-code="import-not-found,import-untyped"
"""Time the flow through corners of a segmented volume of your own, from Python, beside PyAMG.

The times are of whole calls on host arrays, with their set-up. It needs the stencl package.
"""

import argparse
import importlib
from functools import partial

import numpy as np
import tifffile

import stencl
from peers.poisson import Pores
from peers.problems import Case
from peers.worker import median_seconds, time_batch


def stencl_row(problem: Pores, device: str) -> str:
    """Give a line of the table."""
    ends = np.zeros(problem.shape, bool)
    ends[0] = ends[-1] = True
    inlet = problem.field(np.zeros(1)).astype(np.uint8)
    solve = partial(stencl.poisson, np.zeros(problem.shape, np.uint8), out=np.ones(problem.shape))
    domain = partial(solve, conductivity=problem.pores, fixed=ends, values=inlet)
    case = Case("", lambda: domain(border="clamp", device=device))
    u, info = case.run()
    problem.check(u)
    ms = median_seconds(case, quick=False) * 1e3
    return (
        f"{device} | {ms:.0f} | {problem.flux(u):.8f} | {info.iterations} | "
        f"{info.device_bytes / u.size:.0f} | {ms * 1e6 / u.size:.1f}"
    )


def peer_rows(problem: Pores) -> list[str]:
    """Give a line for each of PyAMG's ways."""
    rows = []
    for case in importlib.import_module("peers.pyamg").cases(problem):
        seconds, output = time_batch(case, 1)
        u = case.fetch(output)
        problem.check(u)
        rows.append(f"PyAMG, {case.how} | {seconds * 1e3:.0f} | {problem.flux(u):.8f} | | |")
    return rows


def main() -> None:
    """Print a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("volume", help="a TIFF file")
    parser.add_argument("corners", nargs="+", metavar="PHASE:EDGE", help="such as 0:128")
    parser.add_argument("--devices", default="auto", help="selectors, with spaces between")
    parser.add_argument("--pyamg", action="store_true")
    options = parser.parse_args()
    volume = tifffile.imread(options.volume)
    print("| phase | edge | solver | ms | flux | iterations | bytes a cell | ns a cell |")
    print("| --- " * 8 + "|")
    for corner in options.corners:
        phase, edge = map(int, corner.split(":"))
        problem = Pores(volume[:edge, :edge, :edge] == phase)
        rows = [stencl_row(problem, device) for device in options.devices.split()]
        for row in rows + (peer_rows(problem) if options.pyamg else []):
            print(f"| {phase} | {edge} | {row} |", flush=True)


if __name__ == "__main__":
    main()
