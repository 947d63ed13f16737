/* Building and launching CUDA programs. */
#include "backend/cuda/session.h"

#include <stdlib.h>

typedef struct cuda_program {
    CUmodule module;
    CUfunction kernels[MAX_PROGRAM_KERNELS];
} cuda_program;

stencl_status cuda_compile_for(const void *opaque, const char *text, void **binary, size_t *size)
{
    const cuda_session *session = opaque;
    return cuda_compile(&session->compiler, text, binary, size);
}

static stencl_status load(const program_source *source, const void *binary, program *built)
{
    cuda_program *own = built->handle;
    CUmodule module = NULL;
    TRY(CUDA_CALL(cuModuleLoadData, &module, binary));
    own->module = module;
    for (int index = 0; index < source->kernel_count; index++) {
        int threads = 0;
        TRY(CUDA_CALL(cuModuleGetFunction, &own->kernels[index], module, source->kernels[index]));
        TRY(CUDA_CALL(cuFuncGetAttribute, &threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                      own->kernels[index]));
        built->max_group_size[index] = (size_t)threads;
    }
    return STENCL_OK;
}

stencl_status cuda_build(void *opaque, const program_source *source, const void *binary,
                         size_t binary_size, program *built)
{
    (void)binary_size; /* an image holds its own */
    *built = (program){.handle = calloc(1, sizeof(cuda_program))};
    if (!built->handle)
        return FAIL_MEMORY("a program");
    const stencl_status status = load(source, binary, built);
    if (status != STENCL_OK)
        cuda_discard(opaque, built);
    return status;
}

void cuda_discard(void *opaque, program *built)
{
    (void)opaque;
    cuda_program *own = built->handle;
    if (own->module)
        cuda_driver.cuModuleUnload(own->module);
    free(own);
    built->handle = NULL;
}

stencl_status cuda_launch(void *opaque, const program *built, const launch *work)
{
    const cuda_session *session = opaque;
    const cuda_program *own = built->handle;
    CUdeviceptr addresses[MAX_KERNEL_BUFFERS];
    void *parameters[MAX_KERNEL_BUFFERS + 1];
    for (int index = 0; index < work->buffer_count; index++) {
        addresses[index] = work->buffers[index]->address;
        parameters[index] = &addresses[index];
    }
    parameters[work->buffer_count] = (void *)work->arguments;
    const size_t *grid = work->group_count;
    const size_t *block = work->group_shape;
    return CUDA_CALL(cuLaunchKernel, own->kernels[work->kernel], (unsigned)grid[0],
                     (unsigned)grid[1], (unsigned)grid[2], (unsigned)block[0], (unsigned)block[1],
                     (unsigned)block[2], 0, session->streams[LANE_COMPUTE], parameters, NULL);
}
