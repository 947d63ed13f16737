"""The arrays of one call: checked, converted only where they must be, and the results made."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from stencl._devices import Session, gpu_session_for, session_for
from stencl._interrupts import STOP_AT_ONCE, run_long
from stencl._libraries import MASKED, NUMPY, Array, is_instance, library_of

NATIVE = ("uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64")
READ_AS = {name: name for name in NATIVE} | {
    "bool": "uint8",
    "float16": "float32",
    "bfloat16": "float32",
    "int64": "float64",
    "uint64": "float64",
}
NEED_FLOAT64 = frozenset(("uint32", "int32", "int64", "uint64", "float64"))
DLPACK_HOST_DEVICES = (1, 3)  # ordinary and pinned memory


@functools.lru_cache(maxsize=64)
def _describe(dtype: Any) -> tuple[str, bool]:
    if is_instance(dtype, "torch", "dtype"):
        return str(dtype).removeprefix("torch."), False
    return np.dtype(dtype).name, not np.dtype(dtype).isnative


def input_type(dtype: Any) -> tuple[str, bool]:
    """Give the name of an input's type, and whether its bytes are swapped."""
    described = _describe(dtype)
    if described[0] not in READ_AS:
        raise TypeError(f"an array has the type {dtype}, and stencl takes {', '.join(READ_AS)}")
    return described


def output_type(dtype: Any) -> tuple[str, bool]:
    """Give the name of an output's type, and whether its bytes are swapped."""
    described = _describe(dtype)
    if described[0] not in NATIVE:
        raise TypeError(f"a result cannot have the type {dtype}, only {', '.join(NATIVE)}")
    return described


def default_type(inputs: Sequence[Array]) -> str:
    """Give the type of the arithmetic, and so by default of the result."""
    for array in inputs:
        if input_type(array.dtype)[0] in NEED_FLOAT64:
            return "float64"
    return "float32"


def is_lazy(given: object) -> bool:
    """Say whether this is a Dask array."""
    return is_instance(given, "dask.array", "Array")


def _refuse_masks_within(items: Sequence[object]) -> None:
    if not {bool, int, float}.issuperset(map(type, items)):
        for item in items:
            if isinstance(item, list | tuple):
                _refuse_masks_within(item)
            elif isinstance(item, np.ma.MaskedArray):
                raise TypeError(MASKED)


def as_array(given: object) -> Array:
    """Give an array of a known library as it is, and anything else as NumPy reads it."""
    if library_of(given):
        return given
    if given is None:
        raise TypeError("the array is None, as cv2.imread gives for a file that it cannot read")
    if isinstance(given, str | os.PathLike):
        raise TypeError(
            f"stencl takes an array, not the name {os.fspath(given)!r}: read the file first, as "
            "with imageio.v3.imread, or give it to the stencl command"
        )
    if isinstance(given, list | tuple):
        _refuse_masks_within(given)
    locate = getattr(given, "__dlpack_device__", None)
    if locate and locate()[0] not in DLPACK_HOST_DEVICES:
        raise TypeError(
            f"stencl cannot make a GPU array of the type {type(given).__name__}: view it with "
            "cupy.from_dlpack() or torch.from_dlpack(), which copy nothing"
        )
    array = np.asarray(given)
    input_type(array.dtype)
    return array


class Arrays:
    """The inputs and outputs of one call, which all have one library and one device."""

    def __init__(self, inputs: Sequence[object], selector: str | None) -> None:
        self.inputs = [as_array(given) for given in inputs]
        self.first = self.inputs[0]
        self._library = library_of(self.first) or NUMPY
        self._gpu = self._library.gpu(self.first)
        self._selector = selector
        self._swapped: list[Array] = []
        for array in self.inputs[1:]:
            self.check_beside_first(array, "every input")

    def check_beside_first(self, array: object, role: str) -> None:
        """Refuse an array of another library or device."""
        library = self._library
        if library_of(array) is not library:
            raise TypeError(
                f"{role} must be a {library.name} array like the first input, "
                f"not {type(array).__module__}.{type(array).__name__}"
            )
        if library.gpu(array) != self._gpu:
            raise ValueError(f"{role} must be on the same device as the first input")

    def readable(self, array: Array) -> object:
        """Give an input as the extension module takes it, with a copy only if it needs one."""
        library = self._library
        name, swapped = input_type(array.dtype)
        # To the C library, strides that are all 0 mean a dense array.
        repeats_one_element = not any(library.strides(array)) and 1 not in array.shape
        if name == "bool" and not repeats_one_element:
            array = library.as_bytes(array)
        elif swapped or repeats_one_element or READ_AS[name] != name:
            array = library.convert(array, READ_AS[name])
        return library.readable(array)

    def writable(self, out: Array, dtype: object, *, is_mask: bool = False) -> object:
        """Check an output, and give it as the extension module takes it. A mask may be of bool."""
        self.check_beside_first(out, "out")
        if is_mask and dtype is None and _describe(out.dtype)[0] == "bool":
            out = self._library.as_bytes(out)
        name, swapped = output_type(out.dtype)
        if dtype is not None and output_type(dtype)[0] != name:
            raise TypeError(f"out has the type {name}, but dtype is {output_type(dtype)[0]}")
        if swapped:
            self._swapped.append(out)
            out = out.view(name)
        return self._library.writable(out)

    def has_float64(self) -> bool:
        """Say whether a result may have that type."""
        return True

    def finish(self) -> None:
        """Put the outputs, now written, into their own byte order."""
        for out in self._swapped:
            out.byteswap(inplace=True)

    def memory_order(self) -> list[int]:
        """List the first input's axes from the widest stride to the narrowest."""
        strides = [abs(stride) for stride in self._library.strides(self.first)]
        if 0 in strides or 1 in self.first.shape:
            # Such a stride says nothing, so the axis stays beside its neighbour.
            for axis in reversed(range(len(strides))):
                if strides[axis] == 0 or self.first.shape[axis] == 1:
                    strides[axis] = strides[axis + 1] if axis + 1 < len(strides) else 0
        return sorted(range(len(strides)), key=strides.__getitem__, reverse=True)

    def empty(self, shape: Sequence[int], dtype: str, order: list[int]) -> Array:
        """Make a result whose axes lie in memory in that order."""
        library = self._library
        if order == sorted(order):
            return library.empty(self.first, shape, dtype)
        array = library.empty(self.first, [shape[axis] for axis in order], dtype)
        return library.permute(array, [order.index(axis) for axis in range(len(order))])

    def on_device(self, work: Callable[[Session, bytearray | None], Any], out: object) -> Any:
        """Call `work` with the session that serves these arrays, and a flag that stops it.

        It gives something false only if that stopped it. `out` is the caller's argument.
        """
        if self._gpu is None:
            host = session_for(self._selector)
            return work(host, STOP_AT_ONCE) or run_long(
                functools.partial(work, host), may_abandon=out is None
            )
        # In the library's own stream, its allocator may reuse memory as after its own operations.
        session = gpu_session_for(self._selector, self._gpu)
        return session.in_stream(self._library.stream(self.first), lambda: work(session, None))
