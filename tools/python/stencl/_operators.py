"""Runs an operator on arrays that are in memory."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

from stencl import _core
from stencl._arrays import Arrays
from stencl._libraries import Array
from stencl._plans import FilterPlan, Form, Plan, Request, plan_for

Margins: TypeAlias = Sequence[tuple[int, int]] | None
"""For each axis of points, the elements at the inputs' start and end that are only neighbours."""


def _given_outputs(plan: Plan, out: object) -> list[Array]:
    count = len(plan.results)
    if out is None:
        return [None] * count
    given = list(out) if isinstance(out, tuple | list) else [out]
    if len(given) != count:
        raise ValueError(f"out must have one array for each result: {count}, not {len(given)}")
    return given


def _points(plan: Plan, arrays: Arrays, margins: Margins) -> list[int]:
    shape = plan.inputs[0].of_points(arrays.first.shape)
    if margins:
        return [size - sum(margin) for size, margin in zip(shape, margins, strict=True)]
    return shape


def _new_output(plan: Plan, form: Form, arrays: Arrays, dtype: object, margins: Margins) -> Array:
    """Make an output that lies in memory as the input does, since crossing over is slow."""
    name = form.default_type(arrays.inputs, dtype)
    if form.reduction:
        return arrays.empty((), name if arrays.has_float64() else "float32", [])
    order, first = arrays.memory_order(), plan.inputs[0]
    if not (first.components or form.components or margins):
        return arrays.empty(arrays.first.shape, name, order)
    if first.components:
        order = [axis - (axis > first.axis) for axis in order if axis != first.axis]
    if form.components:
        order = form.of_array([axis + (axis >= form.axis) for axis in order], form.axis)
    return arrays.empty(form.shape(_points(plan, arrays, margins)), name, order)


def _parts(form: Form, array: Array) -> list[Array]:
    if not form.is_split:
        return [array]
    return [array[(slice(None),) * form.axis + (index,)] for index in range(form.components)]


def _flat_margins(plan: Plan, margins: Margins) -> list[int] | None:
    if not margins:
        return None
    first = plan.inputs[0]
    by_axis = margins if first.is_split else first.of_array(margins, (0, 0))
    return [side for margin in by_axis for side in margin]


def components_advice(form: Form, shape: Sequence[int]) -> str | None:
    """Say what is wrong with an input's axis of components, if anything is."""
    if not form.components or shape[form.axis] == form.components:
        return None
    place, other, layout = ("last", 0, "planar") if form.axis else ("first", -1, "interleaved")
    if shape[other] == form.components:
        points = shape[1:] if form.axis else shape[:-1]
        return (
            f"the shape {tuple(shape)} has its components at the other end: give "
            f'layout="{layout}", or an array of the shape {form.shape(points)}'
        )
    return (
        f"the shape {tuple(shape)} has {shape[form.axis]} components on its {place} axis, where "
        f"layout puts them, and must have one for each filtered axis: {form.components}"
    )


def _out_advice(form: Form, points: Sequence[int], out: Array) -> str | None:
    if tuple(out.shape) == form.shape(points):
        return None
    advice = f"out must have the shape {form.shape(points)}, not {tuple(out.shape)}"
    return advice + ", since layout puts the components there" * bool(form.components)


def _with_advice(error: ValueError, plan: Plan, arrays: Arrays, outputs: list[Array]) -> ValueError:
    """Put a wrong shape in terms of the keywords, of which the C library knows nothing."""
    points = _points(plan, arrays, None)
    advice = [components_advice(plan.inputs[0], arrays.first.shape)]
    advice += [
        _out_advice(form, points, out) for form, out in zip(plan.results, outputs, strict=True)
    ]
    return next(map(ValueError, filter(None, advice)), error)


def _bind(
    plan: Plan, arrays: Arrays, outputs: list[Array], dtype: object, margins: Margins
) -> tuple[list[object], list[object]]:
    """Give the arrays as the extension module takes them, and make the outputs that are None."""
    read = [
        arrays.readable(part)
        for form, array in zip(plan.inputs, arrays.inputs, strict=True)
        for part in _parts(form, array)
    ]
    written = []
    for index in plan.output_order:
        form = plan.results[index]
        if outputs[index] is None:
            outputs[index] = _new_output(plan, form, arrays, dtype, margins)
        elif form.is_split:
            arrays.check_beside_first(outputs[index], "out")
            if advice := _out_advice(form, _points(plan, arrays, margins), outputs[index]):
                raise ValueError(advice)
        for part in _parts(form, outputs[index]):
            wanted = None if form.reduction else dtype
            written.append(arrays.writable(part, wanted, is_mask=form.dtype == "bool"))
    return read, written


def default_gamma(request: Request, array: object, margins: Margins) -> float:
    """Give Frangi's default for an array, or for its region within `margins`."""
    arrays = Arrays([array], request.selector)
    read = arrays.readable(arrays.first)
    plan = FilterPlan(request.name, request.options, arrays.first.ndim)
    flat = _flat_margins(plan, margins)
    return float(
        arrays.on_device(
            lambda session, stop: _core.frangi_gamma(
                session.context, read, flat, stop, plan.settings
            ),
            None,
        )
    )


def run(request: Request, inputs: Sequence[object], out: object, margins: Margins = None) -> Any:
    """Give the result, or a tuple of them."""
    arrays = Arrays(inputs, request.selector)
    plan = plan_for(request.name, request.options, arrays.first.ndim)
    steps = -1
    if request.steps is not None:
        steps = request.steps
        plan.check_steps(steps)
    if plan.lacks_gamma:
        request = request.with_gamma(default_gamma(request, arrays.first, margins))
        return run(request, arrays.inputs, out, margins)
    outputs = _given_outputs(plan, out)
    read, written = _bind(plan, arrays, outputs, request.dtype, margins)
    scalars, flat = request.scalars, _flat_margins(plan, margins)
    try:
        arrays.on_device(
            lambda session, stop: _core.run(
                session.context, plan.operator(session), read, written, scalars, flat, steps, stop
            ),
            out,
        )
    except ValueError as error:
        raise (error if margins else _with_advice(error, plan, arrays, outputs)) from None
    arrays.finish()
    return tuple(outputs) if plan.gives_tuple else outputs[0]


def launches(request: Request, inputs: Sequence[object], out: object) -> str:
    """Give a line for each launch that `run` would make."""
    arrays = Arrays(inputs, request.selector)
    plan = plan_for(request.name, request.options, arrays.first.ndim)
    read, written = _bind(plan, arrays, _given_outputs(plan, out), request.dtype, None)
    return str(
        arrays.on_device(
            lambda session, _: _core.launches(
                session.context, plan.operator(session), read, written
            ),
            None,
        )
    )
