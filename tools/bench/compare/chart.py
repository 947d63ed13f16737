"""Draws the core workloads of a compare.py run as an SVG chart.

Example: python3 tools/bench/compare/chart.py gpu.json docs/gpu.svg
"""

import argparse
import json
from collections.abc import Iterator
from html import escape
from pathlib import Path

from results import Results
from tables import number

TITLES = {
    "grad3": "3D gradient",
    "lap3": "3D Laplacian",
    "sob3": "3D Sobel magnitude",
    "sob2": "2D Sobel magnitude",
    "lap2": "2D Laplacian",
    "sob2u8": "2D Sobel components, uint8",
}
OUR_COLOURS = ("#0b62c4", "#5ba3ec")
PEER_COLOUR = "#a9b0b8"
MARGIN, HEADER, LINE = 20, 64, 20
LABEL_WIDTH, BAR_WIDTH, PANEL_WIDTH = 120, 220, 430
COLUMNS = 2


def text(x: float, y: float, words: str, style: str = "") -> str:
    """Give an SVG element of text."""
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def picture(width: int, height: int, parts: list[str]) -> str:
    """Give an SVG file of the elements, on white."""
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#1f2328">'
    )
    return "\n".join([head, '<rect width="100%" height="100%" fill="#fff"/>', *parts, "</svg>\n"])


def _bars(results: Results, workload: str) -> list[tuple[str, float, str]]:
    """List label, time and colour: stencl first, then the peers from fast to slow."""
    ours = [
        (f"stencl, {device}", time, OUR_COLOURS[index % len(OUR_COLOURS)])
        for index, device in enumerate(results.devices)
        if (time := results.figure(device, workload))
    ]
    theirs = [
        (peer, time, PEER_COLOUR)
        for peer in results.peers
        if (time := results.figure(peer, workload))
    ]
    return ours + sorted(theirs, key=lambda bar: bar[1])


def _panel(results: Results, workload: str, left: int, top: int) -> Iterator[str]:
    rows = [row for device in results.devices if "ms" in (row := results.row(device, workload))]
    floor_ms = min(row["ms"] * row["share"] for row in rows)
    shape = "\N{MULTIPLICATION SIGN}".join(map(str, rows[0]["shape"]))
    yield text(left, top + 14, f"{TITLES[workload]}, {shape}", 'font-weight="bold"')
    bars = _bars(results, workload)
    start = left + LABEL_WIDTH
    yield (
        f'<path d="M{start + BAR_WIDTH} {top + LINE}v{len(bars) * LINE}" stroke="#a9b0b8" '
        'stroke-dasharray="3 3"/>'
    )
    for index, (label, time, colour) in enumerate(bars, 1):
        y = top + index * LINE
        length = max(BAR_WIDTH * floor_ms / time, 1)
        yield text(start - 6, y + 14, label, 'text-anchor="end"')
        yield f'<rect x="{start}" y="{y + 3}" width="{length:.1f}" height="14" fill="{colour}"/>'
        yield text(start + max(length, BAR_WIDTH) + 6, y + 14, f"{number(time)} ms")


def draw(results: Results) -> str:
    """Give the chart, with a panel for each core workload that stencl ran."""
    names = [name for name in TITLES if any(results.figure(d, name) for d in results.devices)]
    if not names:
        raise SystemExit("chart.py: the results have no core workload")
    device = next(report["device"] for report in results.devices.values() if "device" in report)
    parts = [
        text(MARGIN, 28, device, 'font-size="16" font-weight="bold"'),
        text(MARGIN, 48, "Longer is faster. The dashed line is the speed of a plain copy."),
    ]
    top = HEADER
    for first in range(0, len(names), COLUMNS):
        row = names[first : first + COLUMNS]
        for column, name in enumerate(row):
            parts += _panel(results, name, MARGIN + column * PANEL_WIDTH, top)
        top += LINE * (2 + max(len(_bars(results, name)) for name in row))
    return picture(MARGIN + COLUMNS * PANEL_WIDTH, top, parts)


def main() -> None:
    """Draw the chart of a saved run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="a file from compare.py --json")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    options = parser.parse_args()
    chart = draw(Results(json.loads(options.results.read_text())))
    options.chart.write_text(chart, encoding="utf-8")


if __name__ == "__main__":
    main()
