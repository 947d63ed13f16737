/* The kernels' structs and constants, for the library's side. */
#ifndef STENCIL_KERNEL_INTERFACE_H
#define STENCIL_KERNEL_INTERFACE_H

#include "runtime/types.h"

#include "common/interface.h"

#include <stencl/operator.h>

enum {
    MAX_ARRAYS = MAX_PORTS, /* of an operator */
    MAX_SCALARS = 17,       /* of a stage */
};

_Static_assert((int)BORDER_EXTRAPOLATE == (int)STENCL_BORDER_EXTRAPOLATE,
               "kernels number the borders as the API does");
_Static_assert(sizeof(kernel_arguments) + (MAX_PORTS + EXTRA_BUFFERS) * sizeof(u64) <= 1024,
               "OpenCL promises a kernel no more bytes of arguments");
_Static_assert(MAX_SCALARS + MAX_PORTS * PORT_COMPONENT_STRIDE <= WORD_COUNT,
               "any point function has room for its arguments");

#endif
