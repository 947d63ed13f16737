"""NumPy, which can do a forward gradient with no temporary arrays."""

from collections.abc import Iterator

import numpy as np

from peers.ndimage import forward_differences
from peers.problems import Case, Filter, filling

VERSION = np.__version__


def cases(problem: Filter) -> Iterator[Case]:
    """Yield the one way to do `problem`."""
    output = np.empty(problem.output_shape, problem.output_dtype)
    yield filling(output, *forward_differences(np, problem.source(), output))
