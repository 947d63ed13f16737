"""The Poisson solver."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from stencl import _core
from stencl._arrays import Arrays, is_lazy, output_type
from stencl._devices import Device, selector_of
from stencl._errors import NotConvergedError
from stencl._libraries import Array
from stencl._options import Borders, Lengths, freeze, read_settings


@dataclass(frozen=True, kw_only=True)
class SolveInfo:
    """How a solve went."""

    converged: bool
    stop: str
    """Why it ended: "converged", "max-iterations", "not-finite", "breakdown", "stagnation",
    "unreachable" or "cancelled"."""
    iterations: int
    residual: float
    """The true relative residual of the u returned."""
    tolerance: float
    removed_mean: float
    """Of f, where no axis has a Dirichlet border."""


def poisson(
    f: Array,
    *,
    guess: Array | None = None,
    spacing: Lengths = None,
    border: Borders = "constant",
    border_value: float = 0.0,
    method: Literal["cg", "bicgstab", "gmres"] = "cg",
    preconditioner: Literal["multigrid", "none"] = "multigrid",
    tolerance: float | None = None,
    max_iterations: int | None = None,
    restart: int | None = None,
    progress: Callable[[int, float], object] | None = None,
    dtype: object = None,
    out: Array | None = None,
    device: str | Device | None = None,
) -> tuple[Array, SolveInfo]:
    """Solve laplacian(u) = f, and give u and how it went: `u, info = poisson(f)`.

    Args:
        f: A NumPy, CuPy or PyTorch array of 1 to 3 axes. u is of the same kind.
        guess: Where to start; 0 by default.
        spacing: The distance between neighbours; 1 by default.
        border: "constant" is Dirichlet: u is `border_value` one step outside the grid. "clamp" is
            Neumann and "wrap" is periodic. With no Dirichlet axis, f has its mean removed, and u
            has mean 0.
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
    options = {
        "spacing": spacing,
        "border": border,
        "border_value": border_value,
        "method": method,
        "preconditioner": preconditioner,
        "tolerance": tolerance,
        "max_iterations": max_iterations,
        "restart": restart,
    }
    if is_lazy(f) or is_lazy(guess):
        raise TypeError("a solve needs the whole array: compute() a Dask array first")
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be callable, not {progress!r}")
    arrays = Arrays([f] if guess is None else [f, guess], selector_of(device))
    settings = read_settings(dict(freeze(options)), arrays.first.ndim)
    read = [arrays.readable(array) for array in arrays.inputs]
    u = out
    if u is None:
        name = "float64" if dtype is None else output_type(dtype)[0]
        u = arrays.empty(arrays.first.shape, name, arrays.memory_order())
    written = arrays.writable(u, dtype)

    # A callback belongs on the caller's thread, so such a solve is never moved to another.
    failure, fields = arrays.on_device(
        lambda session, stop: _core.poisson(
            session.context, read, written, progress, stop if progress is None else None, **settings
        ),
        out,
    )
    info = SolveInfo(**fields)
    if math.isnan(info.residual):
        u = None
    else:
        arrays.finish()
    if failure is not None:
        error = NotConvergedError(failure)
        error.u, error.info = u, info
        raise error
    return u, info
