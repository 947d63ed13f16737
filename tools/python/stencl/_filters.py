"""The built-in filters."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from stencl._arrays import as_array, input_type, is_lazy
from stencl._devices import Device, selector_of
from stencl._libraries import NUMPY, Array, library_of
from stencl._operators import run
from stencl._options import Axes, Borders, Lengths, freeze, number, step_count
from stencl._plans import Request
from stencl._traced import is_traced, record

Scheme: TypeAlias = Literal["central", "forward", "backward"]
Result: TypeAlias = Literal[
    "components", "magnitude", "angle", "component0", "component1", "component2"
]
Norm: TypeAlias = Literal["l2", "l1"]
Layout: TypeAlias = Literal["planar", "interleaved"]
Missing: TypeAlias = Literal["spread", "skip"]


def apply(request: Request, inputs: Sequence[object], out: object) -> Array:
    """Run an operator: now, as a stage of a fused function, or when a Dask result is computed."""
    if any(map(is_traced, inputs)):
        return record(request, inputs, out)
    if not any(map(is_lazy, inputs)):
        return run(request, inputs, out)
    if out is not None:
        raise TypeError("a Dask result is lazy and takes no out: use its store() or to_zarr()")
    from stencl._dask import lazy  # noqa: PLC0415 (Dask is optional)

    return lazy(request, inputs)


def _as_stored(value: float, array: object) -> float:
    """Round a number as the array's type does, since the arithmetic may be wider."""
    name = input_type(getattr(array, "dtype", float))[0]
    with np.errstate(over="ignore"):
        return float(np.dtype(name).type(value)) if name in ("float16", "float32") else value


def apply_filter(name: str, arguments: dict[str, Any]) -> Array:
    """Run a built-in filter, given all the arguments of its function."""
    options = arguments.copy()
    array, out, dtype = options.pop("array"), options.pop("out"), options.pop("dtype")
    selector = selector_of(options.pop("device"))
    steps = step_count(options.pop("steps", None))
    if options["nodata"] is not None:
        options["nodata"] = _as_stored(number("nodata", options["nodata"]), array)
    return apply(Request(name, freeze(options), dtype, selector, (), steps), (array,), out)


def gaussian(
    array: Array,
    sigma: float | Iterable[float],
    *,
    order: int | Iterable[int] = 0,
    axes: Axes = None,
    spacing: Lengths = None,
    border: Borders = "clamp",
    border_value: float = 0.0,
    missing: Missing | None = None,
    nodata: float | None = None,
    scale: float | None = None,
    offset: float | None = None,
    max: float | None = None,
    threshold: float | None = None,
    steps: int | None = None,
    dtype: object = None,
    out: Array | None = None,
    device: str | Device | None = None,
) -> Array:
    """Give a Gaussian blur, or one derivative of it: `order=(0, 1)` is d/dx of an image.

    Args:
        array: Of any kind that stencl takes. The result is of the same kind.
        sigma: The Gaussian's width, in units of spacing. 0 leaves an axis unsmoothed.
        order: The derivative along each axis: 0, 1 or 2. One value applies to every axis.
        spacing: The distance between neighbours; 1 by default. A negative one runs backwards.

    `help(stencl)` has the keywords that all filters share.
    """
    if sigma is None:
        raise TypeError("sigma must be a number, or one for each filtered axis, not None")
    return apply_filter("gaussian", locals())


def gradient(
    array: Array,
    *,
    axes: Axes = None,
    spacing: Lengths = None,
    border: Borders = "clamp",
    border_value: float = 0.0,
    scheme: Scheme = "central",
    accuracy: int | None = None,
    sigma: Lengths = None,
    result: Result | Sequence[Result] = "components",
    norm: Norm = "l2",
    layout: Layout = "planar",
    directions: Iterable[Iterable[float]] | None = None,
    missing: Missing | None = None,
    nodata: float | None = None,
    scale: float | None = None,
    offset: float | None = None,
    max: float | None = None,
    threshold: float | None = None,
    steps: int | None = None,
    dtype: object = None,
    out: Array | None = None,
    device: str | Device | None = None,
) -> Array:
    """Give the first derivatives, on a new first axis: `gz, gy, gx = gradient(volume)`.

    Args:
        array: Of any kind that stencl takes. The result is of the same kind.
        spacing: The distance between neighbours; 1 by default. A negative one runs backwards.
        scheme: The differences to take.
        accuracy: The order of central differences: 2 (the default), 4, 6 or 8.
        sigma: Makes them derivatives of a Gaussian of this width, in units of spacing.
        result: All "components", their "magnitude", the "angle" atan2(d/dy, d/dx) in 2D, or one
            component alone. A sequence of these gives a tuple, from one pass.
        norm: Of the magnitude.
        layout: "interleaved" puts the components on a new last axis.
        directions: For each filtered axis, its direction in a world of as many axes. Results are
            then along the world's axes, and true on a sheared grid.

    `help(stencl)` has the keywords that all filters share.
    """
    return apply_filter("gradient", locals())


def sobel(
    array: Array,
    *,
    axes: Axes = None,
    spacing: Lengths = None,
    border: Borders = "clamp",
    border_value: float = 0.0,
    size: int = 3,
    weights: Literal["sobel", "scharr", "prewitt"] = "sobel",
    unnormalized: bool = False,
    result: Result | Sequence[Result] = "magnitude",
    norm: Norm = "l2",
    layout: Layout = "planar",
    directions: Iterable[Iterable[float]] | None = None,
    missing: Missing | None = None,
    nodata: float | None = None,
    scale: float | None = None,
    offset: float | None = None,
    max: float | None = None,
    threshold: float | None = None,
    steps: int | None = None,
    dtype: object = None,
    out: Array | None = None,
    device: str | Device | None = None,
) -> Array:
    """Give the strength of edges, from a difference along each axis smoothed along the others.

    Args:
        array: Of any kind that stencl takes. The result is of the same kind.
        spacing: The distance between neighbours; 1 by default. A negative one runs backwards.
        size: The stencil's width: 3, 5 or 7.
        weights: The smoothing: 1 2 1 for "sobel", 3 10 3 for "scharr", 1 1 1 for "prewitt".
        unnormalized: Keeps the integer weights and ignores spacing, as OpenCV and SciPy do.
            Otherwise a ramp of slope 1 gives 1.
        result: As for `gradient`, as are `norm`, `layout` and `directions`.

    `help(stencl)` has the keywords that all filters share.
    """
    return apply_filter("sobel", locals())


def laplacian(
    array: Array,
    *,
    axes: Axes = None,
    spacing: Lengths = None,
    border: Borders = "clamp",
    border_value: float = 0.0,
    accuracy: int | None = None,
    sigma: Lengths = None,
    missing: Missing | None = None,
    nodata: float | None = None,
    scale: float | None = None,
    offset: float | None = None,
    max: float | None = None,
    threshold: float | None = None,
    steps: int | None = None,
    dtype: object = None,
    out: Array | None = None,
    device: str | Device | None = None,
) -> Array:
    """Give the sum of the second derivatives.

    Args:
        array: Of any kind that stencl takes. The result is of the same kind.
        spacing: The distance between neighbours; 1 by default. A negative one runs backwards.
        accuracy: The order of the differences: 2 (the default), 4, 6 or 8.
        sigma: Makes it the Laplacian of a Gaussian of this width, in units of spacing.

    `help(stencl)` has the keywords that all filters share.
    """
    return apply_filter("laplacian", locals())


def divergence(
    array: Array,
    *,
    axes: Axes = None,
    spacing: Lengths = None,
    border: Borders = "clamp",
    border_value: float = 0.0,
    scheme: Scheme = "central",
    accuracy: int | None = None,
    layout: Layout = "planar",
    missing: Missing | None = None,
    nodata: float | None = None,
    scale: float | None = None,
    offset: float | None = None,
    max: float | None = None,
    threshold: float | None = None,
    dtype: object = None,
    out: Array | None = None,
    device: str | Device | None = None,
) -> Array:
    """Give exactly minus the adjoint of `gradient` with the same keywords.

    Args:
        array: Components, as `gradient` gives them. `axes` does not count their axis.
        border: "clamp", "wrap", or "constant" with a value of 0.

    `help(stencl)` has the keywords that all filters share.
    """
    return apply_filter("divergence", locals())


def _weights(given: object) -> tuple[tuple[int, ...], bytes]:
    array = as_array(given)
    input_type(array.dtype)
    on_host = (library_of(array) or NUMPY).to_numpy(array)
    return on_host.shape, on_host.astype(np.float64).tobytes()


def correlate(
    array: Array,
    kernel: Array,
    *,
    separable: bool = False,
    axes: Axes = None,
    border: Borders = "clamp",
    border_value: float = 0.0,
    missing: Missing | None = None,
    nodata: float | None = None,
    scale: float | None = None,
    offset: float | None = None,
    max: float | None = None,
    threshold: float | None = None,
    steps: int | None = None,
    dtype: object = None,
    out: Array | None = None,
    device: str | Device | None = None,
) -> Array:
    """Give the sum of each point's neighbours times your weights.

    Args:
        array: Of any kind that stencl takes. The result is of the same kind.
        kernel: The weights, with one axis for each filtered axis. The centre is element n // 2 of
            n, as in `scipy.ndimage.correlate`. A weight of 0 costs nothing, and spreads no NaN.
        separable: `kernel` is one row for each filtered axis, and stands for their outer product.
            The cost then grows with the sum of their lengths.

    `help(stencl)` has the keywords that all filters share.
    """
    arguments = dict(locals())
    del arguments["separable"]
    arguments["kernel"] = weights = list(map(_weights, kernel if separable else [kernel]))
    if separable and any(len(shape) != 1 for shape, _ in weights):
        raise ValueError("a separable kernel must be a sequence of rows, each of one axis")
    return apply_filter("separable" if separable else "correlate", arguments)
