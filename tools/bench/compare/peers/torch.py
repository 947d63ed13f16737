# mypy: disable-error-code="import-not-found,import-untyped"
"""PyTorch: slices of a padded array, fused by torch.compile."""

import math
from collections.abc import Iterator
from typing import Any

import torch

from peers.expressions import join, on_padded
from peers.fused import Fused, State
from peers.problems import Case, Filter

VERSION = str(torch.__version__)
DEVICE = "cuda"
MODES = {"edge": "replicate", "wrap": "circular", "constant": "constant"}
SMALL = 1 << 20  # points, below which a call costs more than its kernels
SMALL_STEPS_A_CALL = 8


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


def _pad(array: Any, width: int, mode: str) -> Any:
    return torch.nn.functional.pad(array[None], (width, width) * array.ndim, mode=MODES[mode])[0]


def _fused_case(problem: Fused, start: State, mode: str) -> Case:
    at_once = math.gcd(problem.steps, SMALL_STEPS_A_CALL) if start[0].numel() < SMALL else 1
    step = problem.step

    def advance(state: State) -> State:
        for _ in range(at_once):
            state = step(state, _pad, mode)
        return state

    torch.compiler.reset()
    compiled = torch.compile(advance, fullgraph=True, dynamic=False)

    def run() -> Any:
        state = start
        for _ in range(problem.steps // at_once):
            state = compiled(state)
        return state[0]

    return Case(
        f"slices of a {MODES[mode]} pad, {at_once} of the steps a call",
        run,
        lambda result: result.cpu().numpy(),
        lambda _: torch.get_device_module(DEVICE).synchronize(),
    )


def cases(problem: Filter | Fused) -> Iterator[Case]:
    """Yield the ways to do `problem`. A border of zeros can be the faster one."""
    if isinstance(problem, Fused):
        start = tuple(torch.from_numpy(array).to(DEVICE) for array in problem.inputs())
        yield from (_fused_case(problem, start, mode) for mode in problem.modes())
        return
    source = torch.from_numpy(problem.source()).to(DEVICE)
    for mode in ("replicate", "constant"):
        yield _case(problem, source, mode)
