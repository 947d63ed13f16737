"""The arrays that a fused function sees while it is traced, and what may be done with them."""

from __future__ import annotations

import inspect
import operator
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np

from stencl._arrays import NEED_FLOAT64, output_type
from stencl._numbers import Number, is_number, traced_number
from stencl._options import filtered_axes
from stencl._plans import PLAIN, Form, Request, plan_for
from stencl._stages import MAX_STAGES, Call, Field, Formula, Trace

MAX_COMPONENTS = 6  # those of a symmetric tensor in 3D

SUPPORTED = (
    "filters, point functions, arithmetic, comparisons, abs, and NumPy's where, sqrt, exp, minimum "
    "and maximum"
)
# By the names of NumPy's functions, what each is in the language of point functions.
ARITHMETIC = {
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0} * {1}",
    "divide": "{0} / {1}",
    "power": "{1} == 2 ? {0} * {0} : {1} == 0.5 ? sqrt({0}) : {1} == -1 ? 1 / {0} : pow({0}, {1})",
    "negative": "-{0}",
    "positive": "{0}",
    "absolute": "abs({0})",
    "sqrt": "sqrt({0})",
    "exp": "exp({0})",
    "minimum": "min({0}, {1})",
    "maximum": "max({0}, {1})",
    "where": "{0} ? {1} : {2}",
}
COMPARISONS = {
    "less": "{0} < {1}",
    "less_equal": "{0} <= {1}",
    "greater": "{0} > {1}",
    "greater_equal": "{0} >= {1}",
    "equal": "{0} == {1}",
    "not_equal": "{0} != {1}",
}
# What NumPy does where every operand is a mask.
OF_MASKS = {
    **dict.fromkeys(("add", "maximum", "bitwise_or"), "{0} || {1}"),
    **dict.fromkeys(("multiply", "minimum", "bitwise_and"), "{0} && {1}"),
    "bitwise_xor": "{0} != {1}",
    "invert": "!{0}",
    "where": ARITHMETIC["where"],
}
# NumPy computes these exactly too, and not by pow().
EXACT_POWERS = {2: "{0} * {0}", 1: "{0}", 0.5: "sqrt({0})", -1: "1 / {0}"}

BINARY_OPERATORS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "pow": "power",
    "and": "bitwise_and",
    "or": "bitwise_or",
    "xor": "bitwise_xor",
    "floordiv": "//",
    "mod": "%",
    "matmul": "@",
    "lshift": "<<",
    "rshift": ">>",
}
OTHER_OPERATORS = {
    "lt": "less",
    "le": "less_equal",
    "gt": "greater",
    "ge": "greater_equal",
    "eq": "equal",
    "ne": "not_equal",
    "neg": "negative",
    "pos": "positive",
    "abs": "absolute",
    "invert": "invert",
}


def place() -> str:
    """Name the line of the user's code that is running."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] in ("stencl", "numpy"):
        frame = frame.f_back
    if not frame:
        return "a fused function"
    return f"{os.path.basename(frame.f_code.co_filename)}, line {frame.f_lineno}"


def unsupported(what: str) -> TypeError:
    """Make the error for something that cannot be traced."""
    return TypeError(f"{place()}: {what} does not work in a fused function, only {SUPPORTED}")


class HasComponents(BaseException):
    """What was taken for an axis of points holds components, so tracing must start again.

    Like GeneratorExit, it is not for the traced function to catch.
    """

    def __init__(self, shape: tuple[int, ...], axis: int, refusal: Exception) -> None:
        self.points = shape[:axis] + shape[axis + 1 :]
        self.axis = axis
        self.refusal = refusal


class Traced:
    """An array of which only the shape and the type are known. Each component is a field."""

    def __init__(self, trace: Trace, form: Form, fields: Sequence[Field]) -> None:
        self.trace, self.form, self.fields = trace, form, tuple(fields)
        self.shape = form.shape(trace.points)
        self.ndim = len(self.shape)
        self.dtype = np.dtype(fields[0].dtype)

    def components_on(self, axis: int, refusal: Exception) -> tuple[Field, ...]:
        """Give its components, which must lie on that axis, the first or the last."""
        if self.form.components and self.form.axis == axis:
            return self.fields
        if self.ndim > 1 and 0 < self.shape[axis] <= MAX_COMPONENTS:
            raise HasComponents(self.shape, axis, refusal)
        raise refusal

    def __getitem__(self, key: Any) -> Traced:
        refusal = unsupported("indexing, other than to choose one component,")
        keys = key if isinstance(key, tuple) else (key,)
        chosen = [at for at, each in enumerate(keys) if isinstance(each, int | np.integer | Number)]
        whole = [each is ... or (isinstance(each, slice) and each == slice(None)) for each in keys]
        if len(chosen) != 1 or sum(whole) != len(keys) - 1:
            raise refusal
        (at,) = chosen
        axis = self.ndim - len(keys) + at if ... in keys[:at] else at
        if axis not in (0, self.ndim - 1):
            raise refusal
        fields, index = self.components_on(axis, refusal), operator.index(keys[at])
        if not -len(fields) <= index < len(fields):
            raise IndexError(f"{place()}: there is no component {index} among {len(fields)}")
        return Traced(self.trace, PLAIN, [fields[index]])

    def __iter__(self) -> Iterator[Traced]:
        fields = self.components_on(0, unsupported("a loop over an array's rows"))
        return iter([Traced(self.trace, PLAIN, [field]) for field in fields])

    def __len__(self) -> int:
        return self.shape[0]

    def __bool__(self) -> NoReturn:
        raise TypeError(
            f"{place()}: an array's values are not known while a function is traced, so `if`, "
            "`while`, `and`, `or`, `min` and `max` cannot look at them: use numpy.where"
        )

    def __float__(self) -> NoReturn:
        raise unsupported("turning an array into a number")

    __int__ = __float__

    def __setitem__(self, key: object, value: object) -> NoReturn:
        raise unsupported("assigning to an array's elements")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(name)
        raise unsupported(f"an array's .{name}")

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        frame = inspect.currentframe()
        caller = frame.f_back.f_code.co_name if frame and frame.f_back else ""
        raise unsupported(f"numpy.asarray, or whatever in {caller}() needs an array's values,")

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any
    ) -> Traced:
        if method != "__call__":
            raise unsupported(f"numpy.{ufunc.__name__}.{method}")
        if keywords:
            raise unsupported(f"numpy.{ufunc.__name__} with {next(iter(keywords))}=")
        return compute(ufunc.__name__, inputs)

    def __array_function__(
        self, function: Callable[..., Any], _: object, inputs: Sequence[Any], keywords: object
    ) -> Traced:
        if function is not np.where or len(inputs) != 3 or keywords:
            raise unsupported(f"{function.__module__}.{function.__name__}")
        return compute("where", inputs)

    def __repr__(self) -> str:
        return f"<traced array of shape {self.shape} and type {self.dtype}>"


def is_traced(given: object) -> bool:
    """Say whether this is an array inside a fused function."""
    return type(given) is Traced


def checked_trace(arrays: Sequence[object]) -> Trace:
    """Give the trace of some operands, which must all be arrays of points in it."""
    traces = {each.trace if isinstance(each, Traced) else None for each in arrays}
    trace = traces.pop()
    if traces or trace is None or trace.has_ended:
        raise TypeError(
            f"{place()}: a fused function works only on numbers, and on the arrays that it is "
            "given as positional arguments"
        )
    if any(isinstance(each, Traced) and each.form.reduction for each in arrays):
        raise TypeError(f"{place()}: a sum, a minimum or a maximum can only be returned")
    return trace


def _common_form(arrays: Sequence[Traced], *, broadcasts: bool) -> Form:
    """Give the form of a result. As in NumPy, a plain array goes with each planar component."""
    form = max((array.form for array in arrays), key=lambda each: each.components)
    for array in arrays:
        if array.form != form and (array.form.components or form.axis or not broadcasts):
            shapes = " and ".join(str(each.shape) for each in arrays)
            raise ValueError(f"{place()}: arrays of the shapes {shapes} do not go together")
    return form


def _is_mask(operand: object) -> bool:
    return isinstance(operand, bool) or (isinstance(operand, Traced) and operand.dtype == bool)


def _template(name: str, operands: Sequence[object]) -> tuple[str, bool]:
    """Give an operation's source, and whether its result is a mask."""
    if name in COMPARISONS:
        return COMPARISONS[name], True
    if name in OF_MASKS and all(map(_is_mask, operands[name == "where" :])):
        return OF_MASKS[name], True
    if name in OF_MASKS and name not in ARITHMETIC:
        raise unsupported(f"{name}, other than of comparisons,")
    if name not in ARITHMETIC:
        raise unsupported(f"numpy.{name}" if name.isidentifier() else f"the operator {name}")
    if name == "power" and isinstance(operands[1], int | float):
        return EXACT_POWERS.get(operands[1], "pow({0}, {1})"), False
    return ARITHMETIC[name], False


def compute(name: str, operands: Sequence[Any]) -> Traced:
    """Record the NumPy function of that name."""
    template, is_mask = _template(name, operands)
    arrays = [each for each in operands if is_traced(each) or not is_number(each)]
    trace = checked_trace(arrays)
    form = _common_form(arrays, broadcasts=True)
    # A mask has no precision of its own to give.
    types = [array.fields[0].dtype for array in arrays if not _is_mask(array)]
    is_wide = not NEED_FLOAT64.isdisjoint(types) if types else trace.wide_input is not None
    dtype = "bool" if is_mask else "float64" if is_wide else "float32"
    fields = []
    for index in range(form.components or 1):
        terms = [
            each.fields[index % len(each.fields)] if is_traced(each) else traced_number(name, each)
            for each in operands
        ]
        fields.append(trace.add_result(Formula(template, terms, is_wide, place()), dtype, 0)[0])
    return Traced(trace, form, fields)


def convert(array: Traced, dtype: object) -> Traced:
    """Record a copy into another type, or into the default one."""
    name = output_type(dtype)[0] if dtype is not None else None
    source = (("source", "y = x;"), ("inputs", "x"), ("outputs", "y"))
    axes = (("axes", 1 if array.form.components and not array.form.axis else 0),)
    copied: Traced = record(Request("point_function", source + axes, name, None), [array], None)
    return copied


def _record_call(trace: Trace, request: Request, inputs: Sequence[Traced]) -> list[Traced]:
    plan = plan_for(request.name, request.options, inputs[0].ndim)
    if plan.lacks_gamma:
        raise ValueError(f"{place()}: in a fused function, frangi must be given its gamma")
    call = Call(request, inputs[0].ndim, [array.fields for array in inputs], place())
    results: dict[int, Traced] = {}
    for index in plan.output_order:
        form = plan.results[index]
        fields = trace.add_result(call, form.default_type(inputs, request.dtype), form.components)
        results[index] = Traced(trace, form if form.components or form.reduction else PLAIN, fields)
    return [results[index] for index in range(len(results))]


def _record_each(trace: Trace, request: Request, inputs: Sequence[Traced]) -> list[Traced]:
    """Record a call, once for each component if that is the inputs' batch axis."""
    if request.name == "divergence":
        (array,) = inputs
        wanted = plan_for(request.name, request.options, array.ndim).inputs[0]
        refusal = ValueError(
            f"{place()}: divergence takes {wanted.components} components on the "
            f"{'last' if wanted.axis else 'first'} axis, as layout says, not {array.shape}"
        )
        if len(array.components_on(wanted.axis, refusal)) != wanted.components:
            raise refusal
        return _record_call(trace, request, inputs)
    form = _common_form(inputs, broadcasts=False)
    if not form.components:
        return _record_call(trace, request, inputs)

    options = dict(request.options)
    axes = filtered_axes(options.get("axes"), inputs[0].ndim)
    results = plan_for(request.name, request.options, inputs[0].ndim).results
    if form.axis in axes or any(each.components or each.reduction for each in results):
        raise ValueError(
            f"{place()}: {request.name} cannot take all the components of this array at once: "
            "leave their axis out of axes, or choose one"
        )
    options["axes"] = tuple(axis - (axis > form.axis) for axis in axes)
    request = request._replace(options=tuple(options.items()))
    by_component = [
        _record_call(trace, request, [Traced(trace, PLAIN, [field]) for field in fields])
        for fields in zip(*(array.fields for array in inputs), strict=True)
    ]
    return [
        Traced(trace, form, [part.fields[0] for part in parts])
        for parts in zip(*by_component, strict=True)
    ]


def repeat(
    step: Callable[[list[Traced]], list[Traced]],
    inputs: Sequence[Traced],
    steps: int,
    dtype: object,
) -> list[Traced]:
    """Record each of some steps. None, once traced, is only a copy."""
    if steps > MAX_STAGES:
        raise ValueError(
            f"{place()}: each of the {steps} steps would be a stage, and a fused function has at "
            f"most {MAX_STAGES}: give steps to the fused function itself"
        )
    state = list(inputs)
    for _ in range(max(steps, 1)):
        results = step(state)
        stepped = [each for each in results if not each.form.reduction]
        if not stepped or [each.shape for each in stepped] != [
            each.shape for each in state[: len(stepped)]
        ]:
            raise ValueError(f"{place()}: the outputs cannot feed the inputs of the next step")
        state[: len(stepped)] = stepped
    if steps == 0 and len(stepped) < len(results):
        raise ValueError(f"{place()}: steps must be at least 1 for a sum, a minimum or a maximum")
    return results if steps else [convert(each, dtype) for each in inputs[: len(stepped)]]


def refuse_placing(out: object, selector: str | None) -> None:
    """Refuse the keywords that only the outermost call can have."""
    for name, value in (("out", out), ("device", selector)):
        if value is not None:
            raise TypeError(f"{place()}: give {name}= to the fused function, not to a stage of it")


def record(request: Request, inputs: Sequence[Any], out: object) -> Any:
    """Give the result of a filter or a point function, or a tuple of them."""
    refuse_placing(out, request.selector)
    trace = checked_trace(inputs)
    if request.steps is None:
        results = _record_each(trace, request, inputs)
    else:
        results = repeat(
            lambda state: _record_each(trace, request, state), inputs, request.steps, request.dtype
        )
    gives_tuple = plan_for(request.name, request.options, inputs[0].ndim).gives_tuple
    return tuple(results) if gives_tuple else results[0]


def _define(method: str, name: str) -> None:
    setattr(Traced, f"__{method}__", lambda self, *other: compute(name, (self, *other)))
    if method in BINARY_OPERATORS:
        setattr(Traced, f"__r{method}__", lambda self, other: compute(name, (other, self)))


for _method, _name in (BINARY_OPERATORS | OTHER_OPERATORS).items():
    _define(_method, _name)
