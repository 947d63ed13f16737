"""Lazy results for Dask arrays.

Each chunk is filtered with the real neighbours that the operator reaches, from however many chunks
hold them. The C library applies a border only where those run out, so the bits are those of the
array in one piece.
"""

import functools
import itertools
import math
import operator
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from dask.base import tokenize

from stencl._arrays import as_array, input_type, is_lazy
from stencl._dask_layers import Chunks, Graph, from_tasks, library, made_again_after
from stencl._libraries import Array
from stencl._operators import components_advice, default_gamma, run
from stencl._plans import PLAIN, Form, Plan, Request, plan_for

WHOLE_AXIS = 2**31 - 1  # the radius of an operator that cannot be cut on that axis
CHUNK_OVER_HALO = 8  # steps go in rounds, whose halos are at most this much thinner than a chunk
COMBINED_BY = {"sums": "sum", "minima": "min", "maxima": "max"}


class Piece(NamedTuple):
    """A range of one chunk on one axis."""

    chunk: int
    start: int
    stop: int


class Reach(NamedTuple):
    """What one chunk's result is computed from, on one axis."""

    pieces: tuple[Piece, ...]
    before: int
    after: int


def _pieces(edges: Sequence[int], start: int, stop: int) -> Iterator[Piece]:
    """Cut a range at the chunks' edges. Past either end it goes round, as often as it needs."""
    while start < stop:
        place = start % edges[-1]
        chunk = bisect_right(edges, place) - 1
        count = min(stop - start, edges[chunk + 1] - place)
        yield Piece(chunk, place - edges[chunk], place - edges[chunk] + count)
        start += count


def _reaches(sizes: Sequence[int], radius: int, *, wraps: bool) -> Iterator[Reach]:
    edges = [0, *itertools.accumulate(sizes)]
    for chunk, (start, stop) in enumerate(itertools.pairwise(edges)):
        if stop - start in (0, edges[-1]):
            yield Reach((Piece(chunk, 0, stop - start),), 0, 0)
        else:
            before = radius if wraps else min(radius, start)
            after = radius if wraps else min(radius, edges[-1] - stop)
            yield Reach(tuple(_pieces(edges, start - before, stop + after)), before, after)


def _cut(pieces: Sequence[Piece], chunk: Array) -> Array:
    """Copy part of a chunk, so that only the part is kept and sent between workers."""
    return chunk[tuple(slice(piece.start, piece.stop) for piece in pieces)].copy()


def _join(reaches: Sequence[Reach], parts: Sequence[Array]) -> Array:
    if len(parts) == 1:
        return parts[0]
    lengths = [[piece.stop - piece.start for piece in reach.pieces] for reach in reaches]
    places = [
        [slice(*ends) for ends in itertools.pairwise([0, *itertools.accumulate(on_axis)])]
        for on_axis in lengths
    ]
    block = np.empty_like(parts[0], shape=[sum(on_axis) for on_axis in lengths])
    for place, part in zip(itertools.product(*places), parts, strict=True):
        block[place] = part
    return block


def _margins(reaches: Sequence[Reach]) -> list[tuple[int, int]]:
    return [(reach.before, reach.after) for reach in reaches]


def _with_components(form: Form, reaches: Sequence[Reach]) -> list[Reach]:
    return form.of_array(reaches, Reach((Piece(0, 0, form.components),), 0, 0))


def _filter_chunk(
    request: Request,
    forms: Sequence[Form],
    reaches: Sequence[Reach],
    gamma: Array | None,
    *inputs: Sequence[Array],
) -> list[Array]:
    if gamma is not None:
        request = request.with_gamma(float(gamma))
    blocks = [
        _join(_with_components(form, reaches), parts)
        for form, parts in zip(forms, inputs, strict=True)
    ]
    plan = plan_for(request.name, request.options, blocks[0].ndim)
    if request.steps:
        # Where the block is cut off, each step spoils a radius more, which the last leaves out.
        if request.steps > 1:
            earlier = _listed(plan, run(request._replace(steps=request.steps - 1), blocks, None))
            for place, index in enumerate(plan.check_steps(request.steps)):
                blocks[place] = earlier[index]
        request = request._replace(steps=None)
    margins = _margins(reaches) if request.steps is None else None
    return [
        result.reshape([1] * plan.ndim) if form.reduction else result
        for form, result in zip(
            plan.results, _listed(plan, run(request, blocks, None, margins)), strict=True
        )
    ]


def _listed(plan: Plan, returned: Any) -> list[Array]:
    return list(returned) if plan.gives_tuple else [returned]


def _gamma_of_chunk(request: Request, reaches: Sequence[Reach], parts: Sequence[Array]) -> Array:
    gamma = default_gamma(request, _join(reaches, parts), _margins(reaches))
    return np.full([1] * len(reaches), gamma)


class Blocks:
    """The blocks, each a chunk and its halo, that an operator works on."""

    def __init__(self, plan: Plan, chunks: Chunks, steps: int = 1) -> None:
        self.chunks = chunks
        self.one_each = tuple((1,) * len(sizes) for sizes in chunks)
        self._by_axis = [
            list(_reaches(sizes, radius * steps, wraps=plan.wraps(axis)))
            for axis, (sizes, radius) in enumerate(zip(chunks, plan.radii(), strict=True))
        ]

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        """Give each one's place among the chunks, and its reaches."""
        for numbered in itertools.product(*map(enumerate, self._by_axis)):
            yield tuple(zip(*numbered, strict=True))

    def part_keys(self, name: str, form: Form, reaches: Sequence[Reach], graph: Graph) -> list[Any]:
        """List the keys of the parts of one block, and add tasks for those that need cutting."""
        keys = []
        chunks = form.of_array(self.chunks, (form.components,))
        for pieces in itertools.product(*(each.pieces for each in _with_components(form, reaches))):
            key = (name, *(piece.chunk for piece in pieces))
            if any(
                piece.stop - piece.start < sizes[piece.chunk]
                for piece, sizes in zip(pieces, chunks, strict=True)
            ):
                chunk_key, key = key, (f"halo-{name}", *itertools.chain(*pieces))
                graph[key] = (functools.partial(_cut, pieces), chunk_key)
            keys.append(key)
        return keys


def _gamma_tasks(request: Request, blocks: Blocks, name: str, inputs: Sequence[str]) -> Graph:
    graph: Graph = {}
    for place, reaches in blocks:
        task = functools.partial(_gamma_of_chunk, request, reaches)
        graph[name, *place] = (task, blocks.part_keys(inputs[0], PLAIN, reaches, graph))
    return graph


def _filter_tasks(
    request: Request, forms: Sequence[Form], blocks: Blocks, name: str, inputs: Sequence[str]
) -> Graph:
    """Each task gives a list of the results. After the arrays, `inputs` may name Frangi's gamma."""
    graph: Graph = {}
    for place, reaches in blocks:
        graph[name, *place] = (
            functools.partial(_filter_chunk, request, forms, reaches),
            (inputs[-1],) if len(inputs) > len(forms) else None,
            *(blocks.part_keys(*pair, reaches, graph) for pair in zip(inputs, forms, strict=False)),
        )
    return graph


def _result_tasks(
    index: int, form: Form, blocks: Blocks, name: str, inputs: Sequence[str]
) -> Graph:
    return {
        (name, *form.of_array(place, 0)): (operator.getitem, (inputs[0], *place), index)
        for place, _ in blocks
    }


def _lazy_results(
    request: Request, plan: Plan, arrays: Sequence[Array], blocks: Blocks
) -> list[Array]:
    like = arrays[0]

    def meta(ndim: int, dtype: str) -> Array:
        return library.utils.meta_from_array(like, ndim=ndim, dtype=dtype)

    token = tokenize(tuple(request), *arrays)
    inputs = list(arrays)
    if plan.lacks_gamma:
        # The default for the whole array is the greatest of its chunks'.
        tasks = functools.partial(_gamma_tasks, request, blocks)
        gammas = np.empty([0] * plan.ndim)
        gamma = from_tasks(f"gamma-{token}", tasks, arrays, blocks.one_each, gammas).max()
        inputs = [made_again_after(like, gamma), gamma]
    tasks = functools.partial(_filter_tasks, request, plan.inputs, blocks)
    shared = from_tasks(
        f"{request.name}-{token}", tasks, inputs, blocks.chunks, meta(plan.ndim, "float32")
    )
    results = []
    for index, form in enumerate(plan.results):
        dtype = form.default_type(arrays, request.dtype)
        stored = PLAIN if form.reduction else form
        chunks = stored.of_array(
            blocks.one_each if form.reduction else blocks.chunks, (form.components,)
        )
        tasks = functools.partial(_result_tasks, index, stored, blocks)
        name = f"{request.name}-{index}-{token}"
        result = from_tasks(name, tasks, [shared], tuple(chunks), meta(len(chunks), dtype))
        results.append(getattr(result, COMBINED_BY[form.reduction])() if form.reduction else result)
    return results


def _common_chunks(plan: Plan, radii: Sequence[int], arrays: Sequence[Array]) -> Chunks:
    """Give the first input's chunks of points, but for axes that cannot be cut."""
    first = arrays[0]
    points = plan.inputs[0].of_points(first.shape)
    for form, array in zip(plan.inputs, arrays, strict=True):
        input_type(as_array(array._meta).dtype)
        if any(math.isnan(size) for size in array.shape):
            raise ValueError("the chunks' sizes are unknown: call compute_chunk_sizes() first")
        if array.ndim != len(form.shape(points)) or form.of_points(array.shape) != points:
            raise ValueError(f"the inputs have the shapes {first.shape} and {array.shape}")
        if advice := components_advice(form, array.shape):
            raise ValueError(advice)
    return tuple(
        (sum(sizes),) if radius == WHOLE_AXIS else sizes
        for sizes, radius in zip(plan.inputs[0].of_points(first.chunks), radii, strict=True)
    )


def _steps_a_round(chunks: Chunks, radii: Sequence[int], steps: int) -> int:
    for sizes, radius in zip(chunks, radii, strict=True):
        if radius and max(sizes) < sum(sizes):
            steps = min(steps, max(sizes) // (CHUNK_OVER_HALO * radius))
    return max(steps, 1)


def lazy(request: Request, inputs: Sequence[object]) -> Any:
    """Give a Dask array for the result, or a tuple of them."""
    arrays: list[Array] = [
        given if is_lazy(given) else library.asarray(as_array(given)) for given in inputs
    ]
    plan = reaching = plan_for(request.name, request.options, arrays[0].ndim)
    stepped = [] if request.steps is None else plan.check_steps(request.steps)
    if plan.lacks_gamma:
        reaching = plan_for(request.name, request.with_gamma(1).options, plan.ndim)
    radii = reaching.radii()
    chunks = _common_chunks(plan, radii, arrays)
    for index, form in enumerate(plan.inputs):
        wanted = tuple(form.of_array(chunks, (form.components,)))
        if arrays[index].chunks != wanted:
            arrays[index] = arrays[index].rechunk(wanted)

    left = request.steps
    while True:
        count = left and _steps_a_round(chunks, radii, left)
        blocks = Blocks(reaching, chunks, 1 if count is None else count)
        results = _lazy_results(request._replace(steps=count), plan, arrays, blocks)
        if not left or not count or not (left := left - count):
            return tuple(results) if plan.gives_tuple else results[0]
        arrays[: len(stepped)] = [results[index] for index in stepped]
