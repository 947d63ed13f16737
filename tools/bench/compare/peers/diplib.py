# mypy: disable-error-code="import-not-found,import-untyped"
"""DIPlib, with its own threads. Its filters make their own outputs here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import diplib
import numpy as np

from peers.problems import Array, Case
from peers.tensors import RHO, SIGMA, Tensor
from peers.wide import ROUGH, Wide

VERSION = diplib.__version__
WIDEST_DIRECT = 15
CLAMP = ["zero order"]


def _falling(values: Any) -> Array:
    return np.moveaxis(np.sort(np.asarray(values)), -1, 0)[::-1]


def _tensor_case(problem: Tensor, image: Any) -> Case:
    sigmas = [SIGMA[problem.kind]]
    if problem.kind == "hessian":
        return Case(
            "Hessian and Eigenvalues",
            lambda: diplib.Eigenvalues(
                diplib.Hessian(image, sigmas, "gaussFIR", CLAMP, truncation=4)
            ),
            _falling,
        )
    tensor = partial(diplib.StructureTensor, image, None, sigmas, [RHO], "gaussFIR", CLAMP, 4)
    return Case(
        "StructureTensor and EigenDecomposition",
        lambda: diplib.EigenDecomposition(tensor()),
        lambda found: _falling(found[0]),
    )


def cases(problem: Tensor | Wide) -> Iterator[Case]:
    """Yield the ways to do `problem`."""
    image = diplib.Image(problem.source(), None)
    if isinstance(problem, Tensor):
        yield _tensor_case(problem, image)
        return
    if problem.kind == "correlate":
        kernel = diplib.Image(np.flip(problem.kernel()).copy(), None)
        # At some sizes "best" takes a Fourier transform whose result is wrong, in DIPlib 3.6.1.
        for method in ["best", "direct"] if problem.width <= WIDEST_DIRECT else ["best"]:
            yield Case(
                f"Convolution, {method}", partial(diplib.Convolution, image, kernel, method, CLAMP)
            )
        return
    name, prefix = ("Gauss", "") if problem.kind == "blur" else ("Laplace", "gauss")
    run = partial(
        getattr(diplib, name), image, [problem.width], boundaryCondition=CLAMP, truncation=4
    )
    yield Case(f"{name}, FIR", partial(run, method=f"{prefix}FIR"))
    yield Case(
        f"{name}, IIR, an approximation",
        partial(run, method=f"{prefix}IIR"),
        problem=replace(problem, tolerance=ROUGH),
    )
