# The extension module, whose source is in ../core. An array has the buffer protocol, or is a DLPack
# capsule, or is a tuple of a Buffer or a cl_mem's address, the offset, NumPy's letter for the kind
# of type, the size of an element, the shape and the strides.

from collections.abc import Callable, Sequence
from typing import Any, NewType

Buffer = NewType("Buffer", object)
Context = NewType("Context", object)
Operator = NewType("Operator", object)
Solver = NewType("Solver", object)

def version() -> str: ...
def lookup(option: str, word: str, /) -> int: ...
def devices() -> list[dict[str, Any]]: ...
def open(selector: str | None, /) -> Context: ...
def adopt_queue(queue: int, /) -> Context: ...
def wait(context: Context, /) -> None: ...
def device_of(context: Context, /) -> dict[str, Any]: ...
def counters_of(context: Context, /) -> dict[str, int]: ...
def stream_of(context: Context, /) -> int: ...
def set_stream(context: Context, stream: int, /) -> None: ...
def allocate(context: Context, size: int, /) -> Buffer: ...
def transfer(buffer: Buffer, offset: int, dense: object, to_host: bool, /) -> None: ...
def address_of(buffer: Buffer, is_cuda: bool, /) -> int: ...
def copy(context: Context, source: object, target: object, /) -> None: ...

# Makes a DLPack capsule say that its memory is on that CUDA device, and gives it back.
def move_to_cuda(capsule: object, ordinal: int, /) -> object: ...
def create(context: Context, name: str, ndim: int, /, **settings: object) -> Operator: ...
def radius(operator: Operator, /) -> list[int]: ...

# `margins` counts, for each axis in turn, the elements at the inputs' start and at their end that
# are only neighbours. If the byte in `stop` is set before a compile or a piece of a long run, it
# ends there and gives False. `steps` is -1 for a plain run.
def run(
    context: Context,
    operator: Operator,
    inputs: list[object],
    outputs: list[object],
    scalars: Sequence[float],
    margins: Sequence[int] | None,
    steps: int,
    stop: bytearray | None,
    /,
) -> bool: ...

# The lists of names are as in C. A stage is an operator, its three lists, and its stored type or 0.
def pipeline(
    context: Context,
    inputs: str,
    outputs: str,
    scalars: str,
    stages: list[tuple[Operator, str, str, str, int]],
    /,
) -> Operator: ...
def launches(
    context: Context, operator: Operator, inputs: list[object], outputs: list[object], /
) -> str: ...

# Frangi's default for the settings of `create`; or 0 if `stop` ended it.
def frangi_gamma(
    context: Context,
    array: object,
    margins: Sequence[int] | None,
    stop: bytearray | None,
    settings: dict[str, Any],
    /,
) -> float: ...

# Gives None if `stop` ended it.
def solver(
    context: Context,
    dtype: int,
    shape: Sequence[int],
    stop: bytearray | None,
    /,
    **settings: object,
) -> Solver | None: ...

# `inputs` has f and perhaps a guess. Gives why it did not converge, if so, and the result's fields;
# or None if `stop` ended it.
def solve(
    context: Context,
    solver: Solver,
    inputs: list[object],
    u: object,
    progress: Callable[[int, float], object] | None,
    stop: bytearray | None,
    /,
) -> tuple[str | None, dict[str, Any]] | None: ...
