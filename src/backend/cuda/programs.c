/* Building and launching CUDA programs. A binary has where each part starts, and then their images.
 */
#include "backend/cuda/session.h"
#include "base/integers.h"
#include "base/workers.h"

#include <stdlib.h>
#include <string.h>

enum { IMAGE_ALIGNMENT = 16 };

typedef struct cuda_program {
    CUmodule modules[MAX_PROGRAM_KERNELS];
    CUfunction kernels[MAX_PROGRAM_KERNELS];
} cuda_program;

typedef struct parts {
    const cuda_compiler *compiler;
    const program_source *source;
    void *images[MAX_PROGRAM_KERNELS];
    size_t sizes[MAX_PROGRAM_KERNELS];
} parts;

static int count_parts(const program_source *source)
{
    return source->is_separable ? source->kernel_count : 1;
}

static stencl_status compile_part(parts *all, int index)
{
    return cuda_compile(all->compiler, all->source->text,
                        all->source->is_separable ? index : ALL_KERNELS, &all->images[index],
                        &all->sizes[index]);
}

static void try_part(void *all, size_t index)
{
    (void)compile_part(all, (int)index);
}

/* A part that fails beside the others is tried again here, where its message is the caller's. */
static stencl_status compile_parts(parts *all)
{
    const int count = count_parts(all->source);
    int limit;
    workers *pool;
    error_mute();
    if (count > 1 && workers_limit(&limit) == STENCL_OK &&
        workers_create((int)min64(limit, count), &pool) == STENCL_OK) {
        workers_run(pool, (size_t)count, try_part, all);
        workers_destroy(pool);
    }
    error_unmute();
    for (int index = 0; index < count; index++)
        TRY(all->images[index] ? STENCL_OK : compile_part(all, index));
    return STENCL_OK;
}

static stencl_status join_parts(const parts *all, void **binary, size_t *size)
{
    uint64_t starts[MAX_PROGRAM_KERNELS + 1] = {(uint64_t)round_up(sizeof starts, IMAGE_ALIGNMENT)};
    const int count = count_parts(all->source);
    for (int index = 0; index < count; index++)
        starts[index + 1] =
            starts[index] + (uint64_t)round_up((int64_t)all->sizes[index], IMAGE_ALIGNMENT);
    *size = (size_t)starts[count];
    char *bytes = *binary = calloc(*size, 1);
    if (!bytes)
        return FAIL_MEMORY("a program's binary");
    memcpy(bytes, starts, sizeof starts);
    for (int index = 0; index < count; index++)
        memcpy(bytes + starts[index], all->images[index], all->sizes[index]);
    return STENCL_OK;
}

stencl_status cuda_compile_for(const void *opaque, const program_source *source, void **binary,
                               size_t *size)
{
    const cuda_session *session = opaque;
    parts all = {.compiler = &session->compiler, .source = source};
    stencl_status status = compile_parts(&all);
    if (status == STENCL_OK)
        status = join_parts(&all, binary, size);
    for (int index = 0; index < count_parts(source); index++)
        free(all.images[index]);
    return status;
}

static stencl_status load(const program_source *source, const char *binary, program *built)
{
    cuda_program *own = built->handle;
    CUmodule module = NULL;
    for (int index = 0; index < source->kernel_count; index++) {
        if (index < count_parts(source)) {
            uint64_t start;
            memcpy(&start, binary + (size_t)index * sizeof start, sizeof start);
            TRY(CUDA_CALL(cuModuleLoadData, &module, binary + start));
            own->modules[index] = module;
        }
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
    for (int index = 0; index < MAX_PROGRAM_KERNELS && own->modules[index]; index++)
        cuda_driver.cuModuleUnload(own->modules[index]);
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
