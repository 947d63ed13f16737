# mypy: disable-error-code="import-not-found,import-untyped"
"""Halide: vectorised, parallel schedules, compiled for this CPU and for these very sizes."""

import importlib.metadata
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import halide
import numpy as np

from peers.expressions import magnitude, taps_of, weighted_sum
from peers.problems import Array, Case, Filter, filling

hl: Any = halide  # it has no types
VERSION = importlib.metadata.version("halide")


@dataclass(frozen=True)
class Schedule:
    """The choices that matter for a stencil bound by memory."""

    vectors: int  # of the CPU's widest, in each step along x
    march: bool  # a task takes a few rows of every plane, so its window stays in cache
    by_row: bool  # each component's row, or a Sobel's partial sums for a row, in a loop of its own

    def __str__(self) -> str:
        """Describe the schedule."""
        order = "blocks of rows through all planes" if self.march else "blocks of rows"
        return f"{self.vectors}-vector steps, {order}" + (", row by row" if self.by_row else "")


def _staged_sobel(at: Any, axes: list[Any]) -> tuple[list[Any], Any]:
    """Give the components, and the function of partial sums that they share along x."""
    rank = len(axes)

    def partial_sum(difference_axis: int) -> Any:
        def along(offset: tuple[int, ...]) -> Any:
            if len(offset) == rank - 1:
                return at((*offset, 0))
            low, high = along((*offset, -1)), along((*offset, 1))
            if len(offset) == difference_axis:
                return high - low
            return low + 2 * along((*offset, 0)) + high

        return along(())

    sums = hl.Func()
    x, *rest = axes
    sums[axes] = tuple(partial_sum(axis) for axis in range(rank))
    left, centre, right = (sums[[x + step, *rest]] for step in (-1, 0, 1))
    parts = [left[k] + 2 * centre[k] + right[k] for k in range(rank - 1)]
    return [*parts, right[rank - 1] - left[rank - 1]], sums


def _case(problem: Filter, schedule: Schedule, output: Array) -> Case:
    rank = len(problem.shape)
    axes = [hl.Var(name) for name in "xyz"[:rank]]
    x, y, component, block = axes[0], axes[1], hl.Var("c"), hl.Var("block")
    clamped = hl.BoundaryConditions.repeat_edge(hl.Buffer(problem.source()))
    dtype = hl.Int(16) if problem.output_dtype == "int16" else hl.Float(32)

    def at(offset: tuple[int, ...]) -> Any:
        return hl.cast(dtype, clamped[[v + o for v, o in zip(axes, offset[::-1], strict=True)]])

    sums = None
    if problem.kind == "sobel" and schedule.by_row:
        parts, sums = _staged_sobel(at, axes)
    else:
        parts = [weighted_sum(taps, at) for taps in taps_of(problem)]

    result = hl.Func()
    if problem.result == "components":
        result[[*axes, component]] = hl.mux(component, parts)
        inner = [x, component] if schedule.by_row else [component, x]
        result.bound(component, 0, rank).reorder(*inner, *axes[1:]).unroll(component)
    elif problem.result == "magnitude":
        result[axes] = magnitude(parts, hl.sqrt, hl.f32(problem.scale))
    else:
        result[axes] = parts[0]

    lanes = min(
        schedule.vectors * hl.get_host_target().natural_vector_size(dtype), problem.shape[-1]
    )
    for axis, size in zip(axes, problem.shape[::-1], strict=True):
        result.bound(axis, 0, size)
    result.vectorize(x, lanes).split(y, block, y, 16 if rank == 3 else 32)
    if schedule.march:
        result.reorder(y, axes[2], block)
    result.parallel(axes[2] if rank == 3 and not schedule.march else block)
    if sums is not None:
        sums.compute_at(result, y).vectorize(x, lanes)
    target = hl.Buffer(output)
    return filling(output, str(schedule), lambda: result.realize(target))


def cases(problem: Filter) -> Iterator[Case]:
    """Yield the schedules worth trying."""
    output = np.empty(problem.output_shape, problem.output_dtype)
    marches = (False, True) if len(problem.shape) == 3 else (False,)
    by_rows = (False,) if problem.kind == "laplacian" else (False, True)
    for choices in itertools.product((1, 2), marches, by_rows):
        yield _case(problem, Schedule(*choices), output)
