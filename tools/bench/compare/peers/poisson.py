"""The Poisson workloads, as tools/bench/native/scene.c poses them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from peers.errors import WrongResultError

Array = NDArray[Any]

TOLERANCE = 1e-8  # of the relative residual
GRAIN_RADIUS = 6
CELLS_A_GRAIN = 1156


def _check(residual: Array, reference: Array) -> list[str]:
    """Check a true residual, which drifts a little above the one that CG tracks."""
    relative = float(np.linalg.norm(residual) / np.linalg.norm(reference))
    if not relative <= 5 * TOLERANCE:
        raise WrongResultError(f"the relative residual is {relative:.3g}")
    return []


@dataclass(frozen=True)
class Poisson:
    """laplacian(u) = f with a spacing of 1. Unless it is periodic, u = 0 one step outside."""

    shape: tuple[int, ...]
    is_periodic: bool = False

    def source(self) -> Array:
        """Give f."""
        if not self.is_periodic:
            return np.full(self.shape, -1.0)
        f = np.zeros(self.shape)
        f.flat[0], f.flat[f.size // 3] = -1, 1
        return f

    def check(self, output: Array) -> list[str]:
        """Check the residual."""
        u = np.pad(output.reshape(self.shape), 0 if self.is_periodic else 1)
        bends = (np.roll(u, 1, axis) + np.roll(u, -1, axis) - 2 * u for axis in range(u.ndim))
        inside = (slice(None) if self.is_periodic else slice(1, -1),) * u.ndim
        return _check(sum(bends, np.zeros(u.shape))[inside] - self.source(), self.source())


def grains(shape: tuple[int, ...]) -> Array:
    """Give the pores between balls that overlap."""
    pores = np.ones(shape, bool)
    box = np.indices((2 * GRAIN_RADIUS + 1,) * 3).reshape(3, -1) - GRAIN_RADIUS
    ball = box[:, (box**2).sum(axis=0) <= GRAIN_RADIUS**2]
    state = 1
    for _ in range(pores.size // CELLS_A_GRAIN):
        places = []
        for offsets, size in zip(ball, shape, strict=True):
            state = (state * 1664525 + 1013904223) % 2**32
            places.append((offsets + ((state >> 8) * size >> 24)) % size)
        pores[tuple(places)] = False
    return pores


@dataclass(frozen=True)
class Pores:
    """Flow through pores, from the first plane, held at 1, to the last, held at 0."""

    pores: Array

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the volume."""
        return self.pores.shape

    def field(self, inside: Array) -> Array:
        """Give u from its values in the pores between the two planes."""
        u = np.zeros(self.shape)
        u[0] = 1
        u[1:-1][self.pores[1:-1]] = inside
        return u

    def inflow(self, u: Array) -> Array:
        """Give the net flow into each of those pores."""
        total = np.zeros(self.shape)
        for axis in range(3):
            pores, into = self.pores.swapaxes(0, axis), total.swapaxes(0, axis)
            flow = np.diff(u.swapaxes(0, axis), axis=0) * (pores[1:] & pores[:-1])
            into[:-1] += flow
            into[1:] -= flow
        return np.asarray(total[1:-1][self.pores[1:-1]])

    def flux(self, u: Array) -> float:
        """Give the flow from the first plane to the second."""
        return float((u[0] - u[1])[self.pores[0] & self.pores[1]].sum())

    def check(self, output: Array) -> list[str]:
        """Check the residual."""
        return _check(self.inflow(output), self.inflow(self.field(np.zeros(1))))
