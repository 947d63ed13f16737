# mypy: disable-error-code="import-not-found,import-untyped"
"""PyTorch: slices of a padded array, fused by torch.compile."""

from collections.abc import Iterator
from typing import Any

import torch

from peers.expressions import join, on_padded
from peers.problems import Case, Filter

VERSION = str(torch.__version__)
DEVICE = "cuda"


def _case(problem: Filter, source: Any, mode: str) -> Case:
    apply = on_padded(problem, torch.sqrt)
    dtype = getattr(torch, problem.output_dtype)
    widths = (1, 1) * source.ndim

    def whole(array: Any) -> list[Any]:
        return apply(torch.nn.functional.pad(array.to(dtype)[None], widths, mode=mode)[0])

    # Every case has the same code, and past a few variants of it torch would stop compiling.
    torch.compiler.reset()
    compiled = torch.compile(whole, fullgraph=True, dynamic=False)
    return Case(
        f"slices of a {mode} pad",
        lambda: compiled(source),
        lambda planes: join([plane.cpu().numpy() for plane in planes]),
        lambda _: torch.get_device_module(DEVICE).synchronize(),
    )


def cases(problem: Filter) -> Iterator[Case]:
    """Yield the ways to do `problem`. A border of zeros can be the faster one."""
    source = torch.from_numpy(problem.source()).to(DEVICE)
    for mode in ("replicate", "constant"):
        yield _case(problem, source, mode)
