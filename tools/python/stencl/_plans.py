"""What a call asks for, and the operator and the form of results that it comes to."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from stencl import _core
from stencl._arrays import default_type, output_type
from stencl._devices import Session, session_for
from stencl._errors import Error
from stencl._libraries import Array
from stencl._options import Options, filtered_axes, read_settings, several, word

KEPT_OPERATORS = 256
REDUCTIONS = ("sums", "minima", "maxima")

T = TypeVar("T")


class Request(NamedTuple):
    """All of a call but its arrays. It can be pickled."""

    name: str
    options: Options
    dtype: object
    selector: str | None
    scalars: tuple[Any, ...] = ()
    steps: int | None = None

    def with_gamma(self, gamma: float) -> Request:
        """Give the same call to Frangi's filter, with its default settled."""
        return self._replace(options=(*self.options, ("gamma", gamma)))


class Form(NamedTuple):
    """How an input or a result differs from a plain array of the points' shape."""

    components: int = 0
    """The length of its extra axis, or 0 if it has none."""
    axis: int = 0
    is_split: bool = False
    """The C library takes each component as an array of its own."""
    reduction: str | None = None
    """One of REDUCTIONS, for a result that is one number."""
    dtype: str | None = None
    """A result's default type, if that does not follow from the inputs' alone."""

    def of_points(self, entries: Sequence[T]) -> list[T]:
        """Take an entry for each of its axes, and drop the components'."""
        kept = list(entries)
        if self.components:
            del kept[self.axis]
        return kept

    def of_array(self, of_points: Sequence[T], of_components: T) -> list[T]:
        """Give an entry for each of its axes."""
        entries = [] if self.reduction else list(of_points)
        if self.components:
            entries.insert(self.axis, of_components)
        return entries

    def shape(self, points: Sequence[int]) -> tuple[int, ...]:
        """Give its shape."""
        return tuple(self.of_array(points, self.components))

    def default_type(self, inputs: Sequence[Array], dtype: object) -> str:
        """Give a new result's type. `dtype` is the call's."""
        if self.reduction == "sums":
            return "float64"
        chosen = None if dtype is None else output_type(dtype)[0]
        if chosen == "float64" or (chosen and not self.reduction):
            return chosen
        return self.dtype or default_type(inputs)


PLAIN = Form()


def _names(text: str | None) -> list[str]:
    return text.split(",") if text else []


class Plan:
    """An operator for inputs of one number of axes, and the forms of its arrays."""

    ndim: int
    """Not counting an axis of components."""
    inputs: Sequence[Form]
    results: Sequence[Form]
    output_order: list[int]
    """The C library takes its outputs in a fixed order, and the caller names them in any."""
    gives_tuple: bool
    lacks_gamma = False

    def create(self, session: Session) -> _core.Operator:
        """Make the operator."""
        raise NotImplementedError

    def wraps(self, axis: int) -> bool:
        """Say whether it reads round the ends of an axis."""
        raise NotImplementedError

    def operator(self, session: Session) -> _core.Operator:
        """Give the operator for a context."""
        operator = session.operators.get(self)
        if operator is None:
            operator = self.create(session)
            if len(session.operators) >= KEPT_OPERATORS:
                session.operators.clear()
            session.operators[self] = operator
        return operator

    def radii(self) -> list[int]:
        """Give the halo on each axis. No driver starts: only Dask's workers may have the device."""
        return _core.radius(self.operator(session_for("host")))

    def check_steps(self, steps: int) -> list[int]:
        """List the results that become the first inputs of the next step."""
        stepped = [index for index, form in enumerate(self.results) if not form.reduction]
        if self.lacks_gamma:
            raise ValueError("frangi must be given its gamma to take steps")
        if steps == 0 and len(stepped) < len(self.results):
            raise ValueError("steps is 0, and must be at least 1 for a sum, a minimum or a maximum")
        if not 0 < len(stepped) <= len(self.inputs):
            raise ValueError(
                f"steps feed each output to an input, and there are {len(stepped)} outputs and "
                f"{len(self.inputs)} inputs"
            )
        for place, index in enumerate(stepped):
            result, fed = self.results[index], self.inputs[place]
            if result.shape([-1] * self.ndim) != fed.shape([-1] * self.ndim):
                raise ValueError(
                    f"output {index} cannot feed input {place} of the next step: it has "
                    f"{result.components} components, and that has {fed.components}"
                    + (", on another axis" if result.components == fed.components else "")
                )
        return stepped


class FilterPlan(Plan):
    """Of a built-in filter or a point function."""

    def __init__(self, name: str, options: Options, input_ndim: int) -> None:
        given = dict(options)
        given.setdefault("border", "clamp")
        if name == "gradient":
            given.setdefault("result", "components")
        self.name = name
        self.ndim = input_ndim - (name == "divergence")
        self.axes = filtered_axes(given.pop("axes", None), self.ndim)
        self.settings = read_settings(given, len(self.axes))
        self.settings["axes"] = sum(1 << axis for axis in self.axes)
        if name == "separable" and len(given["kernel"]) != len(self.axes):
            raise ValueError(
                f"kernel has {len(given['kernel'])} rows for {len(self.axes)} filtered axes"
            )

        extra = self.ndim if given.get("layout") == "interleaved" else 0
        form = Form(len(self.axes), extra) if name == "divergence" else PLAIN
        self.inputs = [form] * (len(_names(given.get("inputs"))) or 1)
        results = several(given["result"]) if "result" in given else ()
        if name == "point_function":
            self.results = [PLAIN] * len(_names(given.get("outputs"))) + [
                Form(reduction=kind) for kind in REDUCTIONS for _ in _names(given.get(kind))
            ]
        else:
            self.results = [Form(self._components(each), extra) for each in results] or [PLAIN]
        self.gives_tuple = isinstance(given.get("result"), tuple) or len(self.results) > 1
        self.lacks_gamma = name == "frangi" and "gamma" not in given and results != ("strength",)
        self.output_order = list(range(len(self.results)))
        if results:
            self.output_order.sort(key=lambda index: word("result", results[index]))

    def _components(self, result: str) -> int:
        rank = len(self.axes)
        if result == "components" and self.name in ("hessian", "structure_tensor"):
            return rank * (rank + 1) // 2
        return rank if result == "components" or result.startswith("eigen") else 0

    def create(self, session: Session) -> _core.Operator:
        return _core.create(session.context, self.name, self.ndim, **self.settings)

    def wraps(self, axis: int) -> bool:
        borders = dict(zip(self.axes, self.settings["border"], strict=True))
        return borders.get(axis) == word("border", "wrap")


class Stage(NamedTuple):
    """One use of an operator in a pipeline. Its lists of names are as the C library takes them."""

    name: str
    options: Options
    input_ndim: int
    inputs: str
    outputs: str
    scalars: str
    dtype: str | None
    label: str


class Pipeline(NamedTuple):
    """What a fused function was traced to."""

    ndim: int
    stages: tuple[Stage, ...]
    inputs: str
    outputs: str
    scalars: str
    input_forms: tuple[Form, ...]
    result_forms: tuple[Form, ...]
    gives_tuple: bool


class PipelinePlan(Plan):
    """Of a fused function."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline
        self.ndim, self.gives_tuple = pipeline.ndim, pipeline.gives_tuple
        self.inputs, self.results = pipeline.input_forms, pipeline.result_forms
        self.output_order = totals_last(self.results)
        self._plans = [
            plan_for(each.name, each.options, each.input_ndim) for each in pipeline.stages
        ]

    def create(self, session: Session) -> _core.Operator:
        pipeline, stages = self.pipeline, []
        for stage, plan in zip(pipeline.stages, self._plans, strict=True):
            try:
                operator = plan.operator(session)
            except (ValueError, Error) as error:
                raise type(error)(f"{stage.label}: {error}") from None
            dtype = word("dtype", stage.dtype) if stage.dtype else 0
            stages.append((operator, stage.inputs, stage.outputs, stage.scalars, dtype))
        return _core.pipeline(
            session.context, pipeline.inputs, pipeline.outputs, pipeline.scalars, stages
        )

    def wraps(self, axis: int) -> bool:
        return any(plan.wraps(axis) and plan.radii()[axis] for plan in self._plans)


def totals_last(forms: Sequence[Form]) -> list[int]:
    """Give the order in which the C library takes a pipeline's results."""
    return sorted(range(len(forms)), key=lambda index: bool(forms[index].reduction))


@functools.lru_cache(maxsize=KEPT_OPERATORS)
def plan_for(name: str, options: Options, input_ndim: int) -> Plan:
    """Give the plan for a request whose first input has that many axes."""
    if name == "pipeline":
        return PipelinePlan(dict(options)["pipeline"])
    return FilterPlan(name, options, input_ndim)
