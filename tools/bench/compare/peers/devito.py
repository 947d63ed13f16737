# mypy: disable-error-code="import-not-found,import-untyped"
"""Devito: the heat equation, compiled with OpenMP. Its halo is a border of zeros."""

from collections.abc import Iterator
from typing import Any

import devito
import numpy as np

from peers.fused import Fused
from peers.problems import Case

VERSION = devito.__version__


def _case(problem: Fused, how: str, **options: Any) -> Case:
    extent = tuple(size - 1.0 for size in problem.shape)
    grid = devito.Grid(shape=problem.shape, extent=extent, dtype=np.float32)
    u = devito.TimeFunction(name="u", grid=grid, space_order=2)
    u.data[0] = problem.inputs()[0]
    update = devito.Eq(u.forward, u + (0.2 if grid.dim == 2 else 0.1) * u.laplace)
    step = devito.Operator(update, subs=grid.spacing_map, language="openmp")
    return Case(
        how,
        lambda: step.apply(time_M=problem.steps - 1, **options),
        lambda _: np.asarray(u.data[problem.steps % 2]),
    )


def cases(problem: Fused) -> Iterator[Case]:
    """Yield the ways to do `problem`. Each run goes on from the one before."""
    devito.configuration["log-level"] = "ERROR"
    yield _case(problem, "an Operator with OpenMP")
    if len(problem.shape) == 3:
        yield _case(
            problem, "an Operator with OpenMP, in blocks of 32", x0_blk0_size=32, y0_blk0_size=32
        )
