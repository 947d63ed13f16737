"""The record of a traced function, and how it becomes the stages of a pipeline.

Each filter is a stage. A run of arithmetic in one precision becomes one point function, so that it
rounds as NumPy's separate operations do, and counts once towards the limit on stages.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from stencl._arrays import NEED_FLOAT64, output_type
from stencl._numbers import Key, Number, Recipe, plain
from stencl._plans import Form, Pipeline, Request, Stage, totals_last

# The C library's limits.
MAX_STAGES = 64
MAX_SCALARS = 12
MAX_ARRAYS = 12
MAX_READS = MAX_ARRAYS - 2  # a formula also has its output, and perhaps an input that widens it


@dataclass(eq=False)
class Field:
    """One value at each point."""

    array: str
    component: int | None
    dtype: str
    maker: Step | None

    @property
    def wire(self) -> str:
        """Its name in the C library's lists."""
        return self.array if self.component is None else f"{self.array}[{self.component}]"


@dataclass(eq=False)
class Call:
    """A filter or a point function."""

    request: Request
    input_ndim: int
    inputs: list[tuple[Field, ...]]
    place: str
    results: list[list[Field]] = field(default_factory=list)

    @property
    def reads(self) -> list[Field]:
        """The fields that it needs."""
        return list(itertools.chain(*self.inputs))


@dataclass(eq=False)
class Formula:
    """One operation of arithmetic."""

    template: str
    terms: Sequence[Field | Number | float]
    is_wide: bool
    place: str
    results: list[list[Field]] = field(default_factory=list)

    @property
    def reads(self) -> list[Field]:
        """The fields that it needs."""
        return [term for term in self.terms if isinstance(term, Field)]


Step: TypeAlias = Call | Formula


class Trace:
    """What a function has done so far, on arrays whose points have one shape."""

    def __init__(self, points: tuple[int, ...]) -> None:
        self.points = points
        self.inputs: list[Field] = []
        self.input_forms: list[Form] = []
        self.wide_input: Field | None = None
        self.steps: list[Step] = []
        self.pinned: set[Key] = set()
        self.has_ended = False

    def add_input(self, form: Form, dtype: str) -> list[Field]:
        """Give the fields of the next input."""
        first = len(self.inputs)
        for index in range(form.components or 1):
            self.inputs.append(Field(f"input{first + index}", None, dtype, None))
        self.input_forms.append(form._replace(is_split=bool(form.components)))
        if dtype in NEED_FLOAT64:
            self.wide_input = self.inputs[-1]
        return self.inputs[first:]

    def add_result(self, step: Step, dtype: str, components: int) -> list[Field]:
        """Give the fields of a step's next result."""
        if not step.results:
            self.steps.append(step)
        name = f"step{len(self.steps)}_{len(step.results)}"
        indices = range(components) if components else [None]
        step.results.append([Field(name, index, dtype, step) for index in indices])
        return step.results[-1]


def _literal(value: float) -> str:
    if math.isfinite(value):
        return f"({value!r})"
    return "(0 / 0)" if math.isnan(value) else f"({math.copysign(1, value)} / 0)"


class _Builder:
    """Writes the stages that some results need."""

    def __init__(self, trace: Trace, results: Sequence[Field]) -> None:
        self._trace = trace
        self._stored = {each.maker for each in results}
        needed = set(self._stored)
        for step in reversed(trace.steps):
            for maker in [each.maker for each in step.reads] if step in needed else ():
                needed.add(maker)
                if not (
                    isinstance(step, Formula)
                    and isinstance(maker, Formula)
                    and step.is_wide == maker.is_wide
                ):
                    self._stored.add(maker)
        self._steps = [step for step in trace.steps if step in needed]
        self._store_crowded()
        self.scalars: dict[Recipe, str] = {}
        self._choose_scalars()

    def _store_crowded(self) -> None:
        """Cut arithmetic where it would read more arrays than a point function may."""
        reach: dict[Step | None, set[Field]] = {}
        for step in self._steps:
            inlined = [each for each in step.reads if not self._is_stored(each)]
            reach[step] = set(step.reads).difference(inlined)
            reach[step].update(*(reach[each.maker] for each in inlined))
            if len(reach[step]) > MAX_READS:
                self._stored.update(each.maker for each in inlined)
                reach[step] = set(step.reads)

    def _is_stored(self, read: Field) -> bool:
        return read.maker is None or read.maker in self._stored

    def _choose_scalars(self) -> None:
        """Choose the numbers that come with each run. The others are written into the source."""
        of_calls: list[Recipe] = []
        given: list[Recipe] = []
        literal: list[Recipe] = []
        for step in self._steps:
            if isinstance(step, Call):
                of_calls += [self._recipe(None, value) for value in step.request.scalars]
                continue
            for term in step.terms:
                if not isinstance(term, Field):
                    (given if isinstance(term, Number) else literal).append(
                        self._recipe(step, term)
                    )
        count = len(set(of_calls))
        if count > MAX_SCALARS:
            raise ValueError(
                f"a fused function's point functions take {count} different numbers, and the limit "
                f"is {MAX_SCALARS}"
            )
        # Once a value is pinned, any literal may have been computed from it, as by math.sqrt().
        wanted = dict.fromkeys(of_calls + given + (literal if self._trace.pinned else []))
        for index, recipe in enumerate(itertools.islice(wanted, MAX_SCALARS)):
            self.scalars[recipe] = f"k{index}"

    @staticmethod
    def _recipe(user: Formula | None, value: Number | float) -> Recipe:
        """Literals of formulas stay apart, so that two that happen to be equal change nothing."""
        if isinstance(value, Number):
            return value.recipe
        return ("constant", value, user.results[0][0].array if user else None)

    def stages(self) -> tuple[Stage, ...]:
        """Give the stages, each after those that it reads."""
        return tuple(
            self._call_stage(step) if isinstance(step, Call) else self._formula_stage(step)
            for step in self._steps
            if step in self._stored
        )

    def _call_stage(self, call: Call) -> Stage:
        request = call.request
        inputs = ",".join(each.wire for each in call.reads)
        return Stage(
            request.name,
            request.options,
            call.input_ndim,
            f"({inputs})" if request.name == "divergence" else inputs,
            ",".join(fields[0].array for fields in call.results),
            ",".join(self.scalars[self._recipe(None, value)] for value in request.scalars),
            None if request.dtype is None else output_type(request.dtype)[0],
            f"{request.name.replace('point_function', 'a point function')} ({call.place})",
        )

    def _inlined(self, last: Formula) -> list[Formula]:
        wanted, found = {last}, []
        for step in reversed(self._steps):
            if isinstance(step, Formula) and step in wanted:
                found.append(step)
                makers = [each.maker for each in step.reads if not self._is_stored(each)]
                wanted.update(maker for maker in makers if isinstance(maker, Formula))
        return found[::-1]

    def _formula_stage(self, last: Formula) -> Stage:
        reads: dict[Field, str] = {}
        scalars: dict[str, None] = {}

        def spell(step: Formula, term: Field | Number | float) -> str:
            if isinstance(term, Field):
                is_read = self._is_stored(term)
                return reads.setdefault(term, f"x{len(reads)}") if is_read else term.array
            if name := self.scalars.get(self._recipe(step, term)):
                scalars[name] = None
            return name or _literal(float(plain(term)))

        source = "".join(
            f"{step.results[0][0].array} = "
            f"{step.template.format(*[spell(step, term) for term in step.terms])};\n"
            for step in self._inlined(last)
        )
        widening = self._trace.wide_input
        if last.is_wide and widening and NEED_FLOAT64.isdisjoint(each.dtype for each in reads):
            spell(last, widening)  # an input chooses the arithmetic even if it is never read
        (result,) = last.results[0]
        options = {"source": source, "inputs": ",".join(reads.values()), "outputs": result.array}
        options |= {"scalars": ",".join(scalars)} if scalars else {}
        return Stage(
            "point_function",
            (*options.items(), ("axes", -1)),
            len(self._trace.points),
            ",".join(each.wire for each in reads),
            result.array,
            ",".join(scalars),
            "uint8" if result.dtype == "bool" and last.is_wide else None,
            f"arithmetic ({last.place})",
        )


def _is_whole(fields: Sequence[Field]) -> bool:
    maker = fields[0].maker
    return maker is not None and list(fields) in maker.results


def build(
    trace: Trace, results: Sequence[tuple[Form, Sequence[Field]]], *, gives_tuple: bool
) -> tuple[Pipeline, list[Recipe]]:
    """Give the pipeline for some results, and how to compute its scalars."""
    # With steps, outputs must be cut up as the inputs are. And C takes only one layout at a time.
    layouts = {form.axis for form, _ in results if form.components}
    splits_all = len(layouts) > 1 or any(form.components for form in trace.input_forms)
    forms = [
        form._replace(
            dtype=fields[0].dtype,
            is_split=bool(form.components) and (splits_all or not _is_whole(fields)),
        )
        for form, fields in results
    ]
    outputs = []
    for index in totals_last(forms):
        form, fields = forms[index], results[index][1]
        is_whole = form.components and not form.is_split
        outputs += [fields[0].array] if is_whole else [each.wire for each in fields]
    if len(trace.inputs) + len(outputs) > MAX_ARRAYS:
        raise ValueError(
            f"a fused function has {len(trace.inputs)} inputs and {len(outputs)} outputs, counting "
            f"their components, and the limit is {MAX_ARRAYS} in all"
        )

    builder = _Builder(trace, [each for _, fields in results for each in fields])
    stages = builder.stages()
    if len(stages) > MAX_STAGES:
        raise ValueError(
            f"a fused function has {len(stages)} stages, and the limit is {MAX_STAGES}"
        )
    pipeline = Pipeline(
        len(trace.points),
        stages,
        ",".join(each.array for each in trace.inputs),
        ",".join(outputs),
        ",".join(builder.scalars.values()),
        tuple(trace.input_forms),
        tuple(forms),
        gives_tuple,
    )
    return pipeline, list(builder.scalars)
