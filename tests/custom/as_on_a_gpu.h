#ifndef CUSTOM_AS_ON_A_GPU_H
#define CUSTOM_AS_ON_A_GPU_H

#include "runtime/context.h"
#include "support.h"

/* Gives a CPU's driver the kernels of a GPU. */
static inline int gpu_setup(void **state)
{
    if (context_setup(state) != 0)
        return -1;
    device *chosen = &((stencl_context *)*state)->device;
    if (chosen->backend->prelude)
        chosen->info.type = STENCL_DEVICE_GPU;
    return 0;
}

#define AS_ON_A_GPU(test)                                                                          \
    {                                                                                              \
#test "_as_on_a_gpu", test, gpu_setup, context_teardown, NULL                              \
    }

#endif
