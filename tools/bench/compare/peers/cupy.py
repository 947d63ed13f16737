# mypy: disable-error-code="import-not-found,import-untyped"
"""CuPy: ndimage, conjugate gradients on a sparse matrix, and a periodic solve by FFT."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import cupy
from cupyx.scipy import ndimage

from peers.ndimage import forward_differences, hessian_way, ways, wide_way
from peers.poisson import TOLERANCE, Poisson
from peers.problems import Case, Filter, Problem
from peers.tensors import PAIRS, Tensor
from peers.wide import Wide

VERSION = cupy.__version__


def _wait(_: object) -> None:
    cupy.cuda.Device().synchronize()


def filling(output: Any, how: str, run: Callable[[], object]) -> Case:
    """Make a case that queues work to fill `output`, a CuPy array, which is cleared here."""
    output.fill(0)
    return Case(how, run, lambda _: cupy.asnumpy(output), _wait)


def _conjugate_gradients(problem: Poisson) -> Case:
    # The filters must run where there is no SciPy.
    from cupyx.scipy import sparse  # noqa: PLC0415
    from cupyx.scipy.sparse.linalg import cg  # noqa: PLC0415
    from scipy import sparse as host_sparse  # noqa: PLC0415

    # CG needs a positive matrix, so both sides change sign.
    rows, columns = (
        host_sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (n, n)) for n in problem.shape
    )
    matrix = sparse.csr_matrix(host_sparse.kronsum(columns, rows, format="csr"))
    ones = cupy.ones(matrix.shape[0])
    tolerance = {"rtol" if "rtol" in inspect.signature(cg).parameters else "tol": TOLERANCE}
    return Case("sparse CG", lambda: cg(matrix, ones, **tolerance)[0], cupy.asnumpy, _wait)


def _fourier_transform(problem: Poisson) -> Case:
    *others, last = problem.shape
    frequencies = [*map(cupy.fft.fftfreq, others), cupy.fft.rfftfreq(last)]
    waves = cupy.meshgrid(*frequencies, indexing="ij", sparse=True)
    eigenvalues = sum((-4 * cupy.sin(cupy.pi * wave) ** 2 for wave in waves), cupy.zeros(1))
    eigenvalues[(0,) * len(waves)] = cupy.inf
    inverses = 1 / eigenvalues
    f = cupy.asarray(problem.source())

    def solve() -> Any:
        spectrum = cupy.fft.rfftn(f)
        spectrum *= inverses
        return cupy.fft.irfftn(spectrum, problem.shape, tuple(range(f.ndim)))

    return Case("direct, by FFT", solve, cupy.asnumpy, _wait)


def cases(problem: Problem) -> Iterator[Case]:
    """Yield the ways to do `problem`."""
    if isinstance(problem, Poisson):
        yield (_fourier_transform if problem.is_periodic else _conjugate_gradients)(problem)
        return
    if isinstance(problem, Wide):
        output = cupy.zeros(problem.shape, cupy.float32)
        how, run = wide_way(cupy, ndimage, problem, cupy.asarray(problem.source()), output)
        yield Case(how, run, lambda _: output, _wait)
        return
    if isinstance(problem, Tensor):
        output = cupy.empty((len(PAIRS), *problem.shape), cupy.float32)
        case = filling(output, *hessian_way(cupy, ndimage, cupy.asarray(problem.source()), output))
        yield replace(case, problem=replace(problem, kind="components"))
        return
    assert isinstance(problem, Filter)
    output = cupy.empty(problem.output_shape, problem.output_dtype)
    source = cupy.asarray(problem.source())
    for how, run in ways(cupy, ndimage, problem, source, output):
        yield filling(output, how, run)
    if problem.kind == "gradient":
        yield filling(output, *forward_differences(cupy, source, output))
