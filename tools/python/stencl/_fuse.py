"""Functions of arrays that run as one operator."""

from __future__ import annotations

import functools
import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from stencl._arrays import READ_AS, as_array, input_type, is_lazy, output_type
from stencl._devices import Device, selector_of
from stencl._filters import apply
from stencl._libraries import Array
from stencl._numbers import Key, Number, Recipe, evaluate, is_number, plain
from stencl._operators import launches
from stencl._options import MAX_AXES, step_count
from stencl._plans import PLAIN, Form, Pipeline, Request, plan_for
from stencl._stages import Trace, build
from stencl._traced import (
    MAX_COMPONENTS,
    HasComponents,
    Traced,
    compute,
    convert,
    is_traced,
    place,
    refuse_placing,
    repeat,
)

CALL_KEYWORDS = ("steps", "dtype", "out", "device")
KEPT_TRACES = 256


class Arguments(NamedTuple):
    """Those of one call, by their positions or keywords."""

    arrays: dict[Key, Array]
    numbers: dict[Key, Any]
    others: dict[Key, Any]


def _as_key(value: Any) -> object:
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype, value.tobytes()
    if isinstance(value, list | tuple):
        return type(value), *map(_as_key, value)
    if isinstance(value, Mapping):
        return _as_key(list(value.items()))
    if hasattr(value, "shape") and not is_number(value):
        raise TypeError("a fused function takes its arrays as positional arguments")
    return type(value), value


def _form_among(points: tuple[int, ...], shape: tuple[int, ...], axis: int) -> Form | None:
    """Give the form of an input. Where both ends could hold its components, `axis` does."""
    if shape == points:
        return PLAIN
    for end in (axis, 0, len(points)):
        form = Form(shape[end], end) if len(shape) == len(points) + 1 else PLAIN
        if 0 < form.components <= MAX_COMPONENTS and form.shape(points) == shape:
            return form
    return None


def _as_results(returned: Any, name: str) -> list[Traced]:
    results = list(returned) if isinstance(returned, tuple | list) else [returned]
    if not results or not all(map(is_traced, results)):
        raise TypeError(
            f"{name} must return an array that it has computed from its own, or a tuple of them, "
            f"not {returned!r:.60}"
        )
    return results


class Fused:
    """What `fuse` makes of a function."""

    __name__: str
    __qualname__: str

    def __init__(self, function: Callable[..., Any]) -> None:
        parameters = inspect.signature(function).parameters
        for name in CALL_KEYWORDS:
            if name in parameters:
                raise ValueError(f'a parameter cannot be named "{name}", a keyword of every call')
        self.__name__ = self.__qualname__ = "a fused function"
        functools.update_wrapper(self, function, updated=())
        self._function = function
        # Defaults are traced too, so that giving another value later compiles nothing.
        self._defaults = [
            (sys.maxsize if each.kind is each.KEYWORD_ONLY else position, name, each.default)
            for position, (name, each) in enumerate(parameters.items())
            if each.kind is not each.POSITIONAL_ONLY and is_number(each.default)
        ]
        self._pinned: frozenset[Key] = frozenset()
        self._traces: dict[object, tuple[Pipeline, list[Recipe]]] = {}

    def __call__(
        self,
        /,
        *arrays: Any,
        steps: int | None = None,
        dtype: object = None,
        out: Array | None = None,
        device: str | Device | None = None,
        **keywords: Any,
    ) -> Any:
        """Run it. With `steps`, output i is input i of the next step, and further inputs stay."""
        count, selector = step_count(steps), selector_of(device)
        if any(map(is_traced, (*arrays, *keywords.values()))):
            refuse_placing(out, selector)
            return self._nest(arrays, keywords, count, dtype)
        given = self._sort(arrays, keywords)
        while True:
            request = self._request(given, dtype, selector)
            inputs = list(given.arrays.values())
            if count is None or count < 2:
                break
            # A trace is for one set of types, so steps that change them are taken alone.
            plan = plan_for(request.name, request.options, inputs[0].ndim)
            stepped = plan.check_steps(count)
            outs: list[Array] = list(out) if isinstance(out, tuple | list) else [out]
            made = [
                input_type(outs[index].dtype)[0]
                if index < len(outs) and hasattr(outs[index], "dtype")
                else plan.results[index].default_type(inputs, dtype)
                for index in stepped
            ]
            if made == [input_type(array.dtype)[0] for array in inputs[: len(made)]]:
                break
            results = apply(request._replace(steps=1), inputs, out)
            results = results if plan.gives_tuple else (results,)
            given.arrays.update(zip(given.arrays, [results[i] for i in stepped], strict=False))
            count -= 1
        return apply(request._replace(steps=count), inputs, out)

    def launches(
        self,
        /,
        *arrays: Any,
        dtype: object = None,
        out: Array | None = None,
        device: str | Device | None = None,
        **keywords: Any,
    ) -> list[str]:
        """Describe each launch that one call with these arguments makes, and run nothing."""
        if any(map(is_lazy, arrays)) or "steps" in keywords:
            raise TypeError("launches are those of one step, on arrays that are in memory")
        given = self._sort(arrays, keywords)
        request = self._request(given, dtype, selector_of(device))
        stages = dict(request.options)["pipeline"].stages

        def labels(found: re.Match[str]) -> str:
            return ", ".join(stages[int(index)].label for index in found[1].split(","))

        lines = launches(request, list(given.arrays.values()), out).splitlines()
        return [re.sub(r"stages? ([\d, ]*\d)", labels, line.partition(": ")[2]) for line in lines]

    def __reduce__(self) -> tuple[object, ...]:
        # Where it has taken the function's name, pickle must look for the function inside it.
        if getattr(sys.modules.get(self.__module__), self.__qualname__, None) is self:
            self._function.__qualname__ = f"{self.__qualname__}.__wrapped__"
        return fuse, (self._function,)

    def _sort(self, positional: Sequence[Any], keywords: dict[str, Any]) -> Arguments:
        given = Arguments({}, {}, {})
        for position, name, default in self._defaults:
            if position >= len(positional):
                keywords.setdefault(name, default)
        by_key: list[tuple[Key, Any]] = [*enumerate(positional), *keywords.items()]
        for key, value in by_key:
            if is_number(value):
                value = plain(value)  # noqa: PLW2901
                (given.others if isinstance(value, bool) else given.numbers)[key] = value
            elif isinstance(key, str) or (given.arrays and isinstance(value, str | None)):
                given.others[key] = value
            else:
                given.arrays[key] = value if is_lazy(value) else as_array(value)
        if not given.arrays:
            raise TypeError(
                f"{self.__name__} takes its arrays as positional arguments, and got none"
            )
        return given

    def _key(self, given: Arguments) -> object:
        pinned = self._pinned
        return (
            *[(key, tuple(array.shape), array.dtype) for key, array in given.arrays.items()],
            *[(key, key in pinned and _as_key(value)) for key, value in given.numbers.items()],
            None,
            *[(key, _as_key(value)) for key, value in given.others.items()],
        )

    def _request(self, given: Arguments, dtype: object, selector: str | None) -> Request:
        traced = self._traces.get(self._key(given))
        if traced is None:
            traced = self._trace(given)
            if len(self._traces) >= KEPT_TRACES:
                self._traces.clear()
            self._traces[self._key(given)] = traced
        pipeline, recipes = traced
        scalars = tuple([float(evaluate(recipe, given.numbers)) for recipe in recipes])
        return Request("pipeline", (("pipeline", pipeline),), dtype, selector, scalars)

    def _trace(self, given: Arguments) -> tuple[Pipeline, list[Recipe]]:
        shapes = [tuple(array.shape) for array in given.arrays.values()]
        if any(size != size for shape in shapes for size in shape):
            raise ValueError("the chunks' sizes are unknown: call compute_chunk_sizes() first")
        mismatch = ValueError(
            f"the inputs of {self.__name__} have the shapes {' and '.join(map(str, shapes))}, and "
            f"may differ only by a first or last axis of up to {MAX_COMPONENTS} components"
        )
        try:
            return self._trace_on(given, min(shapes, key=len), 0, mismatch)
        except HasComponents as found:
            points, axis, refusal = found.points, found.axis, found.refusal
        try:
            return self._trace_on(given, points, axis, refusal)
        except HasComponents as found:
            raise found.refusal.with_traceback(found.__traceback__) from None

    def _trace_on(
        self, given: Arguments, points: tuple[int, ...], axis: int, mismatch: Exception
    ) -> tuple[Pipeline, list[Recipe]]:
        if len(points) > MAX_AXES:
            raise ValueError(f"the array has {len(points)} axes of points, not 1 to {MAX_AXES}")
        trace = Trace(points)
        values = dict(given.others)
        for key, array in given.arrays.items():
            form = _form_among(points, tuple(array.shape), axis)
            if form is None:
                raise mismatch
            name = input_type(array.dtype)[0]
            fields = trace.add_input(form, name if name == "bool" else READ_AS[name])
            values[key] = Traced(trace, form, fields)
        for key, value in given.numbers.items():
            values[key] = Number(value, ("given", key), frozenset([key]), trace.pinned)
        keywords = {key: value for key, value in values.items() if isinstance(key, str)}
        try:
            positional = [values[index] for index in range(len(values) - len(keywords))]
            returned = self._function(*positional, **keywords)
            results = _as_results(returned, self.__name__)
            if any(each.trace is not trace for each in results):
                raise TypeError(f"{self.__name__} returned an array of another call")
            if not any(field.maker for each in results for field in each.fields):
                results[0] = _copied(results[0])  # a pipeline has at least one stage
        finally:
            trace.has_ended = True
        built = build(
            trace,
            [(each.form, each.fields) for each in results],
            gives_tuple=isinstance(returned, tuple | list),
        )
        self._pinned |= trace.pinned
        return built

    def _nest(
        self, positional: Sequence[Any], keywords: dict[str, Any], steps: int | None, dtype: object
    ) -> Any:
        """Trace it as part of another fused function."""
        if dtype is not None and output_type(dtype)[0] == "float64":
            raise TypeError(f"{place()}: give dtype=float64 to a filter, or to the outermost call")
        arguments = list(positional)
        places = [index for index, each in enumerate(arguments) if is_traced(each)]
        returned = None

        def step(arrays: list[Traced]) -> list[Traced]:
            nonlocal returned
            for index, array in zip(places, arrays, strict=True):
                arguments[index] = array
            returned = self._function(*arguments, **keywords)
            results = _as_results(returned, self.__name__)
            if dtype is None:
                return results
            return [each if each.form.reduction else convert(each, dtype) for each in results]

        inputs = [arguments[index] for index in places]
        results = step(inputs) if steps is None else repeat(step, inputs, steps, dtype)
        return tuple(results) if isinstance(returned, tuple | list) else results[0]


def _copied(array: Traced) -> Traced:
    if array.dtype == bool:
        return compute("bitwise_or", (array, array))
    return convert(array, array.dtype)


def fuse(function: Callable[..., Any]) -> Fused:
    """Make one operator of a function of arrays, which gives the bits of its separate calls.

        @stencl.fuse
        def sharpen(a, *, amount):
            return a - amount * stencl.laplacian(stencl.gaussian(a, sigma=1.5))

    The function is traced once for each shape and type, and what lies between its stages is mostly
    never stored. Arrays are positional arguments. Filters, point functions, other fused functions,
    arithmetic, comparisons, `abs`, and NumPy's `where`, `sqrt`, `exp`, `minimum` and `maximum` work
    inside. A new value of a number that is used only in arithmetic compiles nothing.

    A call also takes `steps`, `dtype`, `out` and `device`, as a filter does.
    """
    return Fused(function)
