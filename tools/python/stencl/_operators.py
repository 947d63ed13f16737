"""Runs an operator on arrays that are in memory. Operators are made once and kept."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from stencl import _core
from stencl._arrays import Arrays, default_type, output_type
from stencl._devices import Session
from stencl._libraries import Array
from stencl._options import Options, filtered_axes, read_settings, several, word

KEPT_OPERATORS = 256

T = TypeVar("T")


class Request(NamedTuple):
    """All of a call but its arrays. It can be pickled."""

    name: str
    options: Options
    dtype: object
    selector: str | None
    scalars: tuple[float, ...] = ()

    def with_gamma(self, gamma: float) -> Request:
        """Give the same call to Frangi's filter, with its default settled."""
        return self._replace(options=(*self.options, ("gamma", gamma)))


class Plan:
    """An operator's settings for inputs of one number of axes, and the form of its results."""

    def __init__(self, name: str, options: Options, input_ndim: int) -> None:
        given = dict(options)
        given.setdefault("border", "clamp")
        if name == "gradient":
            given.setdefault("result", "components")
        self.name = name
        self.ndim = input_ndim - (name == "divergence")  # not counting an axis of components
        self.axes = filtered_axes(given.pop("axes", None), self.ndim)
        self.settings = read_settings(given, len(self.axes))
        self.settings["axes"] = sum(1 << axis for axis in self.axes)
        if name == "separable" and len(given["kernel"]) != len(self.axes):
            raise ValueError(
                f"kernel has {len(given['kernel'])} rows for {len(self.axes)} filtered axes"
            )

        self.component_axis = self.ndim if given.get("layout") == "interleaved" else 0
        self.reads_components = name == "divergence"
        self.gives_tuple = isinstance(given.get("result"), tuple) or "," in given.get("outputs", "")
        results = several(given["result"]) if "result" in given else ()
        self.component_counts = [self._component_count(result) for result in results] or [
            0 for _ in given.get("outputs", "").split(",")
        ]
        self.lacks_gamma = name == "frangi" and "gamma" not in given and results != ("strength",)
        # The C library takes its outputs in a fixed order, and the caller names them in any.
        self.output_order = list(range(len(self.component_counts)))
        if results:
            self.output_order.sort(key=lambda index: word("result", results[index]))

    def _component_count(self, result: str) -> int:
        """Give the length of a result's extra axis, or 0 if it has none."""
        rank = len(self.axes)
        if result == "components" and self.name in ("hessian", "structure_tensor"):
            return rank * (rank + 1) // 2
        return rank if result == "components" or result.startswith("eigen") else 0

    def of_points(self, of_input: Sequence[T]) -> list[T]:
        """Take a list with an entry for each of the input's axes, and drop the components'."""
        entries = list(of_input)
        if self.reads_components:
            del entries[self.component_axis]
        return entries

    def of_output(self, index: int, of_points: Sequence[T], of_components: T) -> list[T]:
        """Give an entry for each axis of an output."""
        entries = list(of_points)
        if self.component_counts[index]:
            entries.insert(self.component_axis, of_components)
        return entries

    def operator(self, session: Session) -> _core.Operator:
        """Give the operator for a context."""
        operator = session.operators.get(self)
        if operator is None:
            operator = _core.create(session.context, self.name, self.ndim, **self.settings)
            if len(session.operators) >= KEPT_OPERATORS:
                session.operators.clear()
            session.operators[self] = operator
        return operator


plan_for = functools.lru_cache(maxsize=KEPT_OPERATORS)(Plan)


def _given_outputs(plan: Plan, out: object) -> list[Array]:
    count = len(plan.component_counts)
    if not isinstance(out, tuple | list):
        out = (out,) if out is not None else (None,) * count
    if len(out) != count:
        raise ValueError(f"out must have one array for each result: {count}, not {len(out)}")
    return list(out)


def _new_output(
    plan: Plan, index: int, arrays: Arrays, dtype: object, margins: Sequence[int] | None
) -> Array:
    """Make an output that lies in memory as the input does, since crossing over is slow."""
    shape = list(arrays.first.shape)
    if margins:
        shape = [size - sum(margins[2 * axis : 2 * axis + 2]) for axis, size in enumerate(shape)]
    order = arrays.memory_order()
    extra = plan.component_axis
    if plan.reads_components:
        order = [axis - (axis > extra) for axis in order if axis != extra]
    if plan.component_counts[index]:
        order = plan.of_output(index, [axis + (axis >= extra) for axis in order], extra)
    return arrays.empty(
        plan.of_output(index, plan.of_points(shape), plan.component_counts[index]),
        default_type(arrays.inputs) if dtype is None else output_type(dtype)[0],
        order,
    )


def default_gamma(request: Request, array: object, margins: Sequence[int] | None) -> float:
    """Give Frangi's default for an array, or for its region within `margins`."""
    arrays = Arrays([array], request.selector)
    read = arrays.readable(arrays.first)
    plan = plan_for(request.name, request.options, arrays.first.ndim)
    return float(
        arrays.on_device(
            lambda session, stop: _core.frangi_gamma(
                session.context, read, margins, stop, plan.settings
            ),
            None,
        )
    )


def run(
    request: Request, inputs: Sequence[object], out: object, margins: Sequence[int] | None = None
) -> Any:
    """Give the result, or a tuple of them. `margins` is as in `_core.run`."""
    arrays = Arrays(inputs, request.selector)
    plan = plan_for(request.name, request.options, arrays.first.ndim)
    if plan.lacks_gamma:
        request = request.with_gamma(default_gamma(request, arrays.first, margins))
        return run(request, arrays.inputs, out, margins)
    read = [arrays.readable(array) for array in arrays.inputs]
    outputs = _given_outputs(plan, out)
    written = []
    for index in plan.output_order:
        if outputs[index] is None:
            outputs[index] = _new_output(plan, index, arrays, request.dtype, margins)
        written.append(arrays.writable(outputs[index], request.dtype))
    arrays.on_device(
        lambda session, stop: _core.run(
            session.context, plan.operator(session), read, written, request.scalars, margins, stop
        ),
        out,
    )
    arrays.finish()
    return tuple(outputs) if plan.gives_tuple else outputs[0]
