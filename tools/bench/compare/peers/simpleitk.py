# mypy: disable-error-code="import-not-found,import-untyped"
"""SimpleITK, with its own threads. Its filters always make their own outputs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import SimpleITK

from peers.problems import CENTRE, DIFFERENCE, Array, Case, Filter, along_each_axis
from peers.tensors import GAMMA, SCALES, Tensor
from peers.wide import ROUGH, Wide

itk: Any = SimpleITK  # its functions have no types
VERSION = itk.__version__


def _components(image: Any) -> Array:
    interleaved: Array = itk.GetArrayFromImage(image)
    return np.moveaxis(interleaved, -1, 0)[::-1]


def _wide_case(problem: Wide, image: Any) -> Case:
    if problem.kind == "correlate":
        kernel = itk.GetImageFromArray(np.flip(problem.kernel()).copy())
        return Case(
            "FFTConvolution", lambda: itk.FFTConvolution(image, kernel), itk.GetArrayFromImage
        )
    name = "SmoothingRecursiveGaussian" if problem.kind == "blur" else "LaplacianRecursiveGaussian"
    return Case(
        f"{name}, an approximation",
        lambda: getattr(itk, name)(image, problem.width),
        itk.GetArrayFromImage,
        problem=replace(problem, tolerance=ROUGH),
    )


def vesselness(image: Any, gamma: float) -> Any:
    """Give Frangi's response over SCALES."""
    best = None
    for scale in SCALES:
        smooth = itk.SmoothingRecursiveGaussian(image, scale)
        measure = itk.ObjectnessMeasure(
            smooth, gamma=gamma / scale**2, scaleObjectnessMeasure=False
        )
        best = measure if best is None else itk.Maximum(best, measure)
    return best


def cases(problem: Filter | Tensor | Wide) -> Iterator[Case]:
    """Yield the ways to do `problem`."""
    image = itk.GetImageFromArray(problem.source())
    if isinstance(problem, Tensor):
        yield Case(
            "ObjectnessMeasure of each recursive blur, an approximation",
            lambda: vesselness(image, GAMMA),
            itk.GetArrayFromImage,
            problem=replace(problem, tolerance=2 * ROUGH),
        )
    elif isinstance(problem, Wide):
        yield _wide_case(problem, image)
    elif problem.kind == "gradient":
        central = replace(problem, kernels=along_each_axis(3, DIFFERENCE, CENTRE), scale=0.5)
        yield Case("Gradient, central", lambda: itk.Gradient(image), _components, problem=central)
    elif problem.kind == "laplacian":
        yield Case("Laplacian", lambda: itk.Laplacian(image), itk.GetArrayFromImage)
    else:
        kernel = np.multiply.outer(DIFFERENCE, [[1, 3, 1], [3, 6, 3], [1, 3, 1]])
        kernels = [np.moveaxis(kernel, 0, axis) for axis in range(3)]
        yield Case(
            "SobelEdgeDetection, with ITK's weights",
            lambda: itk.SobelEdgeDetection(image),
            itk.GetArrayFromImage,
            problem=replace(problem, kernels=kernels, scale=1),
        )
