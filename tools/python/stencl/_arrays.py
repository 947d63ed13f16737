"""The arrays of one call: checked, converted only where they must be, and the results made."""

from __future__ import annotations

import functools
import os
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, cast

import numpy as np

from stencl._device_array import DeviceArray, upload
from stencl._devices import Device, Session, check_allows, holding_session, selector_of, session_for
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
NUMBERS = frozenset((bool, int, float))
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


def _refuse_stand_ins(given: object) -> None:
    """Refuse what is often passed for an array, alone or in a list, and NumPy would misread."""
    if given is None:
        raise TypeError("the array is None, as cv2.imread gives for a file that it cannot read")
    if isinstance(given, str | bytes | os.PathLike):
        raise TypeError(
            f"stencl takes an array, not the name {os.fspath(given)!r:.200}: read the file first, "
            "as with imageio.v3.imread, or give it to the stencl command"
        )
    if isinstance(given, np.ma.MaskedArray):
        raise TypeError(MASKED)
    if isinstance(given, list | tuple | deque) and not NUMBERS.issuperset(map(type, given)):
        for item in given:
            _refuse_stand_ins(item)


def as_array(given: object) -> Array:
    """Give an array of a known library as it is, and anything else as NumPy reads it."""
    if library_of(given):
        return given
    if is_lazy(given):
        # numpy.asarray would drop its masks, and with query planning cannot read it at all.
        return as_array(cast(Array, given).compute())
    _refuse_stand_ins(given)
    locate = getattr(given, "__dlpack_device__", None)
    if locate and locate()[0] not in DLPACK_HOST_DEVICES:
        raise TypeError(
            f"stencl cannot make a GPU array of the type {type(given).__name__}: view it with "
            "cupy.from_dlpack() or torch.from_dlpack(), which copy nothing"
        )
    array = np.asarray(given)
    input_type(array.dtype)
    return array


def to_device(array: Array, device: str | Device | None = None) -> DeviceArray:
    """Copy an array to a device, where every function takes it and leaves its results.

    float16 becomes float32 and 64-bit integers float64, as in a filter. A DeviceArray that is on
    that device, or for which none is named, is given back as it is.
    """
    if isinstance(array, DeviceArray) and device is None:
        return array
    session = holding_session(selector_of(device))
    if isinstance(array, DeviceArray) and array._session is session:
        return array
    array = as_array(array)
    name = input_type(array.dtype)[0]
    on_host = (library_of(array) or NUMPY).to_numpy(array)
    return upload(session, np.asarray(on_host, name if name == "bool" else READ_AS[name], "C"))


@functools.lru_cache(maxsize=64)
def _memory_order(shape: tuple[int, ...], strides: tuple[int, ...]) -> Sequence[int]:
    widths = [abs(stride) for stride in strides]
    for axis in reversed(range(len(widths))):
        # Such a stride says nothing, so the axis stays beside its neighbour.
        if widths[axis] == 0 or shape[axis] == 1:
            widths[axis] = widths[axis + 1] if axis + 1 < len(widths) else 0
    return sorted(range(len(widths)), key=widths.__getitem__, reverse=True)


class Arrays:
    """The inputs and outputs of one call, which all have one library and one device."""

    def __init__(self, inputs: Sequence[object], selector: str | None) -> None:
        self.inputs = [as_array(given) for given in inputs]
        self.first = self.inputs[0]
        self._library = library_of(self.first) or NUMPY
        self._holder = self._library.session(self.first)
        if selector and self._holder:
            check_allows(selector, self._holder.device)
        self._selector = selector
        self._read: list[Array] = []
        self._outputs: list[Array] = []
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
        if library.session(array) is not self._holder:
            place = "in the same queue" if library.name == "PyOpenCL" else "on the same device"
            raise ValueError(f"{role} must be {place} as the first input")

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
        self._read.append(array)  # a converted copy must outlast the call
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
        self._outputs.append(out)
        return self._library.writable(out)

    def has_float64(self) -> bool:
        """Say whether a result may have that type."""
        return self._holder is None or self._holder.device.has_float64

    def finish(self) -> None:
        """Put the outputs, now written, into their own byte order."""
        for out in self._swapped:
            out.byteswap(inplace=True)

    def memory_order(self) -> Sequence[int]:
        """List the first input's axes from the widest stride to the narrowest."""
        return _memory_order(tuple(self.first.shape), self._library.strides(self.first))

    def empty(self, shape: Sequence[int], dtype: str, order: Sequence[int]) -> Array:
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
        holder = self._holder
        if holder is None:
            host = session_for(self._selector)
            return work(host, STOP_AT_ONCE) or run_long(
                functools.partial(work, host), may_abandon=out is None
            )
        inputs = self.inputs + self._read
        return self._library.queue(holder, inputs, self._outputs, lambda: work(holder, None))
