"""Importing this adds the accessor `.stencl` to xarray's DataArray.

    import stencl.xarray
    slope = dem.stencl.sobel(dims=("y", "x"))

Each method is the filter of its name, with `dims` in place of `axes`. Results keep the name, the
coordinates and laziness. The spacing, in whose units `sigma` is, comes from the coordinates with
its sign, and is 1 where there are none. An option for each axis follows the order of `dims`, or is
a dict by dimension. Components are a new first dimension, "component".
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
import xarray as xr

import stencl

Dims: TypeAlias = str | Iterable[Hashable] | None

COMPONENT = "component"
UNEVENNESS = 1e-3  # of a step: how far a coordinate may be from an even grid, its rounding aside


def _spacing(array: xr.DataArray, dim: Hashable) -> float:
    if dim not in array.coords or array.sizes[dim] < 2:
        return 1.0
    stored = array.coords[dim].values
    if stored.dtype.kind not in "iuf":
        raise ValueError(
            f"the coordinate {dim!r} is of {stored.dtype}, not of numbers: give spacing, or leave "
            "it out of dims"
        )
    places = stored.astype(np.float64)
    step = float(places[-1] - places[0]) / (len(places) - 1)
    rounding = float(np.spacing(abs(stored).max())) if stored.dtype.kind == "f" else 0.0
    errors = abs(places - np.linspace(places[0], places[-1], len(places)))
    if step == 0 or not errors.max() <= UNEVENNESS * abs(step) + rounding:
        steps = np.diff(places)
        raise ValueError(
            f"the coordinate {dim!r} is uneven, with steps from {steps.min():g} to "
            f"{steps.max():g}: interpolate to an even grid, or give spacing"
        )
    return step


def _labels(is_tensor: bool, result: str, dims: Sequence[Hashable]) -> list[Any]:
    if result == "eigenvalues":
        return list(range(len(dims)))
    if is_tensor and result == "components":
        names = [str(dim) for dim in dims]
        joint = "" if all(len(name) == 1 for name in names) else "_"
        return [joint.join(pair) for pair in itertools.combinations_with_replacement(names, 2)]
    return list(dims)


def _by_axis(name: str, given: Mapping[Hashable, Any], dims: Sequence[Hashable]) -> list[Any]:
    if set(given) != set(dims):
        raise ValueError(f"{name} has values for {tuple(given)}, and dims is {tuple(dims)}")
    return [given[dim] for dim in dims]


@xr.register_dataarray_accessor("stencl")  # type: ignore[no-untyped-call]
class Accessor:
    """The filters, on named dimensions. `help(stencl.xarray)` says how they differ."""

    def __init__(self, array: xr.DataArray) -> None:
        self._array = array

    def gaussian(self, sigma: Any, *, dims: Dims = None, **options: Any) -> Any:
        """Give `stencl.gaussian`."""
        return self._filter(stencl.gaussian, dims, sigma=sigma, **options)

    def gradient(self, dims: Dims = None, **options: Any) -> Any:
        """Give `stencl.gradient`."""
        return self._filter(stencl.gradient, dims, **options)

    def sobel(self, dims: Dims = None, **options: Any) -> Any:
        """Give `stencl.sobel`."""
        return self._filter(stencl.sobel, dims, **options)

    def laplacian(self, dims: Dims = None, **options: Any) -> Any:
        """Give `stencl.laplacian`."""
        return self._filter(stencl.laplacian, dims, **options)

    def divergence(self, dims: Dims = None, **options: Any) -> Any:
        """Give `stencl.divergence`. By default `dims` are the labels of the components."""
        array = self._array
        if COMPONENT not in array.dims:
            raise ValueError(
                f"divergence takes a dimension {COMPONENT!r}, and dims are {array.dims}"
            )
        if COMPONENT in array.coords:
            labels = array.coords[COMPONENT].values.tolist()
            dims = self._chosen(labels if dims is None else dims)
            if not set(dims) <= set(labels):
                raise ValueError(f"the components are {labels}, and dims is {tuple(dims)}")
            array = array if labels == dims else array.sel({COMPONENT: dims})
        return Accessor(array)._filter(stencl.divergence, dims, **options)

    def hessian(self, sigma: Any = None, *, dims: Dims = None, **options: Any) -> Any:
        """Give `stencl.hessian`. Its components are labelled "yy", "yx" and so on."""
        return self._filter(stencl.hessian, dims, sigma=sigma, **options)

    def structure_tensor(
        self, sigma: Any = None, rho: Any = None, *, dims: Dims = None, **options: Any
    ) -> Any:
        """Give `stencl.structure_tensor`, labelled as for `hessian`."""
        return self._filter(stencl.structure_tensor, dims, sigma=sigma, rho=rho, **options)

    def frangi(self, scales: Any, *, dims: Dims = None, **options: Any) -> Any:
        """Give `stencl.frangi`."""
        return self._filter(stencl.frangi, dims, scales=scales, **options)

    def correlate(self, kernel: Any, *, dims: Dims = None, **options: Any) -> Any:
        """Give `stencl.correlate`. The kernel's axes follow `dims`."""
        return self._filter(stencl.correlate, dims, kernel=kernel, **options)

    def _chosen(self, dims: Dims) -> list[Hashable]:
        own = self._array.dims
        if dims is None:
            return [dim for dim in own if dim != COMPONENT]
        chosen: list[Hashable] = [dims] if isinstance(dims, str) else list(dims)
        if not set(chosen) <= set(own) or len(set(chosen)) < len(chosen):
            raise ValueError(f"dims is {tuple(chosen)}, and must name some of {own}, each once")
        return chosen

    def _filter(self, function: Callable[..., Any], dims: Dims, **options: Any) -> Any:
        for name in ("axes", "out", "layout"):
            if name in options:
                raise TypeError(
                    f"the accessor takes no {name}: it goes by dims, and labels its results"
                )
        array, chosen = self._array, self._chosen(dims)
        for name, value in options.items():
            if isinstance(value, Mapping):
                options[name] = _by_axis(name, value, chosen)
        is_spaced = function is not stencl.correlate and not options.get("unnormalized")
        if is_spaced and options.get("spacing") is None:
            options["spacing"] = [_spacing(array, dim) for dim in chosen]

        consumed = [COMPONENT] if function is stencl.divergence else []
        kept = [dim for dim in array.dims if dim not in consumed]
        in_turn = iter(chosen)
        order = [next(in_turn) if dim in chosen else dim for dim in kept]
        axes = [order.index(dim) for dim in chosen]
        returned = function(array.transpose(*consumed, *order).data, axes=axes, **options)

        coords = {
            name: coord.variable
            for name, coord in array.coords.items()
            if set(coord.dims) <= set(kept)
        }
        is_tensor = function in (stencl.hessian, stencl.structure_tensor)

        def labelled(data: Any, result: str) -> xr.DataArray:
            if data.ndim == len(order):
                return xr.DataArray(data, coords, order, array.name).transpose(*kept)
            if COMPONENT in kept:
                raise ValueError(f"the array has a dimension {COMPONENT!r} already: rename it")
            labels = {COMPONENT: _labels(is_tensor, result, chosen)}
            whole = xr.DataArray(data, coords | labels, [COMPONENT, *order], array.name)
            return whole.transpose(COMPONENT, *kept)

        results = options.get("result", "components")
        if isinstance(returned, tuple):
            return tuple(map(labelled, returned, results))
        return labelled(returned, results)
