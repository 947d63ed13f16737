# mypy: disable-error-code="import-not-found,import-untyped"
"""The structure-tensor package, which filters with SciPy and solves in closed form."""

from collections.abc import Iterator
from importlib.metadata import version

from structure_tensor import eig_special_3d, structure_tensor_3d

from peers.problems import Case
from peers.tensors import RHO, SIGMA, Tensor

VERSION = version("structure-tensor")


def cases(problem: Tensor) -> Iterator[Case]:
    """Yield the ways to do `problem`."""
    source, sigma = problem.source(), SIGMA[problem.kind]
    yield Case(
        "structure_tensor_3d and eig_special_3d",
        lambda: eig_special_3d(structure_tensor_3d(source, sigma, RHO), full=True),
        lambda found: found[0],
    )
