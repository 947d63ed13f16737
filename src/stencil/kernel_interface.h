/* The kernels' structs and constants, for the library's side. */
#ifndef STENCIL_KERNEL_INTERFACE_H
#define STENCIL_KERNEL_INTERFACE_H

#include <stencl/operator.h>

typedef int64_t i64;
typedef uint64_t u64;
typedef uint32_t u32;

#include "interface.h"

_Static_assert((int)TYPE_FLOAT64 == (int)STENCL_FLOAT64,
               "kernels number the types as the API does");
_Static_assert((int)BORDER_EXTRAPOLATE == (int)STENCL_BORDER_EXTRAPOLATE,
               "kernels number the borders as the API does");
_Static_assert(sizeof(kernel_arguments) + (MAX_ARRAYS + EXTRA_BUFFERS) * sizeof(u64) <= 1024,
               "OpenCL promises a kernel no more bytes of arguments");

#endif
