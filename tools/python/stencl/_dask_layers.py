"""Makes a Dask array from tasks, with `array.query-planning` on or off."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import dask.array as da
from dask.base import tokenize
from dask.graph_manipulation import bind
from dask.highlevelgraph import HighLevelGraph

from stencl._libraries import Array

Graph = dict[Any, Any]
Chunks = tuple[tuple[int, ...], ...]

Tasks = Callable[[str, Sequence[str]], Graph]
"""Writes an array's tasks, given its name and its inputs', which planning may yet change."""

library: Any = da
PLANS_QUERIES = hasattr(library.Array, "expr")

if PLANS_QUERIES:
    from dask.array._array_expr._expr import ArrayExpr

    class Layer(ArrayExpr):
        """The operands after these are the inputs."""

        _parameters = ["prefix", "tasks", "meta", "chunks"]  # noqa: RUF012

        @functools.cached_property
        def _meta(self) -> Array:
            return self.operands[2]

        @functools.cached_property
        def _name(self) -> str:
            return f"{self.prefix}-{self.deterministic_token}"

        def __dask_tokenize__(self) -> str:
            return tokenize(self.prefix, self._input_names())

        def _input_names(self) -> list[str]:
            return [each.name for each in self.operands[len(self._parameters) :]]

        def _layer(self) -> Graph:
            graph: Graph = self.tasks(self._name, self._input_names())
            return graph


def from_tasks(
    name: str, tasks: Tasks, inputs: Sequence[Array], chunks: Chunks, meta: Array
) -> Array:
    """Give the array whose chunks the tasks compute. `name` tells it from all others."""
    if PLANS_QUERIES:
        layer: Any = Layer
        return library.Array(layer(name, tasks, meta, chunks, *(each.expr for each in inputs)))
    graph = tasks(name, [each.name for each in inputs])
    layers = HighLevelGraph.from_collections(name, graph, dependencies=inputs)
    return library.Array(layers, name, chunks, meta=meta)


def made_again_after(array: Array, earlier: Array) -> Array:
    """Give an array whose chunks need not be held while `earlier` is computed from them."""
    return array if PLANS_QUERIES else bind(array, earlier)  # which cannot copy an expression
