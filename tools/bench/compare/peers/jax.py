# mypy: disable-error-code="import-not-found,import-untyped"
"""JAX: slices of a padded array, fused by jax.jit."""

from collections.abc import Iterator
from typing import Any

import jax
import numpy as np
from jax import numpy as jnp

from peers.expressions import join, on_padded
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


def cases(problem: Filter) -> Iterator[Case]:
    """Yield the ways to do `problem`. A border of zeros can be the faster one."""
    source = jax.device_put(problem.source(), jax.devices(PLATFORM)[0])
    for mode in ("edge", "constant"):
        yield _case(problem, source, mode)
