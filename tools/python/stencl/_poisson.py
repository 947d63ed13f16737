"""The Poisson solver."""

from __future__ import annotations

import math
import operator
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from stencl import _core
from stencl._arrays import Arrays, is_lazy, output_type
from stencl._devices import Device, Session, selector_of
from stencl._errors import NotConvergedError
from stencl._libraries import Array
from stencl._options import (
    Axes,
    Borders,
    Lengths,
    filtered_axes,
    freeze,
    number,
    read_settings,
    word,
)
from stencl._traced import is_traced, unsupported

Progress = Callable[[int, float], object] | None

DOMAIN_NAMES = ("conductivity", "fixed", "values", "absorption")
OPTION_NAMES = (
    *("axes", "spacing", "border", "border_value"),
    *("method", "preconditioner", "tolerance", "max_iterations", "restart"),
)
UNIFORM_NAMES = {"values": "uniform_value", "absorption": "uniform_absorption"}
COARSE_RESIDUAL = 0.1  # only the default tolerance of float32 can grow to pass this
LONGEST_AXIS = 2**53  # the extension module takes a shape as floats


@dataclass(frozen=True, kw_only=True)
class SolveInfo:
    """How a solve went. Of several batches, it describes the worst."""

    converged: bool
    stop: str
    """Why it ended: "converged", "max-iterations", "not-finite", "breakdown", "stagnation",
    "unreachable" or "cancelled"."""
    iterations: int
    residual: float
    """The true relative residual of the u returned."""
    tolerance: float
    removed_mean: float
    """Of f, on the largest floating region."""
    floating_regions: int = 0
    """Those with no fixed cell, constant border or absorption, in all the batches together."""
    device_bytes: int = 0
    """That the solver holds."""


def _refuse_lazy(*arrays: object) -> None:
    if any(map(is_traced, arrays)):
        raise unsupported("a Poisson solve")
    if any(map(is_lazy, arrays)):
        raise TypeError("a solve needs the whole array: compute() a Dask array first")


class _Solver:
    """The C library's solver, for arrays of the kind and device of those in `beside`."""

    def __init__(
        self,
        shape: Sequence[int],
        beside: list[Array],
        domain: dict[str, Any],
        options: dict[str, Any],
        dtype: object,
        selector: str | None,
    ) -> None:
        _refuse_lazy(*domain.values())
        given = dict(freeze(options))
        axes = filtered_axes(given.pop("axes", None), len(shape))
        settings = read_settings(given, len(axes))
        if options["axes"] is not None:
            settings["axes"] = sum(1 << axis for axis in axes)
        borders = set(settings.get("border", ()))
        if settings.get("border_value") and borders and word("border", "constant") not in borders:
            warnings.warn('border_value has no effect, since no border is "constant"', stacklevel=3)

        domain = {name: value for name, value in domain.items() if value is not None}
        if "values" in domain and "fixed" not in domain:
            raise ValueError("values are for the cells that fixed marks, but fixed is not given")
        for name, uniform_name in UNIFORM_NAMES.items():
            if name in domain and np.ndim(domain[name]) == 0:
                settings[uniform_name] = number(name, domain.pop(name))
        for name, value in domain.items():
            if np.ndim(value) == 0:
                raise TypeError(f"{name} must be an array, not {value!r}")
        arrays = Arrays([*beside, *domain.values()] or [np.empty(0)], selector)
        for name, array in zip(domain, arrays.inputs[len(beside) :], strict=False):
            settings[name] = arrays.readable(array)

        self.dtype = "float64" if dtype is None else output_type(dtype)[0]
        self.selector = selector
        self._has_default_tolerance = "tolerance" not in settings

        def create(session: Session, stop: bytearray | None) -> _core.Solver | None:
            self._session = session
            return _core.solver(session.context, word("dtype", self.dtype), shape, stop, **settings)

        self._solver = arrays.on_device(create, None)

    def solve(
        self, arrays: Arrays, progress: Progress, out: Array | None, *, is_kept: bool
    ) -> tuple[Array, SolveInfo]:
        if progress is not None and not callable(progress):
            raise TypeError(f"progress must be callable, not {progress!r}")
        read = [arrays.readable(array) for array in arrays.inputs]
        u = out
        if u is None:
            u = arrays.empty(arrays.first.shape, self.dtype, arrays.memory_order())
        written = arrays.writable(u, self.dtype)

        def run(session: Session, stop: bytearray | None) -> object:
            if session is not self._session:
                raise ValueError(
                    "the solver was made for another device: give it an array like f for its shape"
                )
            # A callback belongs on the caller's thread, so such a solve is never moved to another.
            stop = stop if progress is None else None
            return _core.solve(session.context, self._solver, read, written, progress, stop)

        # After Ctrl-C, a solver that is kept must not be left in the middle of a solve.
        failure, fields = arrays.on_device(run, u if is_kept else out)
        info = SolveInfo(**fields)
        if math.isnan(info.residual):
            u = None
        else:
            arrays.finish()
        if failure is not None:
            error = NotConvergedError(failure)
            error.u, error.info = u, info
            raise error
        if info.converged and self._has_default_tolerance and info.residual > COARSE_RESIDUAL:
            warnings.warn(
                f"rounding u to float32 leaves a residual of {info.residual:.2g}; "
                "for a small one, use float64",
                stacklevel=3,
            )
        return u, info


def _inputs(f: Array, guess: Array | None, selector: str | None) -> Arrays:
    _refuse_lazy(f, guess)
    return Arrays([f] if guess is None else [f, guess], selector)


class PoissonSolver:
    """A solver that is set up once, for many solves, as in a time loop.

        solver = PoissonSolver(f.shape, conductivity=k, border="clamp")
        u, info = solver.solve(f)
        u, info = solver.solve(next_f, guess=u, out=u)

    `shape` is that of f. For arrays on a device, give one such array in its place. The keywords are
    those of `poisson`. The solver keeps its own copies of the arrays among them.
    """

    def __init__(
        self,
        shape: Sequence[int] | Array,
        *,
        conductivity: Array | None = None,
        fixed: Array | None = None,
        values: Array | float | None = None,
        absorption: Array | float | None = None,
        axes: Axes = None,
        spacing: Lengths = None,
        border: Borders = "constant",
        border_value: float = 0.0,
        method: Literal["cg", "bicgstab", "gmres"] = "cg",
        preconditioner: Literal["multigrid", "none"] = "multigrid",
        tolerance: float | None = None,
        max_iterations: int | None = None,
        restart: int | None = None,
        dtype: object = None,
        device: str | Device | None = None,
    ) -> None:
        _refuse_lazy(shape)
        beside = [shape] if hasattr(shape, "shape") else []
        sizes = [operator.index(size) for size in getattr(shape, "shape", shape)]
        if any(abs(size) > LONGEST_AXIS for size in sizes):
            raise ValueError(f"shape is {shape}, which is out of range")
        keywords = locals()
        self._solver = _Solver(
            sizes,
            beside,
            {name: keywords[name] for name in DOMAIN_NAMES},
            {name: keywords[name] for name in OPTION_NAMES},
            dtype,
            selector_of(device),
        )

    def solve(
        self,
        f: Array,
        *,
        guess: Array | None = None,
        progress: Progress = None,
        out: Array | None = None,
    ) -> tuple[Array, SolveInfo]:
        """Give u and how it went, as `poisson` does. The last u is often a good `guess`."""
        arrays = _inputs(f, guess, self._solver.selector)
        return self._solver.solve(arrays, progress, out, is_kept=True)


def poisson(
    f: Array,
    *,
    conductivity: Array | None = None,
    fixed: Array | None = None,
    values: Array | float | None = None,
    absorption: Array | float | None = None,
    axes: Axes = None,
    guess: Array | None = None,
    spacing: Lengths = None,
    border: Borders = "constant",
    border_value: float = 0.0,
    method: Literal["cg", "bicgstab", "gmres"] = "cg",
    preconditioner: Literal["multigrid", "none"] = "multigrid",
    tolerance: float | None = None,
    max_iterations: int | None = None,
    restart: int | None = None,
    progress: Progress = None,
    dtype: object = None,
    out: Array | None = None,
    device: str | Device | None = None,
) -> tuple[Array, SolveInfo]:
    """Solve div(k grad u) - c u = f, by default laplacian(u) = f: `u, info = poisson(f)`.

    A connected region with no fixed cell, no "constant" border and no absorption floats: its own
    mean of f is removed, and its u has mean 0.

    Args:
        f: An array in memory, on the host or a device. u and the other arrays are of the same kind.
        conductivity: k for each cell; 1 by default. A face has the harmonic mean of its two cells.
            A cell with k = 0 is a wall, where f is ignored, and u is 0 unless it is fixed.
        fixed: A mask of the cells where u is `values`.
        values: An array or one number; 0 by default.
        absorption: c, an array or one number; 0 by default.
        axes: The 1 to 3 axes to solve along; all by default. Any other is a batch, which the four
            arrays above may leave out.
        guess: Where to start; 0 by default.
        spacing: The distance between neighbours; 1 by default.
        border: "constant" is Dirichlet: u is `border_value` one step outside the grid. "clamp" is
            Neumann and "wrap" is periodic.
        tolerance: The relative residual to reach: 1e-8 by default. In float32 it is 1e-6, or what
            rounding u can leave if that is more.
        max_iterations: By default, enough for this grid.
        restart: The iterations between restarts of "gmres"; 30 by default.
        progress: Called after each iteration with their count and an estimate of the residual.
            It may raise StopIteration to have the u so far returned.
        dtype: Of u: float64 (the default) or float32.
        out: An array for u, which may be `f` or `guess`.
        device: As for the filters.

    Raises:
        NotConvergedError: It stopped above the tolerance. The exception has `u` and `info`.
    """
    keywords = locals()
    selector = selector_of(device)
    arrays = _inputs(f, guess, selector)
    solver = _Solver(
        arrays.first.shape,
        [arrays.first],
        {name: keywords[name] for name in DOMAIN_NAMES},
        {name: keywords[name] for name in OPTION_NAMES},
        getattr(out, "dtype", None) if dtype is None else dtype,
        selector,
    )
    return solver.solve(arrays, progress, out, is_kept=False)
