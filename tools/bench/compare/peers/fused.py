"""The pipelines, steps and sums of `stencl bench`, written once for any library of arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peers.errors import WrongResultError

Array = NDArray[Any]
State = tuple[Any, ...]
Pad = Callable[[Any, int, str], Any]  # an array, a width, and one of numpy.pad's modes

QUICK_STEPS = 9
CHECKED = 4  # points on each axis
TOLERANCE = 2e-5
BELL = [float(w) for w in np.exp(-0.5 * np.arange(-4, 5) ** 2)]


@lru_cache(maxsize=1)
def _noise(shape: tuple[int, ...], count: int) -> list[Array]:
    generator = np.random.default_rng(1)
    return [generator.random(shape, dtype=np.float32) / 2 for _ in range(count)]


def _shifted(padded: Any, *offsets: int) -> Any:
    return padded[tuple([slice(1 + o, padded.shape[k] - 1 + o) for k, o in enumerate(offsets)])]


def _laplacian(u: Any, padded: Any) -> Any:
    total = -2 * u.ndim * u
    for axis in range(u.ndim):
        for side in (-1, 1):
            total = total + _shifted(padded, *[side * (k == axis) for k in range(u.ndim)])
    return total


def _heat(state: State, pad: Pad, mode: str) -> State:
    (u,) = state
    return (u + (0.2 if u.ndim == 2 else 0.1) * _laplacian(u, pad(u, 1, mode)),)


def _gray_scott(state: State, pad: Pad, mode: str) -> State:
    u, v = state
    growth = u * v * v
    return (
        u + 0.16 * _laplacian(u, pad(u, 1, mode)) - growth + 0.035 * (1 - u),
        v + 0.08 * _laplacian(v, pad(v, 1, mode)) + growth - 0.095 * v,
    )


def _total_variation(state: State, pad: Pad, mode: str) -> State:
    u, py, px, f = state
    dt = 0.35
    above, left = _shifted(pad(py, 1, "constant"), -1, 0), _shifted(pad(px, 1, "constant"), 0, -1)
    later = (u + dt * (py - above + px - left + 2.5 * f)) / (1 + dt * 2.5)
    ahead = 2 * later - u
    padded = pad(ahead, 1, mode)
    y, x = py + dt * (_shifted(padded, 1, 0) - ahead), px + dt * (_shifted(padded, 0, 1) - ahead)
    length = ((y * y + x * x) ** 0.5).clip(1, None)
    return later, y / length, x / length, f


def _blur_sobel(state: State, pad: Pad, mode: str) -> State:
    height, width = state[0].shape
    padded = pad(state[0], len(BELL) // 2, mode)
    weights = [w / sum(BELL) for w in BELL]
    down: Any = sum([w * padded[k : k + height] for k, w in enumerate(weights)])
    smooth = pad(sum([w * down[:, k : k + width] for k, w in enumerate(weights)]), 1, mode)
    dy, dx = smooth[2:] - smooth[:-2], smooth[:, 2:] - smooth[:, :-2]
    dy, dx = dy[:, :-2] + 2 * dy[:, 1:-1] + dy[:, 2:], dx[:-2] + 2 * dx[1:-1] + dx[2:]
    return ((dy * dy + dx * dx) ** 0.5 / 8,)


def _sum_squares(state: State, _pad: Pad, _mode: str) -> State:
    return ((state[0] * state[0]).sum(),)


@dataclass(frozen=True)
class Fused:
    """Steps of a function of float32 arrays. The first array of the result is checked."""

    step: Callable[[State, Pad, str], State]
    shape: tuple[int, ...]
    steps: int = 1
    input_count: int = 1
    radius: int = 1  # of a step
    mode: str = "edge"

    def inputs(self) -> list[Array]:
        """Give the inputs."""
        return _noise(self.shape, self.input_count)

    def modes(self) -> list[str]:
        """List the borders to try. One of zeros can be the faster."""
        return [self.mode, "constant"] if self.radius else [self.mode]

    def check(self, output: Array) -> list[str]:
        """Check a corner, and the points nearest to it that no border reaches."""
        if self.radius == 0:
            expected = np.square(self.inputs()[0], dtype=np.float64).sum()
            if not abs(output - expected) <= 1e-4 * expected:
                raise WrongResultError(f"the sum is {output}, not {expected}")
            return []
        if output.shape != self.shape or output.dtype != np.float32:
            raise WrongResultError(f"the result is {output.dtype} {output.shape}")
        reach = min(self.steps * self.radius, (self.shape[0] - CHECKED) // 2)
        error = np.abs(_around_corner(self, reach) - _corner_of(output, reach))
        inside = error[(slice(-reach - CHECKED, -reach),) * output.ndim].max()
        if not inside <= TOLERANCE:
            raise WrongResultError(f"the result is off by {inside:.3g}")
        # A block that is cut out has no far side to wrap from.
        same = self.mode == "wrap" or error.flat[0] <= TOLERANCE
        return [] if same else ["another border"]


def _corner_of(array: Array, reach: int) -> Array:
    return array[(slice(2 * reach + CHECKED),) * array.ndim]


@lru_cache(maxsize=1)
def _around_corner(problem: Fused, reach: int) -> Any:
    state = tuple(_corner_of(array, reach) for array in problem.inputs())
    pad: Any = np.pad
    for _ in range(problem.steps):
        state = problem.step(state, pad, problem.mode)
    return state[0]


def fused_problem(name: str, *, quick: bool) -> Fused:
    """Give the problem of a workload of the group `fused`."""
    image, volume = ((64,) * 2, (32,) * 3) if quick else ((8192,) * 2, (512,) * 3)

    def steps(count: int) -> int:
        return QUICK_STEPS if quick else count

    return {
        "heat2": Fused(_heat, image, steps(64)),
        "heat3": Fused(_heat, volume, steps(64)),
        "blur-sobel": Fused(_blur_sobel, image, radius=5),
        "gray-scott": Fused(_gray_scott, image, steps(24), input_count=2, mode="wrap"),
        "total-variation": Fused(_total_variation, image, steps(24), input_count=4),
        "heat2-512": Fused(_heat, image if quick else (512, 512), steps(1000)),
        "sum-squares": Fused(_sum_squares, image, radius=0),
    }[name]
