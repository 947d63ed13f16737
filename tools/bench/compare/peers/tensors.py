"""The workloads made of tensors, and how a peer's result is checked."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peers.errors import WrongResultError

Array = NDArray[Any]

SIGMA = {"hessian": 2.0, "structure": 1.0}
RHO = 2.0
SCALES = (1.0, 5 / 3, 7 / 3, 3.0)
GAMMA = 0.05
REACH = 12  # of the widest of them
SAMPLE_COUNT = 64
PAIRS = tuple(combinations_with_replacement(range(3), 2))


@lru_cache(maxsize=1)
def _noise(shape: tuple[int, ...]) -> Array:
    return np.random.default_rng(1).random(shape, dtype=np.float32) - np.float32(0.5)


def orders_of(*axes: int) -> list[int]:
    """Give the order on each axis of the derivative along some."""
    return [axes.count(axis) for axis in range(3)]


def gaussian_rows(sigma: float) -> Array:
    """Give the weights of the orders 0, 1 and 2."""
    x = np.arange(-int(4 * sigma + 0.5), int(4 * sigma + 0.5) + 1)
    bell = np.exp(-0.5 * (x / sigma) ** 2)
    rows: Array = bell / bell.sum() * np.array([x**0, x / sigma**2, (x**2 - sigma**2) / sigma**4])
    return rows


def _gaussian(block: Array, sigma: float, orders: list[int]) -> Array:
    """Filter the points that need no border."""
    rows = gaussian_rows(sigma)
    for axis, order in enumerate(orders):
        block = np.lib.stride_tricks.sliding_window_view(block, len(rows[0]), axis) @ rows[order]
    return block


def _eigenvalues(entries: list[Array]) -> Array:
    matrix = np.zeros((3, 3))
    for pair, entry in zip(PAIRS, entries, strict=True):
        matrix[pair] = entry.flat[entry.size // 2]
    return np.linalg.eigvalsh(matrix, "U")[::-1]


def _hessian(block: Array, sigma: float) -> Array:
    return _eigenvalues([_gaussian(block, sigma, orders_of(*pair)) for pair in PAIRS])


def _vesselness(values: Array) -> float:
    a, b, c = values
    tube = -np.expm1(-2 * (b / c) ** 2) * np.exp(-2 * a**2 / abs(b * c))
    return float(tube * -np.expm1(-(values @ values) / (2 * GAMMA**2)) * (a + b < 0))


@dataclass(frozen=True)
class Tensor:
    """Eigenvalues, largest first on the first axis, or Frangi's response."""

    kind: str  # "hessian", "structure" or "frangi"; or "components", those of the Hessian
    shape: tuple[int, ...]
    tolerance: float = 0.05  # of the norm of the samples

    def source(self) -> Array:
        """Give the input."""
        return _noise(self.shape)

    def _expected(self, point: Array) -> Array:
        block = self.source()[tuple(slice(at - REACH, at + REACH + 1) for at in point)]
        if self.kind == "frangi":
            return np.array(max(_vesselness(s**2 * _hessian(block, s)) for s in SCALES))
        if self.kind == "components":
            entries = [_gaussian(block, SIGMA["hessian"], orders_of(*pair)) for pair in PAIRS]
            return np.array([entry.flat[entry.size // 2] for entry in entries])
        if self.kind == "hessian":
            return _hessian(block, SIGMA[self.kind])
        slopes = [_gaussian(block, SIGMA[self.kind], orders_of(axis)) for axis in range(3)]
        return _eigenvalues([_gaussian(slopes[i] * slopes[k], RHO, [0] * 3) for i, k in PAIRS])

    def check(self, output: Array) -> list[str]:
        """Check points that no border reaches."""
        ends = np.subtract(self.shape, REACH)
        points = np.random.default_rng(2).integers(REACH, ends, (SAMPLE_COUNT, 3))
        expected = np.array([self._expected(point) for point in points])
        error = np.linalg.norm(output[(..., *points.T)].T - expected) / np.linalg.norm(expected)
        if not error <= self.tolerance:
            raise WrongResultError(f"the result is off by {error:.1%}")
        return []
