"""What each workload computes, so that a peer's result can be checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peers.errors import WrongResultError
from peers.fused import Fused, fused_problem
from peers.poisson import Poisson, Pores, grains
from peers.registry import ALL_WIDE, FUSED, TENSORS
from peers.tensors import Tensor
from peers.wide import Wide, wide_problem

Array = NDArray[Any]

SIGMA = 2.0

DIFFERENCE = (-1.0, 0.0, 1.0)
FORWARD = (0.0, -1.0, 1.0)
SECOND = (1.0, -2.0, 1.0)
SMOOTH = (1.0, 2.0, 1.0)
CENTRE = (0.0, 1.0, 0.0)


@lru_cache(maxsize=1)
def _random(shape: tuple[int, ...], dtype: str) -> Array:
    generator = np.random.default_rng(1)
    if dtype == "uint8":
        return generator.integers(0, 256, shape, dtype=np.uint8)
    return generator.random(shape, dtype=np.float32)


def along_each_axis(rank: int, along: Sequence[float], across: Sequence[float]) -> list[Array]:
    """Give a kernel for each axis, with the weights `along` on it and `across` on the others."""
    return [
        reduce(np.multiply.outer, [np.array(along if k == axis else across) for k in range(rank)])
        for axis in range(rank)
    ]


@dataclass(frozen=True)
class Filter:
    """Correlations with a clamp border, and how they are put together."""

    kind: str
    shape: tuple[int, ...]
    kernels: list[Array]
    result: str  # "components", "magnitude" or "sum"
    scale: float = 1.0
    input_dtype: str = "float32"
    output_dtype: str = "float32"

    def source(self) -> Array:
        """Give the input."""
        return _random(self.shape, self.input_dtype)

    @property
    def output_shape(self) -> tuple[int, ...]:
        """The result's shape, where components are planar."""
        return (len(self.shape), *self.shape) if self.result == "components" else self.shape

    def _expected(self, points: Array) -> Array:
        radius = self.kernels[0].shape[0] // 2
        offsets = np.indices(self.kernels[0].shape).reshape(len(self.shape), 1, -1) - radius
        last = np.array(self.shape)[:, None, None] - 1
        windows = self.source()[tuple(np.clip(points[:, :, None] + offsets, 0, last))]
        parts: Array = self.scale * np.array([windows @ kernel.ravel() for kernel in self.kernels])
        if self.result == "magnitude":
            parts = np.sqrt((parts**2).sum(axis=0, keepdims=True))
        elif self.result == "sum":
            parts = parts.sum(axis=0, keepdims=True)
        return parts

    def check(self, output: Array) -> list[str]:
        """Check samples, and list the differences that cost nothing and so are let pass."""
        if output.shape != self.output_shape or output.dtype != self.output_dtype:
            raise WrongResultError(f"the result is {output.dtype} {output.shape}")
        radius = self.kernels[0].shape[0] // 2
        sizes = np.array(self.shape)[:, None]
        generator = np.random.default_rng(2)
        inside = generator.integers(radius, sizes - radius, (len(self.shape), 256))
        side = generator.integers(0, 3, inside.shape)
        edges = np.where(side == 0, 0, np.where(side == 1, sizes - 1, inside))

        def found(points: Array) -> Array:
            return output[(..., *points)].reshape(-1, points.shape[1]).astype(np.float64)

        expected = self._expected(inside)
        limit = 1e-3 * np.abs(expected).max()
        signs = np.sign((found(inside) * expected).sum(axis=1, keepdims=True))
        error = np.abs(signs * found(inside) - expected).max()
        if not error <= limit:
            raise WrongResultError(f"the result is off by {error:.3g}")
        notes = ["opposite sign"] if (signs < 0).any() else []
        if not np.abs(signs * found(edges) - self._expected(edges)).max() <= limit:
            notes.append("another border")
        return notes


Problem = Filter | Fused | Poisson | Pores | Tensor | Wide


def _gaussian(rank: int, order: int) -> list[Array]:
    x = np.arange(-4 * SIGMA, 4 * SIGMA + 1)
    bell = np.exp(-0.5 * (x / SIGMA) ** 2)
    bell /= bell.sum()
    factor = x / SIGMA**2 if order == 1 else (x**2 - SIGMA**2) / SIGMA**4
    return along_each_axis(rank, list(factor * bell), list(bell))


def problem_named(name: str, *, quick: bool, cpu: bool = False) -> Problem:
    """Give the problem of one of `stencl bench`'s workloads."""
    if name in FUSED:
        return fused_problem(name, quick=quick)
    if name in TENSORS:
        return Tensor(name[:-1], (32 if quick else 256 if cpu else 512,) * 3)
    if name in ALL_WIDE:
        return wide_problem(name, quick=quick, cpu=cpu)
    volume = (32 if quick else 512,) * 3
    image = (64 if quick else 8192,) * 2
    kind, _, edge = name.partition("-")
    if kind in ("poisson2", "periodic2", "periodic3", "pores"):
        small = image if kind.endswith("2") else volume
        shape = small if quick else (int(edge),) * len(small)
        return Pores(grains(shape)) if kind == "pores" else Poisson(shape, kind != "poisson2")
    sobel = along_each_axis(2, DIFFERENCE, SMOOTH)
    return {
        "grad3": Filter("gradient", volume, along_each_axis(3, FORWARD, CENTRE), "components"),
        "lap3": Filter("laplacian", volume, along_each_axis(3, SECOND, CENTRE), "sum"),
        "sob3": Filter(
            "sobel", volume, along_each_axis(3, DIFFERENCE, SMOOTH), "magnitude", 1 / 32
        ),
        "sob2": Filter("sobel", image, sobel, "magnitude", 1 / 8),
        "lap2": Filter("laplacian", image, along_each_axis(2, SECOND, CENTRE), "sum"),
        "sob2u8": Filter("sobel", image, sobel, "components", 1, "uint8", "int16"),
        "gauss-grad3": Filter("gaussian", volume, _gaussian(3, 1), "magnitude"),
        "gauss-lap3": Filter("gaussian", volume, _gaussian(3, 2), "sum"),
    }[name]


@dataclass(frozen=True)
class Case:
    """One way in which a peer does a workload. Only `run` and `wait` are timed."""

    how: str
    run: Callable[[], Any]
    fetch: Callable[[Any], Array] = np.asarray  # turns what `run` returned into an array to check
    wait: Callable[[Any], object] | None = None  # for a peer whose `run` only queues the work
    problem: Problem | None = None  # the nearest that the peer has, if it lacks the real one


def filling(output: Array, how: str, run: Callable[[], object]) -> Case:
    """Make a case that writes to `output`, cleared here so that no earlier result can pass."""
    output.fill(0)
    return Case(how, run, lambda _: output)
