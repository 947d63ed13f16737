# mypy: disable-error-code="import-not-found,import-untyped"
"""OpenCV, with its own threads and with outputs made beforehand."""

from collections.abc import Iterator

import cv2
import numpy as np

from peers.problems import Array, Case, Filter, filling

VERSION = cv2.__version__
CLAMP = cv2.BORDER_REPLICATE


def _sobel(problem: Filter, source: Array, dy: Array, dx: Array) -> None:
    depth = cv2.CV_16S if problem.output_dtype == "int16" else cv2.CV_32F
    cv2.Sobel(source, depth, 0, 1, dy, scale=problem.scale, borderType=CLAMP)
    cv2.Sobel(source, depth, 1, 0, dx, scale=problem.scale, borderType=CLAMP)


def cases(problem: Filter) -> Iterator[Case]:
    """Yield the ways to do `problem`."""
    source = problem.source()
    output = np.empty(problem.output_shape, problem.output_dtype)
    if problem.kind == "laplacian":
        yield filling(
            output, "Laplacian", lambda: cv2.Laplacian(source, -1, output, 1, borderType=CLAMP)
        )
    elif problem.result == "components":
        dy, dx = output
        yield filling(output, "Sobel twice", lambda: _sobel(problem, source, dy, dx))
        yield filling(
            output, "spatialGradient", lambda: cv2.spatialGradient(source, dx, dy, 3, CLAMP)
        )
    else:
        dy, dx = np.empty((2, *problem.shape), problem.output_dtype)

        def magnitude() -> None:
            _sobel(problem, source, dy, dx)
            cv2.magnitude(dx, dy, output)

        yield filling(output, "Sobel twice, then magnitude", magnitude)
