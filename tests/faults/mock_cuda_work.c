/* The mock CUDA driver's streams, memory and modules. */
#include "mock_cuda.h"

#include "embedded_kernels.h"

#include <string.h>

typedef struct allocation {
    object base;
    struct allocation *next;
    mock_context *owner; /* NULL for pinned memory */
    size_t size;
    char *data;
} allocation;

typedef struct mock_event {
    object base;
    command *mark;
} mock_event;

typedef struct mock_module {
    object base;
    engine_program *built;
} mock_module;

static allocation *allocations;
static size_t argument_size;

static command_queue *queue_of(CUstream stream)
{
    command_queue *queue = stream ? (command_queue *)stream : &mock_cuda_context()->default_stream;
    RULE(queue->context == mock_cuda_context());
    return queue;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    MAY_FAIL();
    RULE(flags == CU_STREAM_NON_BLOCKING);
    command_queue *made = object_create(sizeof *made, NULL);
    made->context = mock_cuda_context();
    *stream = (CUstream)made;
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream)
{
    queue_finish((command_queue *)stream);
    object_release(stream);
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    MAY_FAIL();
    *context = stream ? ((command_queue *)stream)->context : mock_cuda_context();
    return CUDA_SUCCESS;
}

static CUresult end_wait(long failures_before)
{
    machine.waits++;
    return machine.failures > failures_before ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    if (fault_lost_device())
        queue_finish(queue_of(stream));
    MAY_FAIL();
    const long failures = machine.failures;
    queue_finish(queue_of(stream));
    return end_wait(failures);
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    MAY_FAIL();
    RULE(mock_cuda_context() && flags == CU_EVENT_DISABLE_TIMING);
    *event = object_create(sizeof(mock_event), NULL);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event)
{
    object_release(((mock_event *)event)->mark);
    object_release(event);
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    MAY_FAIL();
    mock_event *self = (mock_event *)event;
    object_release(self->mark);
    self->mark = object_retain(queue_add(queue_of(stream)));
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event)
{
    MAY_FAIL();
    const long failures = machine.failures;
    if (((mock_event *)event)->mark)
        command_finish(((mock_event *)event)->mark);
    return end_wait(failures);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    MAY_FAIL();
    RULE(flags == 0);
    queue_add(queue_of(stream))->after = object_retain(((mock_event *)event)->mark);
    return CUDA_SUCCESS;
}

static void *allocate(mock_context *owner, size_t size)
{
    RULE(size > 0);
    allocation *made = object_create(sizeof *made, NULL);
    made->next = allocations;
    made->owner = owner;
    made->size = size;
    made->data = memset(unwatched_allocate(size), FRESH_MEMORY, size);
    allocations = made;
    return made->data;
}

static allocation **find(CUdeviceptr address)
{
    allocation **link = &allocations;
    while (*link && address - (uintptr_t)(*link)->data >= (*link)->size)
        link = &(*link)->next;
    return link;
}

static CUresult give_back(const mock_context *owner, CUdeviceptr address)
{
    allocation **link = find(address);
    allocation *found = *link;
    RULE(found && (uintptr_t)found->data == address && found->owner == owner);
    RULE(found->base.references == 1); /* no queued work uses it */
    if (owner)
        found->owner->allocated -= found->size;
    *link = found->next;
    unwatched_free(found->data);
    object_release(found);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    MAY_FAIL();
    mock_context *owner = mock_cuda_context();
    if (owner->allocated + size > mock_cuda_device()->memory)
        return CUDA_ERROR_OUT_OF_MEMORY;
    owner->allocated += size;
    *address = (uintptr_t)allocate(owner, size);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address)
{
    return give_back(mock_cuda_context(), address);
}

CUresult cuMemHostAlloc(void **host, size_t size, unsigned flags)
{
    MAY_FAIL();
    RULE(mock_cuda_context() && flags == CU_MEMHOSTALLOC_PORTABLE);
    *host = allocate(NULL, size);
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *host)
{
    return give_back(NULL, (uintptr_t)host);
}

CUresult cuPointerGetAttribute(void *value, CUpointer_attribute name, CUdeviceptr address)
{
    MAY_FAIL();
    RULE(name == CU_POINTER_ATTRIBUTE_DEVICE_POINTER);
    const allocation *found = *find(address);
    if (!found || (found->owner && found->owner != mock_cuda_context()))
        return CUDA_ERROR_INVALID_VALUE;
    *(CUdeviceptr *)value = address;
    return CUDA_SUCCESS;
}

static char *reach(CUdeviceptr address, size_t size)
{
    const allocation *found = *find(address);
    RULE(found && address + size <= (uintptr_t)found->data + found->size);
    return found->data + (address - (uintptr_t)found->data);
}

static CUresult hold(command *added, CUdeviceptr address, const void *host)
{
    added->holds[0] = object_retain(*find(address));
    added->holds[1] = object_retain(*find((uintptr_t)host));
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    MAY_FAIL();
    return hold(queue_copy(queue_of(stream), reach(to, size), from, size), to, from);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    MAY_FAIL();
    return hold(queue_copy(queue_of(stream), to, reach(from, size), size), from, to);
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    MAY_FAIL();
    const size_t skipped = strlen(prelude_cuda_cl);
    RULE(mock_cuda_context() && strncmp(image, prelude_cuda_cl, skipped) == 0);
    engine_program *built = engine_build(prelude_opencl_cl, (const char *)image + skipped);
    if (!built)
        return CUDA_ERROR_INVALID_IMAGE;
    mock_module *made = object_create(sizeof *made, NULL);
    made->built = built;
    *module = (CUmodule)made;
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module)
{
    RULE(mock_cuda_context());
    object_release(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    MAY_FAIL();
    *function = (CUfunction)engine_find(((mock_module *)module)->built, name);
    return *function ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute name, CUfunction function)
{
    MAY_FAIL();
    RULE(function && name == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    *value = (int)mock_cuda_device()->kernel_group_limit;
    return CUDA_SUCCESS;
}

/* A real driver reads the size of a kernel's struct from the cubin. */
stencl_status real_launch(void *session, const program *built, const launch *work)
    REAL(cuda_launch);
stencl_status sized_launch(void *session, const program *built, const launch *work)
    WRAPPER(cuda_launch);

stencl_status sized_launch(void *session, const program *built, const launch *work)
{
    argument_size = work->argument_size;
    return real_launch(session, built, work);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **parameters, void **extra)
{
    MAY_FAIL();
    RULE(grid_y <= UINT16_MAX && grid_z <= UINT16_MAX && !shared && !extra);
    engine_launch work = {
        .kernel = (engine_kernel *)function,
        .buffer_count = engine_buffer_count((engine_kernel *)function),
        .argument_size = argument_size,
        .group_shape = {block_x, block_y, block_z},
        .items = {(size_t)grid_x * block_x, (size_t)grid_y * block_y, (size_t)grid_z * block_z},
    };
    memcpy(work.arguments, parameters[work.buffer_count], argument_size);
    command *added = queue_launch(queue_of(stream), &work, mock_cuda_device());
    for (int index = 0; index < work.buffer_count; index++) {
        const CUdeviceptr address = *(CUdeviceptr *)parameters[index];
        if (!address)
            continue;
        char *start = reach(address, 0);
        allocation *found = object_retain(*find(address));
        added->holds[index] = found;
        added->launch->buffers[index].data = start;
        added->launch->buffers[index].size = (size_t)(found->data + found->size - start);
    }
    return CUDA_SUCCESS;
}
