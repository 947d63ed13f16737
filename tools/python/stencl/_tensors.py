"""The filters that are made of second derivatives, or of products of first ones."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from stencl._devices import Device
from stencl._filters import Layout, Missing, apply_filter
from stencl._libraries import Array
from stencl._options import Axes, Borders, Lengths

TensorResult: TypeAlias = Literal[
    "components", "eigenvalues", "eigenvector0", "eigenvector1", "eigenvector2"
]
FrangiResult: TypeAlias = Literal["response", "scale", "strength"]


def hessian(
    array: Array,
    sigma: Lengths = None,
    *,
    axes: Axes = None,
    spacing: Lengths = None,
    border: Borders = "clamp",
    border_value: float = 0.0,
    result: TensorResult | Sequence[TensorResult] = "components",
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
    """Give all second derivatives, on a new first axis: `yy, yx, xx = hessian(image)`.

    Args:
        array: Of any kind that stencl takes. The result is of the same kind.
        sigma: Makes them derivatives of a Gaussian of this width, in units of spacing.
        spacing: The distance between neighbours; 1 by default. A negative one runs backwards.
        result: The "components" of the upper triangle by rows; the "eigenvalues", largest first;
            or "eigenvector0" to "eigenvector2", each of unit length with its largest component
            positive. A sequence of these gives a tuple, from one call.
        layout: "interleaved" puts the components on a new last axis.

    `help(stencl)` has the keywords that all filters share.
    """
    return apply_filter("hessian", locals())


def structure_tensor(
    array: Array,
    sigma: Lengths = None,
    rho: Lengths = None,
    *,
    axes: Axes = None,
    spacing: Lengths = None,
    border: Borders = "clamp",
    border_value: float = 0.0,
    result: TensorResult | Sequence[TensorResult] = "components",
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
    """Give the gradient's blurred products. Fibres run along their last eigenvector.

    Args:
        array: Of any kind that stencl takes. The result is of the same kind.
        sigma: The width of the gradient's Gaussian, in units of spacing; central differences
            without it.
        rho: The width of the blur.
        result: As for `hessian`, as are `spacing` and `layout`.

    `help(stencl)` has the keywords that all filters share.
    """
    return apply_filter("structure_tensor", locals())


def frangi(
    array: Array,
    scales: float | Iterable[float],
    *,
    alpha: float = 0.5,
    beta: float = 0.5,
    gamma: float | None = None,
    dark: bool = False,
    axes: Axes = None,
    spacing: Lengths = None,
    border: Borders = "clamp",
    border_value: float = 0.0,
    result: FrangiResult | Sequence[FrangiResult] = "response",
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
    """Give Frangi's vesselness, from 0 to 1: the greatest over the scales, in 2D or 3D.

    Args:
        array: Of any kind that stencl takes. The result is of the same kind.
        scales: Up to 32 values of sigma, in units of spacing.
        alpha: How unlike a plate a vessel must be, in 3D.
        beta: How unlike a blob.
        gamma: How strong. By default half the greatest strength in the whole array, which costs a
            first pass.
        dark: Looks for dark vessels on a bright ground.
        spacing: The distance between neighbours; 1 by default.
        result: The "response", the "scale" that gives it (0 where it is 0), or a sequence of both.
            Or alone the "strength": the greatest norm of sigma squared times the Hessian.

    `help(stencl)` has the keywords that all filters share.
    """
    return apply_filter("frangi", locals())
