"""The few things that stencl needs of each library of arrays. It imports only NumPy."""

import functools
import sys
from collections.abc import Callable, Sequence
from math import prod
from typing import Any, TypeAlias

import numpy as np

from stencl._device_array import DeviceArray, after_call, empty_on
from stencl._devices import Session, gpu_session_for, queue_session_for

Array: TypeAlias = Any
"""An array of any of those libraries or of Dask, which have no type in common."""

CACHE_LINE = 64
ALIGNED_FROM = 1 << 16  # elements; below this, aligning costs more time than it saves

MASKED = (
    'stencl would ignore the mask of a masked array a: pass a.astype("float32").filled(numpy.nan) '
    'with missing="skip", or a.filled(V) with nodata=V, for a value V that the data lacks'
)


class Library:
    """NumPy, and the interface of the others."""

    name = "NumPy"

    def session(self, array: Array) -> Session | None:
        """Give the session on the device that holds the array, or None for host memory."""
        return None

    def queue(
        self, session: Any, inputs: list[Array], outputs: list[Array], work: Callable[[], Any]
    ) -> Any:
        """Call `work`, so that what it queues on a device is in order with the library's own."""
        raise NotImplementedError

    def strides(self, array: Array) -> tuple[int, ...]:
        """Give the strides, in any unit."""
        return tuple(array.strides)

    def empty(self, like: Array, shape: Sequence[int], dtype: str) -> Array:
        """Make a dense array on the device of `like`."""
        count = prod(shape)
        if count < ALIGNED_FROM:
            return np.empty(shape, dtype)
        spare = np.empty(count + CACHE_LINE, dtype)
        start = -spare.ctypes.data % CACHE_LINE // spare.itemsize
        return spare[start : start + count].reshape(shape)

    def permute(self, array: Array, axes: Sequence[int]) -> Array:
        """Give a view with its axes in another order."""
        return array.transpose(axes)

    def convert(self, array: Array, dtype: str) -> Array:
        """Give a dense copy of another type, or of the same."""
        return array.astype(dtype)

    def as_bytes(self, array: Array) -> Array:
        """Give a uint8 view of an array of bool."""
        return array.view(np.uint8)

    def to_numpy(self, array: Array) -> Array:
        """Give the values in host memory."""
        return array

    def readable(self, array: Array) -> object:
        """Give what the extension module takes for an input."""
        return array

    def writable(self, array: Array) -> object:
        """Give what the extension module takes for an output."""
        if not array.flags.writeable:
            raise ValueError("out is read-only")
        return array


class Own(Library):
    """stencl's own arrays."""

    name = "stencl device"

    def session(self, array: Array) -> Session:
        session: Session = array._session
        return session

    def queue(
        self, session: Any, inputs: list[Array], outputs: list[Array], work: Callable[[], Any]
    ) -> Any:
        result = work()
        after_call(session, inputs + outputs)
        return result

    def empty(self, like: Array, shape: Sequence[int], dtype: str) -> Array:
        return empty_on(like._session, tuple(shape), np.dtype(dtype))

    def permute(self, array: Array, axes: Sequence[int]) -> Array:
        return array._permuted(axes)

    def convert(self, array: Array, dtype: str) -> Array:
        return array._copied(np.dtype(dtype))

    def as_bytes(self, array: Array) -> Array:
        return array._as_type(np.dtype(np.uint8))

    def to_numpy(self, array: Array) -> Array:
        return np.asarray(array)

    def readable(self, array: Array) -> object:
        return array._placed

    writable = readable


class PyOpenCL(Library):
    """PyOpenCL, whose arrays each have a queue, and a list of the events that write them."""

    name = "PyOpenCL"

    def __init__(self) -> None:
        self._cl = sys.modules["pyopencl"]

    def session(self, array: Array) -> Session:
        if array.queue is None:
            raise ValueError("a PyOpenCL array has no queue: use its with_queue()")
        return queue_session_for(array.queue.int_ptr)

    def queue(
        self, session: Any, inputs: list[Array], outputs: list[Array], work: Callable[[], Any]
    ) -> Any:
        queue = inputs[0].queue
        if events := [event for array in inputs + outputs for event in array.events]:
            self._cl.enqueue_barrier(queue, wait_for=events)
        try:
            return work()
        finally:
            done = self._cl.enqueue_marker(queue)
            for array in outputs:
                array.events[:] = [done]

    def empty(self, like: Array, shape: Sequence[int], dtype: str) -> Array:
        return self._cl.array.Array(like.queue, tuple(shape), dtype, allocator=like.allocator)

    def to_numpy(self, array: Array) -> Array:
        return array.get()

    def readable(self, array: Array) -> object:
        memory, dtype = array.base_data, array.dtype
        if array.size and not isinstance(memory, self._cl.MemoryObjectHolder):
            raise TypeError("stencl takes PyOpenCL arrays in buffers, not in shared virtual memory")
        handle = memory.int_ptr if array.size else 0
        return handle, array.offset, dtype.kind, dtype.itemsize, array.shape, array.strides

    writable = readable


class OnCuda(Library):
    """A library that has a current stream, in which its allocator may reuse memory."""

    def stream(self, array: Array) -> int:
        """Give the handle of the stream in which the library would now work on a GPU array."""
        raise NotImplementedError

    def queue(
        self, session: Any, inputs: list[Array], outputs: list[Array], work: Callable[[], Any]
    ) -> Any:
        return session.in_stream(self.stream(inputs[0]), work)


class CuPy(OnCuda):
    """CuPy, whose arrays are always on a GPU."""

    name = "CuPy"

    def __init__(self) -> None:
        self._cupy = sys.modules["cupy"]

    def session(self, array: Array) -> Session:
        return gpu_session_for(array.device.id)

    def stream(self, array: Array) -> int:
        with array.device:
            return int(self._cupy.cuda.get_current_stream().ptr)

    def empty(self, like: Array, shape: Sequence[int], dtype: str) -> Array:
        with like.device:
            return self._cupy.empty(shape, dtype)

    def convert(self, array: Array, dtype: str) -> Array:
        with array.device:
            return array.astype(dtype, order="C")

    def to_numpy(self, array: Array) -> Array:
        return array.get()

    def readable(self, array: Array) -> object:
        # The work goes to CuPy's own current stream, so -1 asks it to order nothing.
        return array.__dlpack__(stream=-1)

    def writable(self, array: Array) -> object:
        return self.readable(array)


class PyTorch(OnCuda):
    """PyTorch, on the CPU or a CUDA device."""

    name = "PyTorch"

    def __init__(self) -> None:
        self._torch = sys.modules["torch"]

    def session(self, array: Array) -> Session | None:
        if array.is_cuda:
            return gpu_session_for(array.get_device())
        if not array.is_cpu:
            raise TypeError(f"stencl takes tensors on cpu and cuda, not on {array.device}")
        return None

    def stream(self, array: Array) -> int:
        return int(self._torch.cuda.current_stream(array.get_device()).cuda_stream)

    def strides(self, array: Array) -> tuple[int, ...]:
        return tuple(array.stride())

    def empty(self, like: Array, shape: Sequence[int], dtype: str) -> Array:
        return self._torch.empty(shape, dtype=getattr(self._torch, dtype), device=like.device)

    def permute(self, array: Array, axes: Sequence[int]) -> Array:
        return array.permute(axes)

    def convert(self, array: Array, dtype: str) -> Array:
        return array.to(getattr(self._torch, dtype), copy=True)

    def as_bytes(self, array: Array) -> Array:
        return array.view(self._torch.uint8)

    def to_numpy(self, array: Array) -> Array:
        self._check_no_autograd(array)
        return (array.float() if array.dtype == self._torch.bfloat16 else array).numpy(force=True)

    def _check_no_autograd(self, array: Array) -> None:
        if array.requires_grad and self._torch.is_grad_enabled():
            raise ValueError("a tensor requires grad, and stencl has no autograd: detach() it")

    def readable(self, array: Array) -> object:
        self._check_no_autograd(array)
        return self._torch.utils.dlpack.to_dlpack(array.resolve_neg())

    def writable(self, array: Array) -> object:
        if array.is_neg():
            raise ValueError("out is a negated view: use its resolve_neg()")
        capsule = self.readable(array)
        if not array.is_inference():
            # So that autograd notices, if it has saved the old values.
            self._torch.autograd.graph.increment_version(array)
        return capsule


NUMPY = Library()
OWN = Own()


def is_instance(given: object, module: str, name: str) -> bool:
    """Say whether an object is of that class of a module, which is not imported to find out."""
    return isinstance(given, getattr(sys.modules.get(module), name, ()))


_cupy = functools.cache(CuPy)
_torch = functools.cache(PyTorch)
_pyopencl = functools.cache(PyOpenCL)


def library_of(given: object) -> Library | None:
    """Give the library that an array belongs to, if there is one."""
    if type(given) is np.ndarray:
        return NUMPY
    if type(given) is DeviceArray:
        return OWN
    if is_instance(given, "cupy", "ndarray"):
        return _cupy()
    if is_instance(given, "torch", "Tensor"):
        return _torch()
    if is_instance(given, "pyopencl.array", "Array"):
        return _pyopencl()
    if isinstance(given, np.ma.MaskedArray):
        raise TypeError(MASKED)
    return NUMPY if isinstance(given, np.ndarray) else None
