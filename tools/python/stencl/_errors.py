"""The package's own exceptions. Bad arguments and a lack of memory raise Python's."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stencl._poisson import SolveInfo


class Error(RuntimeError):
    """The base of stencl's own exceptions."""


class DeviceError(Error):
    """No device matches the selector, the device cannot do this work, or its driver failed."""


class CompileError(Error):
    """A point function has a mistake, which the message points at."""


class NotConvergedError(Error):
    """A solve stopped above its tolerance."""

    u: Any
    """The last iterate, or None if the residual is not a number."""
    info: "SolveInfo"
    """How far the solve got, and why it stopped."""
