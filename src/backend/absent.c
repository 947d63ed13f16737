/* The back ends that this build leaves out. They have no device, and say why. */
#include "backend/backend.h"
#include "base/error.h"

#define ABSENT_BACKEND(id, title)                                                                  \
    static stencl_status list_##id(device **devices, int *count)                                   \
    {                                                                                              \
        *devices = NULL;                                                                           \
        *count = 0;                                                                                \
        return FAIL(STENCL_ERROR_NO_DEVICE, "this build of stencl has no " title " back end");     \
    }                                                                                              \
    const backend id##_backend = {.name = #id, .list = list_##id}

#ifndef STENCL_HAS_CUDA
ABSENT_BACKEND(cuda, "CUDA");
#endif

#ifndef STENCL_HAS_OPENCL
ABSENT_BACKEND(opencl, "OpenCL");
#endif
