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

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.graph_manipulation import bind
from dask.highlevelgraph import HighLevelGraph

from stencl import _core
from stencl._arrays import default_type, output_type
from stencl._devices import session_for
from stencl._libraries import Array
from stencl._operators import Plan, Request, default_gamma, plan_for, run
from stencl._options import word

Graph = dict[Any, Any]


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


def _radii(plan: Plan) -> list[int]:
    """Give the halo on each axis. No driver starts: only the workers may have the device."""
    if "radius" in plan.settings:
        return [plan.settings["radius"] * (axis in plan.axes) for axis in range(plan.ndim)]
    return _core.radius(plan.operator(session_for("host")))


def _reaches_by_axis(plan: Plan, chunks: Sequence[Sequence[int]]) -> list[list[Reach]]:
    borders = dict(zip(plan.axes, plan.settings["border"], strict=True))
    wrap = word("border", "wrap")
    by_axis = [
        list(_reaches(sizes, radius, wraps=borders.get(axis) == wrap))
        for axis, (sizes, radius) in enumerate(
            zip(plan.of_points(chunks), _radii(plan), strict=True)
        )
    ]
    if plan.reads_components:
        whole = _reaches(chunks[plan.component_axis], 0, wraps=False)
        by_axis.insert(plan.component_axis, list(whole))
    return by_axis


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


def _margins(reaches: Sequence[Reach]) -> list[int]:
    return [margin for reach in reaches for margin in (reach.before, reach.after)]


def _filter_chunk(
    request: Request, reaches: Sequence[Reach], gamma: Array | None, *inputs: Sequence[Array]
) -> Any:
    if gamma is not None:
        request = request.with_gamma(float(gamma))
    return run(request, [_join(reaches, parts) for parts in inputs], None, _margins(reaches))


def _gamma_of_chunk(request: Request, reaches: Sequence[Reach], parts: Sequence[Array]) -> Array:
    gamma = default_gamma(request, _join(reaches, parts), _margins(reaches))
    return np.full([1] * len(reaches), gamma)


def _part_keys(array: Array, reaches: Sequence[Reach], graph: Graph) -> list[Any]:
    """List the keys of the parts of one block, and add tasks for those that need cutting."""
    keys = []
    for pieces in itertools.product(*(reach.pieces for reach in reaches)):
        key = (array.name, *(piece.chunk for piece in pieces))
        if any(
            piece.stop - piece.start < sizes[piece.chunk]
            for piece, sizes in zip(pieces, array.chunks, strict=True)
        ):
            chunk_key, key = key, (f"halo-{array.name}", *itertools.chain(*pieces))
            graph[key] = (functools.partial(_cut, pieces), chunk_key)
        keys.append(key)
    return keys


def _lazy_gamma(request: Request, array: Array, by_axis: Sequence[Sequence[Reach]]) -> Array:
    """Give Frangi's default for the whole array, which is the greatest of its chunks'."""
    name = f"gamma-{tokenize(tuple(request), array)}"
    graph: Graph = {}
    for numbered in itertools.product(*map(enumerate, by_axis)):
        place, reaches = zip(*numbered, strict=True)
        task = functools.partial(_gamma_of_chunk, request, reaches)
        graph[name, *place] = (task, _part_keys(array, reaches, graph))
    layers = HighLevelGraph.from_collections(name, graph, dependencies=[array])
    library: Any = da
    return library.Array(layers, name, [(1,) * count for count in array.numblocks], float).max()


def _aligned(plan: Plan, arrays: Sequence[Array]) -> list[Array]:
    """Give all inputs the first one's chunks, with a point's components in one chunk."""
    first = arrays[0]
    for array in arrays:
        if any(math.isnan(size) for size in array.shape):
            raise ValueError("the chunks' sizes are unknown: call compute_chunk_sizes() first")
        if array.shape != first.shape:
            raise ValueError(f"the inputs have the shapes {first.shape} and {array.shape}")
    chunks = list(first.chunks)
    if plan.reads_components:
        count = first.shape[plan.component_axis]
        if count != len(plan.axes):
            raise ValueError(f"the input has {count} components for {len(plan.axes)} filtered axes")
        chunks[plan.component_axis] = (count,)
    return [array.rechunk(tuple(chunks)) for array in arrays]


def lazy(request: Request, inputs: Sequence[object]) -> Any:
    """Give a Dask array for the result, or a tuple of them."""
    library: Any = da
    arrays = [library.asarray(given) for given in inputs]
    plan = plan_for(request.name, request.options, arrays[0].ndim)
    arrays = _aligned(plan, arrays)
    dtype = default_type(arrays)
    if request.dtype is not None:
        dtype = output_type(request.dtype)[0]
    request = request._replace(dtype=dtype)

    token = tokenize(tuple(request), *arrays)
    count = len(plan.component_counts)
    names = [f"{request.name}-{index}-{token}" for index in range(count)]
    graph: Graph = {}
    gammas = []
    if plan.lacks_gamma:
        any_gamma = plan_for(request.name, request.with_gamma(1).options, plan.ndim)
        by_axis = _reaches_by_axis(any_gamma, arrays[0].chunks)
        gammas = [_lazy_gamma(request, arrays[0], by_axis)]
        # Chunks are made again for the second pass, or else all would be held until it starts.
        arrays = [bind(arrays[0], gammas[0])]
    else:
        by_axis = _reaches_by_axis(plan, arrays[0].chunks)
    for numbered in itertools.product(*map(enumerate, by_axis)):
        place, reaches = zip(*numbered, strict=True)
        keys = [
            (name, *plan.of_output(index, plan.of_points(place), 0))
            for index, name in enumerate(names)
        ]
        task = (
            functools.partial(_filter_chunk, request, reaches),
            (gammas[0].name,) if gammas else None,
            *(_part_keys(array, reaches, graph) for array in arrays),
        )
        if plan.gives_tuple:
            shared = (f"{request.name}-{token}", *place)
            graph[shared] = task
            graph |= {key: (operator.getitem, shared, index) for index, key in enumerate(keys)}
        else:
            graph[keys[0]] = task

    results = []
    for index, name in enumerate(names):
        components = (plan.component_counts[index],)
        chunks = plan.of_output(index, plan.of_points(arrays[0].chunks), components)
        layers = HighLevelGraph.from_collections(name, graph, dependencies=arrays + gammas)
        meta = library.utils.meta_from_array(arrays[0], ndim=len(chunks), dtype=dtype)
        results.append(library.Array(layers, name, tuple(chunks), meta=meta))
    return tuple(results) if plan.gives_tuple else results[0]
