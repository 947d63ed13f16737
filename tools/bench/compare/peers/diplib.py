# mypy: disable-error-code="import-not-found,import-untyped"
"""DIPlib, with its own threads. Its filters make their own outputs here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import diplib
import numpy as np

from peers.problems import Case
from peers.wide import ROUGH, Wide

VERSION = diplib.__version__
WIDEST_DIRECT = 15
CLAMP = ["zero order"]


def cases(problem: Wide) -> Iterator[Case]:
    """Yield the ways to do `problem`."""
    image = diplib.Image(problem.source(), None)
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
