# mypy: disable-error-code="import-not-found,import-untyped"
"""JAX: slices of a padded array, fused by jax.jit."""

from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
from jax import numpy as jnp

from peers.expressions import join, on_padded
from peers.fused import Fused, State
from peers.problems import Case, Filter

VERSION = jax.__version__
PLATFORM = "gpu"


def _case(problem: Filter, source: Any, mode: str) -> Case:
    apply = on_padded(problem, jnp.sqrt)
    compiled = jax.jit(lambda array: apply(jnp.pad(array.astype(problem.output_dtype), 1, mode)))
    return Case(
        f"slices of a pad in mode {mode}",
        lambda: compiled(source),
        lambda planes: join([np.asarray(plane) for plane in planes]),
        jax.block_until_ready,
    )


def _fused_case(problem: Fused, start: State, mode: str) -> Case:
    def advance(_: int, state: State) -> State:
        return problem.step(state, jnp.pad, mode)

    def whole(state: State) -> Any:
        if problem.steps == 1:
            return advance(0, state)[0]
        # Two steps a turn go back and forth between two buffers, with no copy.
        return jax.lax.fori_loop(0, problem.steps, advance, state, unroll=2)[0]

    compiled = jax.jit(whole)
    how = f"slices of a pad in mode {mode}" + ", in a fori_loop" * (problem.steps > 1)
    return Case(how, lambda: compiled(start), wait=jax.block_until_ready)


def cases(problem: Filter | Fused) -> Iterator[Case]:
    """Yield the ways to do `problem`. A border of zeros can be the faster one."""
    if isinstance(problem, Fused):
        start = jax.device_put(tuple(problem.inputs()), jax.devices(PLATFORM)[0])
        yield from (_fused_case(problem, start, mode) for mode in problem.modes())
        return
    source = jax.device_put(problem.source(), jax.devices(PLATFORM)[0])
    for mode in ("edge", "constant"):
        yield _case(problem, source, mode)
