# mypy: disable-error-code="import-not-found,import-untyped"
"""SciPy: ndimage, and a direct Poisson solve by sine transform."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy
from scipy import fft, ndimage

from peers.ndimage import ways, wide_way
from peers.poisson import Poisson
from peers.problems import Case, Filter, Problem, filling
from peers.wide import Wide

VERSION = scipy.__version__


def _sine_transform(problem: Poisson) -> Case:
    rows, columns = (
        -4 * np.sin(np.pi * np.arange(1, n + 1) / (2 * n + 2)) ** 2 for n in problem.shape
    )
    eigenvalues = np.add.outer(rows, columns)
    f = problem.source()

    def solve() -> Any:
        spectrum = fft.dstn(f, type=1, workers=-1)
        spectrum /= eigenvalues
        return fft.idstn(spectrum, type=1, workers=-1, overwrite_x=True)

    return Case("direct, by sine transform on all CPU cores", solve)


def cases(problem: Problem) -> Iterator[Case]:
    """Yield the ways to do `problem`."""
    if isinstance(problem, Poisson):
        yield _sine_transform(problem)
        return
    if isinstance(problem, Wide):
        output = np.empty(problem.shape, np.float32)
        yield filling(output, *wide_way(np, ndimage, problem, problem.source(), output))
        return
    assert isinstance(problem, Filter)
    output = np.empty(problem.output_shape, problem.output_dtype)
    for how, run in ways(np, ndimage, problem, problem.source(), output):
        yield filling(output, how, run)
