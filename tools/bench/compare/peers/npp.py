# mypy: disable-error-code="import-not-found,import-untyped"
"""NVIDIA's NPP, called through ctypes on CuPy's memory."""

import ctypes
import os
from collections.abc import Callable, Iterator
from ctypes import c_int, c_size_t, c_uint, c_void_p
from dataclasses import replace
from pathlib import Path
from typing import Any

import cupy
import numpy as np

from peers.cupy import filling
from peers.problems import Case, Filter

MASK_3_X_3 = 200
NORM_L2 = 2
BORDER_REPLICATE = 2
NO_IMAGE = (None, 0)


class _Pair(ctypes.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = (("x", c_int), ("y", c_int))


class _StreamContext(ctypes.Structure):
    """NppStreamContext."""

    _fields_ = (
        ("stream", c_void_p),
        ("device", c_int),
        ("multiprocessors", c_int),
        ("threads_per_multiprocessor", c_int),
        ("threads_per_block", c_int),
        ("shared_memory_per_block", c_size_t),
        ("major", c_int),
        ("minor", c_int),
        ("stream_flags", c_uint),
        ("reserved", c_int),
    )


def _load(name: str) -> ctypes.CDLL:
    toolkit = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"))
    found = sorted(toolkit.glob(f"lib64/lib{name}.so*"))
    return ctypes.CDLL(str(found[0]) if found else f"lib{name}.so", ctypes.RTLD_GLOBAL)


_CORE = _load("nppc")
_FILTERS = _load("nppif")
_CORE.nppGetLibVersion.restype = ctypes.POINTER(c_int * 3)
VERSION = ".".join(map(str, _CORE.nppGetLibVersion().contents))


def _default_stream() -> _StreamContext:
    device = cupy.cuda.Device().id
    properties = cupy.cuda.runtime.getDeviceProperties(device)
    limits = ("multiProcessorCount", "maxThreadsPerMultiProcessor", "maxThreadsPerBlock")
    keys = (*limits, "sharedMemPerBlock", "major", "minor")
    return _StreamContext(None, device, *(properties[key] for key in keys))


def _image(array: Any) -> tuple[c_void_p, int]:
    return c_void_p(array.data.ptr), array.strides[0]


def _bind(name: str, source: Any, outputs: tuple[Any, ...], *options: Any) -> Callable[[], None]:
    function = getattr(_FILTERS, f"nppi{name}_C1R_Ctx")
    size = _Pair(source.shape[1], source.shape[0])
    arguments = (*_image(source), size, _Pair(0, 0), *outputs, size, *options)
    stream = _default_stream()

    def call() -> None:
        status = function(*arguments, BORDER_REPLICATE, stream)
        if status < 0:
            raise RuntimeError(f"nppi{name} gave status {status}")

    return call


def _laplacians(problem: Filter, source: Any, output: Any) -> Iterator[Case]:
    kernel = cupy.asarray(sum(problem.kernels), cupy.float32)
    weights = (c_void_p(kernel.data.ptr), _Pair(3, 3), _Pair(1, 1))
    run = _bind("FilterBorder_32f", source, _image(output), *weights)
    yield filling(output, "FilterBorder", run)
    run = _bind("FilterLaplaceBorder_32f", source, _image(output), MASK_3_X_3)
    nine_points = np.array([[1.0, 1, 1], [1, -8, 1], [1, 1, 1]])
    case = filling(output, "FilterLaplaceBorder, 9 points", run)
    yield replace(case, problem=replace(problem, kernels=[nine_points]))


def _components(source: Any, output: Any) -> Iterator[Case]:
    dy, dx = _image(output[0]), _image(output[1])
    outputs = dx + dy + NO_IMAGE * 2
    run = _bind("GradientVectorSobelBorder_8u16s", source, outputs, MASK_3_X_3, NORM_L2)
    yield filling(output, "GradientVectorSobelBorder", run)
    along_y = _bind("FilterSobelHorizBorder_8u16s", source, dy, MASK_3_X_3)
    along_x = _bind("FilterSobelVertBorder_8u16s", source, dx, MASK_3_X_3)

    def both() -> None:
        along_y()
        along_x()

    yield filling(output, "FilterSobelHorizBorder and FilterSobelVertBorder", both)


def cases(problem: Filter) -> Iterator[Case]:
    """Yield the ways to do `problem`."""
    source = cupy.asarray(problem.source())
    output = cupy.empty(problem.output_shape, problem.output_dtype)
    if problem.kind == "laplacian":
        yield from _laplacians(problem, source, output)
    elif problem.result == "components":
        yield from _components(source, output)
    else:
        outputs = NO_IMAGE * 2 + _image(output) + NO_IMAGE
        run = _bind("GradientVectorSobelBorder_32f", source, outputs, MASK_3_X_3, NORM_L2)
        case = filling(output, "GradientVectorSobelBorder, unnormalized", run)
        yield replace(case, problem=replace(problem, scale=1))
