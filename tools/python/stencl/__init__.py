"""Filters, fused stencils and a Poisson solver, on any CPU or GPU.

    >>> import numpy as np, stencl
    >>> stencl.gradient(np.array([1, 2, 4], np.uint8), scheme="forward")
    array([[1., 2., 0.]], dtype=float32)

Every filter takes a NumPy, CuPy, PyTorch, PyOpenCL or Dask array, or one that `to_device` has put
on any device, and gives an array of the same kind.
Axes are listed slowest first. An option for the axes is one value, or one for each filtered axis.

The filters share these keywords:

axes
    The 1 to 3 axes to filter, in increasing order; all of them by default. Any other is a batch.
border, border_value
    What lies to the left of `a b c`: "clamp" `a a`, "constant" `border_value`, "wrap" `b c`,
    "symmetric" `b a`, "reflect101" `c b`, or "extrapolate" `2a-c 2a-b`.
missing, nodata
    NaN spreads, unless `missing` is "skip": it then stays NaN, and other points use only valid
    neighbours. `nodata` is a value that counts as NaN, and implies "skip". A blur, sobel, gradient,
    and laplacian without sigma can skip, at accuracy 2.
scale, offset, max, threshold
    Applied in the same pass: v = scale * result + offset; v above `max` becomes `max`; otherwise
    v at or below `threshold` becomes 0. Each is off unless given.
steps
    Runs the filter that many times, each on the last one's result, which must have the input's
    shape. 0 copies.
dtype
    The result's type: float32, float64, or an integer of up to 32 bits, which is rounded and
    saturated. By default float64 for an input of float64 or of integers of 32 bits or more, and
    float32 for any other.
out
    An array to fill and return, of the input's kind. It must not overlap the input, though with
    `steps` it may be the input itself.
device
    A selector such as "gpu", "cuda:1", "opencl:cpu" or "host"; by default the variable
    STENCL_DEVICE, or else "auto". An array on a device is filtered there.
"""

from stencl import _core
from stencl._arrays import to_device
from stencl._device_array import DeviceArray
from stencl._devices import Counters, Device, counters, devices
from stencl._errors import CompileError, DeviceError, Error, NotConvergedError
from stencl._filters import correlate, divergence, gaussian, gradient, laplacian, sobel
from stencl._fuse import Fused, fuse
from stencl._point_function import PointFunction
from stencl._poisson import PoissonSolver, SolveInfo, poisson
from stencl._tensors import frangi, hessian, structure_tensor

__all__ = [
    "CompileError",
    "Counters",
    "Device",
    "DeviceArray",
    "DeviceError",
    "Error",
    "Fused",
    "NotConvergedError",
    "PointFunction",
    "PoissonSolver",
    "SolveInfo",
    "correlate",
    "counters",
    "devices",
    "divergence",
    "frangi",
    "fuse",
    "gaussian",
    "gradient",
    "hessian",
    "laplacian",
    "poisson",
    "sobel",
    "structure_tensor",
    "to_device",
]

__version__: str = _core.version()

# Tracebacks, help() and pickles show the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
