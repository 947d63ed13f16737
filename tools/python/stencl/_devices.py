"""Devices, and the contexts on them, which are made on first use and kept."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeVar

from stencl import _core
from stencl._memory import Pool

DEFAULT_STREAM = 0
KEPT_QUEUES = 16

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Device:
    """A processor that stencl can run on. Pass it, or its `selector`, as `device=`."""

    selector: str
    backend: Literal["cuda", "opencl", "host"]
    name: str
    platform: str
    driver: str
    type: Literal["cpu", "gpu", "other"]
    compute_units: int
    has_float64: bool
    same_bits: bool
    """Its arithmetic is exact enough to give the same bits as every other such device."""
    memory: int
    """In bytes, as is `largest_buffer`."""
    largest_buffer: int
    unusable: str = ""
    """Why stencl cannot run on it; empty if it can."""


def devices() -> list[Device]:
    """List the devices of every back end. The last is "host", which needs no driver."""
    return [Device(**fields) for fields in _core.devices()]


@dataclass(frozen=True, kw_only=True)
class Counters:
    """What a device has done for this process."""

    compiles: int
    """Programs compiled from source; `disk_hits` were loaded from the disk cache."""
    disk_hits: int
    launches: int
    allocations: int
    waits: int
    host_calls: int
    """Calls that "auto" gave to the host back end, which needs no compiler."""


def counters(device: str | Device | None = None) -> Counters:
    """Count the work of calls with this `device=`, and of a DeviceArray that has this `device`."""
    return Counters(**_core.counters_of(session_for(selector_of(device)).context))


class Session:
    """A context, and the operators lately made on it."""

    def __init__(self, context: _core.Context) -> None:
        self.context = context
        self.device = Device(**_core.device_of(context))
        self.operators: dict[object, _core.Operator] = {}
        self.pool: Pool | None = None  # until it holds a DeviceArray


class GpuSession(Session):
    """The session for arrays on one CUDA device, which works in its callers' streams.

    One context serves all streams, so that a program is compiled once. When it moves, the new
    stream waits for the old, which must still exist. So between calls it rests in a stream that
    lasts: the default stream, or else its own.
    """

    def __init__(self, context: _core.Context) -> None:
        super().__init__(context)
        self._lock = threading.RLock()
        self._own_stream = _core.stream_of(context)
        self._caller_stream: int | None = None

    def in_stream(self, stream: int, work: Callable[[], T]) -> T:
        """Call `work`, with all that it queues going to `stream`."""
        with self._lock:
            outer = self._caller_stream  # set where a solve's callback calls stencl
            try:
                self._caller_stream = stream
                _core.set_stream(self.context, stream)
                return work()
            finally:
                self._caller_stream = outer
                if outer is not None:
                    _core.set_stream(self.context, outer)
                elif stream != DEFAULT_STREAM:
                    _core.set_stream(self.context, self._own_stream)


_sessions: dict[str | None, Session] = {}
_gpu_sessions: dict[int, GpuSession] = {}
_queue_sessions: dict[int, Session] = {}
_IMPORTING_PROCESS = os.getpid()


def selector_of(device: str | Device | None) -> str | None:
    """Give the selector that a `device=` argument stands for."""
    if device is None or isinstance(device, str):
        return device
    if isinstance(device, Device):
        return device.selector
    raise TypeError(f'device must be a selector such as "gpu", or a stencl.Device, not {device!r}')


def _terms(selector: str) -> list[str]:
    return [term.strip() for term in selector.lower().split(",")]


def _open_session(selector: str | None, in_force: str) -> Session:
    is_auto = "auto" in _terms(in_force)
    if is_auto and os.getpid() != _IMPORTING_PROCESS:
        selector = f"{in_force},host"  # drivers that the parent started refuse to work in a fork
    session = Session(_core.open(selector))
    device = session.device
    # Such a context gives some calls to the host back end, which a named device must never do.
    may_delegate = is_auto and device.backend == "opencl"
    name = f"auto on {device.selector}" if may_delegate else device.selector
    return _sessions.setdefault(name, session)


def session_for(selector: str | None) -> Session:
    """Give the session for host arrays. All selectors that name one device share it."""
    key = selector or os.environ.get("STENCL_DEVICE")
    session = _sessions.get(key)
    if session is None:
        session = _sessions[key] = _open_session(selector, key or "auto")
    return session


def holding_session(selector: str | None) -> Session:
    """Give the session for every DeviceArray on the device that a selector chooses."""
    session = session_for(session_for(selector).device.selector)
    if session.pool is None:
        if session.device.backend == "cuda":
            # There its work is in order with CuPy's and PyTorch's, unless they are told otherwise.
            _core.set_stream(session.context, DEFAULT_STREAM)
        session.pool = Pool(session.context, session.device.memory)
    return session


def gpu_session_for(gpu: int) -> GpuSession:
    """Give the session for other libraries' arrays on CUDA device `gpu`."""
    session = _gpu_sessions.get(gpu)
    return session or _gpu_sessions.setdefault(gpu, GpuSession(_core.open(f"cuda:{gpu}")))


def queue_session_for(queue: int) -> Session:
    """Give the session on an OpenCL queue. It holds the queue, so no other gets that handle."""
    session = _queue_sessions.get(queue)
    if session is None:
        if len(_queue_sessions) >= KEPT_QUEUES:
            _queue_sessions.clear()
        session = _queue_sessions.setdefault(queue, Session(_core.adopt_queue(queue)))
    return session


def check_allows(selector: str, device: Device) -> None:
    """Refuse a selector that does not describe the device that an array is on."""
    words = {"auto", device.type, device.backend, device.selector}
    words.add(f"{device.backend}:{device.type}")
    for term in _terms(selector):
        backend, is_named, text = term.partition(":name=")
        names = device.name.lower(), device.platform.lower()
        if term in words or (is_named and backend in words and any(text in each for each in names)):
            return
    raise ValueError(
        f'device is "{selector}", but the array is on {device.selector} and stays there'
    )


def _forget_sessions() -> None:
    _sessions.clear()
    _gpu_sessions.clear()
    _queue_sessions.clear()


# Closing a context saves its programs to the disk cache, and needs the drivers still loaded.
atexit.register(_forget_sessions)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_sessions)
