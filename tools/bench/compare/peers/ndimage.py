"""The filters through the ndimage interface, which SciPy and CuPy share."""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

from peers import tensors
from peers.problems import FORWARD, SIGMA, Filter
from peers.wide import Wide

Way = tuple[str, Callable[[], object]]


def forward_differences(xp: ModuleType, source: Any, output: Any) -> Way:
    """Give the way to a gradient that needs no ndimage."""

    def subtract() -> None:
        for axis in range(source.ndim):
            along = xp.moveaxis(source, axis, 0)
            component = xp.moveaxis(output[axis], axis, 0)
            xp.subtract(along[1:], along[:-1], out=component[:-1])
            component[-1] = 0

    return "subtract on slices", subtract


def _sobel_ways(
    xp: ModuleType, ndimage: ModuleType, problem: Filter, source: Any, output: Any
) -> Iterator[Way]:
    parts = output
    if problem.result == "magnitude":
        parts = xp.full((source.ndim, *source.shape), 0, output.dtype)
    kernels = [xp.asarray(kernel, xp.float32) for kernel in problem.kernels]

    def combine() -> None:
        if problem.result == "magnitude":
            xp.multiply(parts, parts, out=parts)
            xp.add(parts[0], parts[1], out=output)
            for square in parts[2:]:
                xp.add(output, square, out=output)
            xp.sqrt(output, out=output)
            xp.multiply(output, problem.scale, out=output)

    def separable() -> None:
        for axis, part in enumerate(parts):
            ndimage.sobel(source, axis, part, mode="nearest")
        combine()

    def dense() -> None:
        for kernel, part in zip(kernels, parts, strict=True):
            ndimage.correlate(source, kernel, part, mode="nearest")
        combine()

    yield "ndimage.sobel", separable
    yield "ndimage.correlate", dense


def wide_way(xp: ModuleType, ndimage: ModuleType, problem: Wide, source: Any, output: Any) -> Way:
    """Give the way to a wide filter. Its weights are float32, and its scratch is made here."""
    if problem.kind == "correlate":
        kernel = xp.asarray(problem.kernel())
        return "ndimage.correlate", lambda: ndimage.correlate(
            source, kernel, output, mode="nearest"
        )
    terms = [
        [(axis, xp.asarray(row, xp.float32)) for axis, row in enumerate(rows) if len(row) > 1]
        for rows in problem.terms()
    ]
    spare, later_term = xp.full((2, *source.shape), 0, xp.float32)

    def run() -> None:
        for index, rows in enumerate(terms):
            term, so_far = later_term if index else output, source
            for done, (axis, row) in enumerate(rows):
                target = term if (len(rows) - done) % 2 else spare
                ndimage.correlate1d(so_far, row, axis, target, mode="nearest")
                so_far = target
            if problem.kind == "sobel":
                xp.multiply(term, term, out=term)
            if index:
                xp.add(output, term, out=output)
        if problem.kind == "sobel":
            xp.sqrt(output, out=output)

    return "ndimage.correlate1d on each axis", run


def hessian_way(xp: ModuleType, ndimage: ModuleType, source: Any, output: Any) -> Way:
    """Give the way to fill `output` with the Hessian's components, which share passes along z."""
    rows = xp.asarray(tensors.gaussian_rows(tensors.SIGMA["hessian"]), xp.float32)
    along_z, along_y = xp.full((2, *source.shape), 0, xp.float32)

    def run() -> None:
        done = None
        for pair, entry in zip(tensors.PAIRS, output, strict=True):
            z, y, x = tensors.orders_of(*pair)
            if z != done:
                ndimage.correlate1d(source, rows[z], 0, along_z, mode="nearest")
            done = z
            ndimage.correlate1d(along_z, rows[y], 1, along_y, mode="nearest")
            ndimage.correlate1d(along_y, rows[x], 2, entry, mode="nearest")

    return "ndimage.correlate1d, the components with no eigenvalues", run


def ways(
    xp: ModuleType, ndimage: ModuleType, problem: Filter, source: Any, output: Any
) -> Iterator[Way]:
    """Yield the ways to fill `output`, where `xp` is NumPy or CuPy."""
    if problem.kind == "gradient":
        row = xp.asarray(FORWARD, xp.float32)
        yield (
            "ndimage.correlate1d",
            lambda: [
                ndimage.correlate1d(source, row, axis, part, mode="nearest")
                for axis, part in enumerate(output)
            ],
        )
    elif problem.kind == "laplacian":
        kernel = xp.asarray(sum(problem.kernels), xp.float32)
        yield "ndimage.laplace", lambda: ndimage.laplace(source, output, mode="nearest")
        yield "ndimage.correlate", lambda: ndimage.correlate(source, kernel, output, mode="nearest")
    elif problem.kind == "sobel":
        yield from _sobel_ways(xp, ndimage, problem, source, output)
    else:
        name = "gaussian_laplace" if problem.result == "sum" else "gaussian_gradient_magnitude"
        gaussian = getattr(ndimage, name)
        yield f"ndimage.{name}", lambda: gaussian(source, SIGMA, output, mode="nearest")
