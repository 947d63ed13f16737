"""The filters as sums of shifted inputs, for peers that compile whole expressions."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from peers.problems import Array, Filter

Taps = list[tuple[tuple[int, ...], int]]


def taps_of(problem: Filter) -> list[Taps]:
    """Give the offsets and weights of each correlation that the filter needs, positive first."""
    kernels = [np.sum(problem.kernels, axis=0)] if problem.result == "sum" else problem.kernels
    return [
        [
            (tuple(int(i) - 1 for i in index), int(kernel[tuple(index)]))
            for index in (*np.argwhere(kernel > 0), *np.argwhere(kernel < 0))
        ]
        for kernel in kernels
    ]


def weighted_sum(taps: Taps, shifted: Callable[[tuple[int, ...]], Any]) -> Any:
    """Add up the taps, with no more multiplications than they need."""
    total = None
    for offset, weight in taps:
        term = shifted(offset) if abs(weight) == 1 else abs(weight) * shifted(offset)
        total = term if total is None else total + term if weight > 0 else total - term
    return total


def magnitude(parts: list[Any], sqrt: Callable[[Any], Any], scale: Any) -> Any:
    """Give the scaled norm of the components."""
    return sqrt(reduce(operator.add, [part * part for part in parts])) * scale


def on_padded(problem: Filter, sqrt: Callable[[Any], Any]) -> Callable[[Any], list[Any]]:
    """Give the function from an array padded by 1 to the planes of the result."""
    all_taps = taps_of(problem)
    shape, result, scale = problem.shape, problem.result, problem.scale

    def apply(padded: Any) -> list[Any]:
        def shifted(offset: tuple[int, ...]) -> Any:
            return padded[tuple([slice(1 + o, 1 + o + shape[k]) for k, o in enumerate(offset)])]

        parts = [weighted_sum(taps, shifted) for taps in all_taps]
        return [magnitude(parts, sqrt, scale)] if result == "magnitude" else parts

    return apply


def join(planes: list[Array]) -> Array:
    """Put the planes of a result into one array."""
    return np.stack(planes) if len(planes) > 1 else planes[0]
