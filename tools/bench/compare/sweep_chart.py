"""Draws a sweep of a compare.py run as an SVG chart: time against width, on logarithmic axes.

Example: python3 tools/bench/compare/sweep_chart.py sigma gpu.json docs/gpu-sigma.svg
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, floor, log10
from pathlib import Path

from chart import MARGIN, OUR_COLOURS, picture, text
from results import Results

SWEEPS = {
    "sigma": ("2D Gaussian blur", "sigma, in samples"),
    "kernel": ("2D correlate", "the kernel's width, in samples"),
}
PEER_COLOURS = ("#d1620b", "#2f8f4e", "#8a4fbf", "#6b737c")
GRID_COLOUR = "#e3e6ea"
WIDTH, HEIGHT = 720, 430
LEFT, RIGHT, TOP, BOTTOM = 70, 550, 70, 380
TICK_GAP, LEGEND_LINE = 24, 20

Curve = list[tuple[float, float]]


@dataclass(frozen=True)
class Scale:
    """A logarithmic axis, with the value `low` at the pixel `start` and `high` at `end`."""

    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        """Give a value's pixel."""
        part = log10(value / self.low) / log10(self.high / self.low)
        return self.start + part * (self.end - self.start)


def _curve(results: Results, runner: str, sweep: str) -> Curve:
    return sorted(
        (float(name.partition("-")[2]), time)
        for name in results.workloads(sweep)
        if (time := results.figure(runner, name))
    )


def _grid(widths: list[float], decades: range, x: Scale, y: Scale) -> Iterator[str]:
    for time in (10.0**decade for decade in decades):
        yield f'<path d="M{LEFT} {y(time):.1f}H{RIGHT}" stroke="{GRID_COLOUR}"/>'
        yield text(LEFT - 8, y(time) + 4, f"{time:,g}", 'text-anchor="end"')
    free_from = 0.0
    for width in widths:
        if x(width) >= free_from:
            free_from = x(width) + TICK_GAP
            yield f'<path d="M{x(width):.1f} {TOP}V{BOTTOM}" stroke="{GRID_COLOUR}"/>'
            yield text(x(width), BOTTOM + 18, f"{width:g}", 'text-anchor="middle"')


def _line(curve: Curve, colour: str, x: Scale, y: Scale) -> Iterator[str]:
    points = " ".join(f"{x(width):.1f},{y(time):.1f}" for width, time in curve)
    yield f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
    for width, time in curve:
        yield f'<circle cx="{x(width):.1f}" cy="{y(time):.1f}" r="2.5" fill="{colour}"/>'


def draw(results: Results, sweep: str) -> str:
    """Give the chart, with a line for each device and each peer."""
    lines = [
        (prefix + runner, curve, colours[index % len(colours)])
        for prefix, runners, colours in (
            ("stencl, ", results.devices, OUR_COLOURS),
            ("", results.peers, PEER_COLOURS),
        )
        for index, runner in enumerate(r for r in runners if _curve(results, r, sweep))
        for curve in [_curve(results, runner, sweep)]
    ]
    widths = sorted({width for _, curve, _ in lines for width, _ in curve})
    if len(widths) < 2:
        raise SystemExit(f"sweep_chart.py: the results have under two points of the {sweep} sweep")
    times = [time for _, curve, _ in lines for _, time in curve]
    lowest = floor(log10(min(times)))
    decades = range(lowest, max(ceil(log10(max(times))), lowest + 1) + 1)
    x = Scale(widths[0], widths[-1], LEFT, RIGHT)
    y = Scale(10.0 ** decades[0], 10.0 ** decades[-1], BOTTOM, TOP)

    title, across = SWEEPS[sweep]
    first = results.workloads(sweep)[0]
    device = next(device for device in results.devices if results.row(device, first))
    shape = "\N{MULTIPLICATION SIGN}".join(map(str, results.row(device, first)["shape"]))
    parts = [
        text(MARGIN, 28, results.devices[device]["device"], 'font-size="16" font-weight="bold"'),
        text(MARGIN, 48, f"{title} of {shape} float32. Time in ms; lower is faster."),
        text((LEFT + RIGHT) / 2, BOTTOM + 38, across, 'text-anchor="middle"'),
        *_grid(widths, decades, x, y),
    ]
    for index, (label, curve, colour) in enumerate(lines):
        level = TOP + 10 + index * LEGEND_LINE
        parts += _line(curve, colour, x, y)
        parts.append(f'<path d="M{RIGHT + 16} {level}h20" stroke="{colour}" stroke-width="3"/>')
        parts.append(text(RIGHT + 42, level + 4, label))
    return picture(WIDTH, HEIGHT, parts)


def main() -> None:
    """Draw a sweep of a saved run."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sweep", choices=SWEEPS)
    parser.add_argument("results", type=Path, help="a file from compare.py --json")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    options = parser.parse_args()
    chart = draw(Results(json.loads(options.results.read_text())), options.sweep)
    options.chart.write_text(chart, encoding="utf-8")


if __name__ == "__main__":
    main()
