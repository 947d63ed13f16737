# mypy: disable-error-code="import-not-found,import-untyped"
"""PyAMG: CG with algebraic multigrid. Its set-up is timed, but not the assembly of the matrix."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyamg
from scipy import sparse

from peers.poisson import TOLERANCE, Pores
from peers.problems import Case

VERSION = pyamg.__version__


def _assemble(problem: Pores) -> Any:
    pores = problem.pores
    numbers = np.full(pores.shape, -1, np.int32)
    count = int(pores[1:-1].sum())
    numbers[1:-1][pores[1:-1]] = np.arange(count)
    diagonal = np.zeros(count)
    links = sparse.csr_matrix((count, count))
    for axis in range(3):
        along, named = pores.swapaxes(0, axis), numbers.swapaxes(0, axis)
        faces = along[1:] & along[:-1]
        pairs = np.stack([named[1:][faces], named[:-1][faces]])
        diagonal += np.bincount(pairs[pairs >= 0], minlength=count)
        pairs = pairs[:, (pairs >= 0).all(axis=0)]
        links += sparse.csr_matrix((np.ones(pairs.shape[1]), tuple(pairs)), links.shape)
    return (sparse.diags(np.maximum(diagonal, 1)) - links - links.T).tocsr()


def cases(problem: Pores) -> Iterator[Case]:
    """Yield the ways to do `problem`."""
    matrix = _assemble(problem)
    b = problem.inflow(problem.field(np.zeros(1)))

    def case(how: str, set_up: Callable[[Any], Any]) -> Case:
        return Case(how, lambda: set_up(matrix).solve(b, tol=TOLERANCE, accel="cg"), problem.field)

    yield case("smoothed aggregation", pyamg.smoothed_aggregation_solver)
    yield case("Ruge-Stuben", pyamg.ruge_stuben_solver)
