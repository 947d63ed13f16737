# mypy: disable-error-code="import-not-found,import-untyped"
"""OpenCV, with its own threads and with outputs made beforehand."""

from collections.abc import Iterator

import cv2
import numpy as np

from peers.problems import Array, Case, Filter, filling
from peers.wide import Wide

VERSION = cv2.__version__
CLAMP = cv2.BORDER_REPLICATE


def _sobel(source: Array, dy: Array, dx: Array, scale: float) -> None:
    depth = cv2.CV_16S if dy.dtype == "int16" else cv2.CV_32F
    cv2.Sobel(source, depth, 0, 1, dy, scale=scale, borderType=CLAMP)
    cv2.Sobel(source, depth, 1, 0, dx, scale=scale, borderType=CLAMP)


def _magnitude(source: Array, output: Array, scale: float) -> Case:
    dy, dx = np.empty((2, *output.shape), output.dtype)

    def run() -> None:
        _sobel(source, dy, dx, scale)
        cv2.magnitude(dx, dy, output)

    return filling(output, "Sobel twice, then magnitude", run)


def _wide_case(problem: Wide) -> Case:
    source = problem.source()
    output = np.empty_like(source)
    if problem.kind == "blur":
        size = (len(problem.terms()[0][0]),) * 2
        return filling(
            output,
            "GaussianBlur",
            lambda: cv2.GaussianBlur(source, size, problem.width, output, borderType=CLAMP),
        )
    if problem.kind == "correlate":
        kernel = problem.kernel()
        return filling(
            output, "filter2D", lambda: cv2.filter2D(source, -1, kernel, output, borderType=CLAMP)
        )
    if problem.kind == "laplacian":
        return filling(
            output, "Laplacian", lambda: cv2.Laplacian(source, -1, output, 1, borderType=CLAMP)
        )
    return _magnitude(source, output, 1 / 8)


def cases(problem: Filter | Wide) -> Iterator[Case]:
    """Yield the ways to do `problem`."""
    if isinstance(problem, Wide):
        yield _wide_case(problem)
        return
    source = problem.source()
    output = np.empty(problem.output_shape, problem.output_dtype)
    if problem.kind == "laplacian":
        yield filling(
            output, "Laplacian", lambda: cv2.Laplacian(source, -1, output, 1, borderType=CLAMP)
        )
    elif problem.result == "components":
        dy, dx = output
        yield filling(output, "Sobel twice", lambda: _sobel(source, dy, dx, problem.scale))
        yield filling(
            output, "spatialGradient", lambda: cv2.spatialGradient(source, dx, dy, 3, CLAMP)
        )
    else:
        yield _magnitude(source, output, problem.scale)
