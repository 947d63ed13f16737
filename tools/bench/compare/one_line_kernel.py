"""Builds and runs a one-line kernel on the first OpenCL CPU: the least that a first call costs."""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p

SOURCE = b"kernel void one(global int *out) { out[get_global_id(0)] = 42; }"
DEVICE_TYPE_CPU = c_uint64(2)
READ_WRITE = c_uint64(1)
MAX_PLATFORMS = 16


def main() -> str | None:
    """Give what went wrong, if anything. A failed step leaves the result unwritten."""
    cl = ctypes.CDLL("libOpenCL.so.1")

    def create(kind: str, *arguments: object) -> c_void_p:
        function = getattr(cl, f"clCreate{kind}")
        function.restype = c_void_p
        return c_void_p(function(*arguments, None))

    platforms, count, device = (c_void_p * MAX_PLATFORMS)(), c_uint(), c_void_p()
    cl.clGetPlatformIDs(MAX_PLATFORMS, platforms, byref(count))
    if all(
        cl.clGetDeviceIDs(c_void_p(platform), DEVICE_TYPE_CPU, 1, byref(device), None)
        for platform in platforms[: count.value]
    ):
        return "there is no OpenCL CPU"
    context = create("Context", None, 1, byref(device), None, None)
    queue = create("CommandQueue", context, device, c_uint64(0))
    program = create("ProgramWithSource", context, 1, byref(c_char_p(SOURCE)), None)
    cl.clBuildProgram(program, 1, byref(device), None, None, None)
    kernel = create("Kernel", program, b"one")
    result = c_int()
    size = c_size_t(ctypes.sizeof(result))
    buffer = create("Buffer", context, READ_WRITE, size, None)
    cl.clSetKernelArg(kernel, 0, c_size_t(ctypes.sizeof(buffer)), byref(buffer))
    cl.clEnqueueNDRangeKernel(queue, kernel, 1, None, byref(c_size_t(1)), None, 0, None, None)
    cl.clEnqueueReadBuffer(queue, buffer, 1, c_size_t(0), size, byref(result), 0, None, None)
    return None if result.value == 42 else "the kernel did not run"


if __name__ == "__main__":
    sys.exit(main())
