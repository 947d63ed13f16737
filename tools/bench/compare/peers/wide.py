"""The wide filters, narrow arrays and sweeps of `stencl bench`, and how a peer's is checked."""

from dataclasses import dataclass
from functools import lru_cache
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peers.errors import WrongResultError

Array = NDArray[Any]

SAMPLE_COUNT = 8
ROUGH = 0.3  # the tolerance of a recursive filter, which only comes near a Gaussian
SPREAD = 12**-0.5  # the standard deviation of the input


@lru_cache(maxsize=2)
def _centred_noise(shape: tuple[int, ...]) -> Array:
    noise = np.random.default_rng(1).random(shape, dtype=np.float32)
    noise -= 0.5  # or else every wide blur would be near the mean, right or not
    return noise


def _bell(sigma: float, order: int) -> Array:
    radius = max(1, int(4 * sigma + 0.5))
    x = np.arange(-radius, radius + 1.0)
    bell: Array = np.exp(-0.5 * (x / sigma) ** 2)
    bell /= bell.sum()
    if order == 2:
        bell *= x**2 - bell @ x**2
        bell *= 2 / (bell @ x**2)
    return bell


def _binomial(size: int) -> Array:
    return np.array([comb(size - 1, k) / 2 ** (size - 1) for k in range(size)])


@dataclass(frozen=True)
class Wide:
    """A filter of float32 with a clamp border."""

    kind: str  # "blur", "log", "sobel" (its magnitude), "laplacian" or "correlate"
    shape: tuple[int, ...]
    width: float  # sigma, or the number of weights on each axis
    tolerance: float = 0.02  # of the result's standard deviation

    def source(self) -> Array:
        """Give the input."""
        return _centred_noise(self.shape)

    def kernel(self) -> Array:
        """Give a correlate's weights."""
        shape = (int(self.width),) * len(self.shape)
        return np.random.default_rng(3).uniform(-1, 1, shape).astype(np.float32)

    def terms(self) -> list[list[Array]]:
        """Give any other filter as terms, each with a row of weights for each axis."""
        axes = range(len(self.shape))
        if self.kind == "blur":
            return [[_bell(self.width, 0) for _ in axes]]
        if self.kind == "log":
            along, across = _bell(self.width, 2), _bell(self.width, 0)
        elif self.kind == "sobel":
            along = np.convolve(_binomial(int(self.width) - 2), [-0.5, 0, 0.5])
            across = _binomial(int(self.width))
        else:
            along, across = np.array([1.0, -2, 1]), np.ones(1)
        return [[along if k == axis else across for k in axes] for axis in axes]

    def _neighbours(self, point: Array, axis: int, count: int) -> Array:
        indices: Array = point[axis] + np.arange(count) - count // 2
        return indices.clip(0, self.shape[axis] - 1)

    def _term_at(self, point: Array, rows: list[Array]) -> tuple[float, float]:
        """Give a term's value and the norm of its weights, with those outside put on the edge."""
        spans = [self._neighbours(point, axis, len(row)) for axis, row in enumerate(rows)]
        block = self.source()[tuple(slice(span[0], span[-1] + 1) for span in spans)]
        norm = 1.0
        for span, row in zip(spans[::-1], rows[::-1], strict=True):
            folded = np.bincount(span - span[0], row)
            block = block @ folded.astype(np.float32)
            norm *= float(np.linalg.norm(folded))
        return float(block), norm

    def _expected(self, point: Array) -> tuple[float, float]:
        if self.kind == "correlate":
            kernel = self.kernel()
            spans = [self._neighbours(point, axis, size) for axis, size in enumerate(kernel.shape)]
            window = self.source()[np.ix_(*spans)]
            return float((window * kernel).sum()), float(np.linalg.norm(kernel))
        values, norms = np.transpose([self._term_at(point, rows) for rows in self.terms()])
        value = np.linalg.norm(values) if self.kind == "sobel" else values.sum()
        return float(value), float(np.linalg.norm(norms))

    def check(self, output: Any) -> list[str]:
        """Check two corners and some other points. `output` may stay on a GPU."""
        if output.shape != self.shape or output.dtype != np.float32:
            raise WrongResultError(f"the result is {output.dtype} {output.shape}")
        points = np.random.default_rng(2).integers(0, self.shape, (SAMPLE_COUNT, len(self.shape)))
        points[0], points[1] = 0, np.subtract(self.shape, 1)
        for point in points:
            expected, norm = self._expected(point)
            found = float(output[tuple(point.tolist())])
            if not abs(found - expected) <= self.tolerance * SPREAD * norm:
                raise WrongResultError(f"the result at {point} is {found:.4g}, not {expected:.4g}")
        return []


def wide_problem(name: str, *, quick: bool, cpu: bool) -> Wide:
    """Give the problem of a workload such as "log3-10", "narrow-blur" or "sigma-0.5"."""
    family, _, detail = name.partition("-")
    shape: tuple[int, ...]
    if family in ("square", "narrow"):
        kind, width = detail, 2.0 if detail == "blur" else 3.0
        shape = (2448, 2448) if family == "square" else (2_000_000, 3)
    elif family in ("sigma", "kernel"):
        kind, width = "blur" if family == "sigma" else "correlate", float(detail)
        shape = (1024 if cpu else 4096,) * 2
    else:
        kind, width = family[:-1].replace("corr", "correlate"), float(detail)
        shape = (8192,) * 2 if family.endswith("2") else (256 if cpu else 512,) * 3
    if quick:
        shape = tuple(min(size, 32 if len(shape) == 3 else 64) for size in shape)
    return Wide(kind, shape, width)
