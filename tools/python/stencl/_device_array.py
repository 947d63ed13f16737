"""Arrays that stay on a device, of any back end."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from stencl import _core
from stencl._devices import DEFAULT_STREAM, Device, Session
from stencl._memory import Block

DLPACK_CPU, DLPACK_CUDA, DLPACK_OPENCL = 1, 2, 4
DLPACK_DEFAULT_STREAMS = (None, 0, 1)
DLPACK_NO_STREAM = -1

MOST_QUEUED_CALLS = 4096  # OpenCL's queues have no limit of their own, and take memory
SPARSE_FROM = 1 << 22  # bytes between a view's elements; fewer are quicker to read than to skip


class DeviceArray:
    """An array on a device, from `to_device` or a function that was given one.

    Functions queue their work on it and return at once. `numpy.asarray` waits, and copies it to the
    host. Integers and slices give views. On CUDA and CPUs, `from_dlpack` of CuPy, PyTorch or NumPy
    shares its memory.
    """

    __slots__ = ("__weakref__", "_block", "_offset", "_session", "dtype", "shape", "strides")

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    strides: tuple[int, ...]
    """In bytes."""
    _session: Session
    _block: Block
    _offset: int

    def __init__(self) -> None:
        raise TypeError("a DeviceArray comes from stencl.to_device()")

    @property
    def device(self) -> Device:
        """Where it is. This serves as a `device=` argument."""
        return self._session.device

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def size(self) -> int:
        """The number of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        """The size of its elements together."""
        return self.size * self.dtype.itemsize

    def wait(self) -> DeviceArray:
        """Return it once all the work that is queued on its device is done."""
        _core.wait(self._session.context)
        self._note_wait()
        return self

    def tolist(self) -> Any:
        """Give its values as Python's numbers."""
        return self.__array__().tolist()

    def __float__(self) -> float:
        return float(self.__array__().item())

    def __int__(self) -> int:
        return int(self.__array__().item())

    def __bool__(self) -> bool:
        return bool(self.__array__())

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[DeviceArray]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return (
            f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={self.device.selector!r})"
        )

    def __reduce__(self) -> tuple[object, ...]:
        from stencl._arrays import to_device  # noqa: PLC0415 (that module needs this one)

        return to_device, (self.__array__(), self.device.selector)

    def __getitem__(self, key: Any) -> DeviceArray:
        keys = list(key) if isinstance(key, tuple) else [key]
        if not any(each is ... for each in keys):
            keys.append(...)
        left = self.ndim - sum(each is not None and each is not ... for each in keys)
        if left < 0 or sum(each is ... for each in keys) > 1:
            raise IndexError(f"there are too many indices for an array of {self.ndim} axes")
        at = next(index for index, each in enumerate(keys) if each is ...)
        keys[at : at + 1] = [slice(None)] * left

        axes = enumerate(zip(self.shape, self.strides, strict=True))
        offset, shape, strides = self._offset, [], []
        for each in keys:
            axis, (size, stride) = (0, (1, self.dtype.itemsize)) if each is None else next(axes)
            if each is None or isinstance(each, slice):
                chosen = range(size)[each or slice(None)]
                offset += chosen.start * stride if chosen else 0
                shape.append(len(chosen))
                strides.append(stride * chosen.step if len(chosen) > 1 else stride)
            else:
                offset += _position(each, axis, size) * stride
        return _view(self._session, self._block, offset, tuple(shape), tuple(strides), self.dtype)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        if copy is False:
            raise ValueError(
                "a DeviceArray is copied to the host; numpy.from_dlpack() may share it"
            )
        if self.size == 0:
            return np.empty(self.shape, dtype or self.dtype)
        reaches = [(size - 1) * step for size, step in zip(self.shape, self.strides, strict=True)]
        before = -sum(reach for reach in reaches if reach < 0)
        span = sum(map(abs, reaches)) + self.dtype.itemsize
        if span - self.nbytes > max(SPARSE_FROM, self.nbytes):
            return self._copied(self.dtype).__array__(dtype)
        spanned = np.empty(span, np.uint8)
        _core.transfer(self._block.buffer, self._offset - before, spanned, True)
        self._note_wait()
        array: np.ndarray[Any, Any] = np.ndarray(
            self.shape, self.dtype, spanned, before, self.strides
        )
        return np.asarray(array.copy() if span > self.nbytes or before else array, dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        device = self.device
        if device.type == "cpu":
            return DLPACK_CPU, 0
        kind = DLPACK_CUDA if device.backend == "cuda" else DLPACK_OPENCL
        return kind, int(device.selector.partition(":")[2])

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        version: dict[str, Any] = {"max_version": max_version} if max_version else {}
        kind, ordinal = self.__dlpack_device__()
        is_moved = dl_device is not None and tuple(dl_device) != (kind, ordinal)
        if is_moved and dl_device and dl_device[0] == DLPACK_CPU and copy is not False:
            return self.__array__().__dlpack__(**version)
        if is_moved or kind == DLPACK_OPENCL:
            raise BufferError(
                f"an array on {self.device.selector} cannot be shared with that library: "
                "numpy.asarray() copies it to the host"
            )
        lent = self[None]._copied(self.dtype)[0] if copy else self
        # NumPy writes the capsule, and never looks at the memory.
        capsule = np.asarray(_Lent(lent, is_cuda=kind == DLPACK_CUDA)).__dlpack__(**version)
        if kind == DLPACK_CPU:
            lent._block.is_lent = True
            lent.wait()
            return capsule
        if stream not in DLPACK_DEFAULT_STREAMS:
            lent._block.pool = None  # work in that stream may outlast the other library's array
        if stream and stream not in (*DLPACK_DEFAULT_STREAMS, DLPACK_NO_STREAM):
            _core.set_stream(self._session.context, stream)  # which then waits for this one
            _core.set_stream(self._session.context, DEFAULT_STREAM)
        return _core.move_to_cuda(capsule, ordinal)

    @property
    def _placed(self) -> object:
        """What the extension module takes."""
        dtype = self.dtype
        kind = "u" if dtype.kind == "b" else dtype.kind
        return self._block.buffer, self._offset, kind, dtype.itemsize, self.shape, self.strides

    def _note_wait(self) -> None:
        if self._session.pool:
            self._session.pool.calls_queued = 0

    def _permuted(self, axes: Sequence[int]) -> DeviceArray:
        shape, strides = (tuple([of[axis] for axis in axes]) for of in (self.shape, self.strides))
        return _view(self._session, self._block, self._offset, shape, strides, self.dtype)

    def _as_type(self, dtype: np.dtype[Any]) -> DeviceArray:
        return _view(self._session, self._block, self._offset, self.shape, self.strides, dtype)

    def _copied(self, dtype: np.dtype[Any]) -> DeviceArray:
        copied = empty_on(self._session, self.shape, dtype)
        _core.copy(self._session.context, self._placed, copied._placed)
        return copied


class _Lent:
    """Shows an array's memory to NumPy, and holds it for as long as NumPy holds this."""

    def __init__(self, array: DeviceArray, *, is_cuda: bool) -> None:
        self._array = array
        self.__array_interface__ = {
            "version": 3,
            "data": (_core.address_of(array._block.buffer, is_cuda) + array._offset, False),
            "typestr": array.dtype.str,
            "shape": array.shape,
            "strides": array.strides,
        }


def _position(key: Any, axis: int, size: int) -> int:
    if isinstance(key, bool) or not isinstance(key, int | np.integer):
        raise IndexError(
            f"a DeviceArray takes integers and slices as indices, not {type(key).__name__}: "
            "numpy.asarray() copies it to the host"
        )
    if not -size <= key < size:
        raise IndexError(f"the index {key} is beyond axis {axis}, whose length is {size}")
    return operator.index(key) % size


def _view(
    session: Session,
    block: Block,
    offset: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    dtype: np.dtype[Any],
) -> DeviceArray:
    array = object.__new__(DeviceArray)
    array._session, array._block, array._offset = session, block, offset
    array.shape, array.strides, array.dtype = shape, strides, dtype
    return array


def empty_on(session: Session, shape: tuple[int, ...], dtype: np.dtype[Any]) -> DeviceArray:
    """Make a dense array, on a session from `holding_session`."""
    assert session.pool
    strides = [dtype.itemsize] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * (shape[axis] or 1)
    block = Block(session.pool, math.prod(shape) * dtype.itemsize)
    return _view(session, block, 0, shape, tuple(strides), dtype)


def upload(session: Session, dense: np.ndarray[Any, Any]) -> DeviceArray:
    """Copy an array in C order to a device."""
    array = empty_on(session, dense.shape, dense.dtype)
    _core.transfer(array._block.buffer, 0, dense, False)
    return array


def after_call(session: Session, arrays: Sequence[DeviceArray]) -> None:
    """Wait if the queue has grown long, or if another library can see this memory."""
    if session.device.backend == "opencl" and session.pool:
        session.pool.calls_queued += 1
        if session.pool.calls_queued >= MOST_QUEUED_CALLS or any(
            array._block.is_lent for array in arrays
        ):
            arrays[0].wait()
