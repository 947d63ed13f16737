"""Prints the results of compare.py as Markdown.

Example: python3 tools/bench/compare/tables.py cpu.json
"""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from results import Results, Row
from targets import FIGURES, Target, targets_for

PERCENTAGES = ("share", "paired_share", "of_core", "of_read")
NOT_FIGURES = ("name", "group", "status", "shape", "ms", "bytes", "gbps", "share")


def number(value: float, key: str = "") -> str:
    """Write a figure with about three digits."""
    if key in PERCENTAGES:
        return f"{value:.0%}"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _stencl_cell(row: Row) -> str:
    if "ms" not in row:
        return str(row.get("status", ""))
    details = [number(row["share"], "share")] if "share" in row else []
    details += [f"{key} {number(row[key], key)}" for key in row if key not in NOT_FIGURES]
    return number(row["ms"]) + (f" ({', '.join(details)})" if details else "")


def _peer_cell(results: Results, peer: str, workload: str) -> str:
    row = results.row(peer, workload)
    if "ms" not in row:
        return str(row.get("status", ""))
    speedups = (results.speedup(device, workload, peer) for device in results.devices)
    ratios = ", ".join(f"{number(speedup)}x" if speedup else "-" for speedup in speedups)
    return f"{number(row['ms'])} ({ratios})"


def _group_table(results: Results, group: str) -> str:
    names = results.workloads(group)
    peers = [peer for peer in results.peers if any(results.row(peer, name) for name in names)]
    rows = (
        [
            name,
            *(_stencl_cell(results.row(device, name)) for device in results.devices),
            *(_peer_cell(results, peer, name) for peer in peers),
        ]
        for name in names
    )
    return _table([group, *(f"stencl, {device}" for device in results.devices), *peers], rows)


def _target_row(results: Results, device: str, target: Target) -> list[str]:
    names = target.workloads
    what = FIGURES.get(target.measure, f"speed over {target.measure}")
    row = [
        f"{names if isinstance(names, str) else ', '.join(names)}: {what}",
        f"at {'most' if target.at_most else 'least'} {number(target.bound, target.measure)}",
    ]
    worst = target.worst(results, device)
    if not worst:
        return [*row, "", "not measured"]
    value, name = worst
    where = "" if list(names) == [name] else f" ({name})"
    return [
        *row,
        number(value, target.measure) + where,
        "met" if target.is_met(value) else "MISSED",
    ]


def _targets_table(results: Results, device: str) -> str:
    rows = (_target_row(results, device, target) for target in targets_for(results.suite, device))
    return _table([f"target on {device}", "bound", "worst", "verdict"], rows)


def _peers_table(results: Results) -> str:
    rows = (
        [f"{peer} {report['version']}", row["name"], row["how"]]
        for peer, report in results.peers.items()
        for row in report["workloads"]
        if "ms" in row
    )
    return _table(["peer", "workload", "its fastest way"], rows)


def document(results: Results) -> str:
    """Give all the tables."""
    devices = [
        f"- `{device}`: {report['device']}, copy {number(report['copy_gbps'])} GB/s"
        + (", at tiny sizes that say nothing of speed" if report["quick"] else "")
        for device, report in results.devices.items()
        if "device" in report
    ]
    parts = [
        "\n".join(devices),
        "Times are in ms. In brackets, stencl has its share of the floor, and a peer has its time\n"
        "over stencl's on each device.",
        *(_group_table(results, group) for group in results.groups),
        *(_targets_table(results, device) for device in results.devices),
        _peers_table(results) if results.peers else "",
        "\n".join(f"- Failed: {failure}" for failure in results.failures()),
    ]
    return "\n\n".join(part for part in parts if part)


def main() -> None:
    """Print the tables of a saved run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a file from compare.py --json")
    print(document(Results(json.loads(parser.parse_args().results.read_text()))))


if __name__ == "__main__":
    main()
