/* Contexts and buffers on the caller's own OpenCL and CUDA objects. */
#include <stencl/cuda.h>
#include <stencl/opencl.h>

#include "base/error.h"
#include "runtime/context.h"
#include "runtime/devices.h"

static stencl_status check_built(const backend *wanted)
{
    if (!wanted->adopt)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "this build of stencl has no %s back end",
                    wanted->name);
    return STENCL_OK;
}

static stencl_status check_context(const stencl_context *context, const backend *wanted)
{
    TRY(check_built(wanted));
    REQUIRE(context);
    if (context->device.backend != wanted)
        return FAIL_ARGUMENT("the context is on %s, not on a device of the %s back end",
                             context->device.info.selector, wanted->name);
    return STENCL_OK;
}

static stencl_status check_buffer(const stencl_buffer *buffer, const backend *wanted)
{
    TRY(check_built(wanted));
    REQUIRE(buffer);
    return check_context(buffer->context, wanted);
}

static stencl_status adopt(const backend *wanted, native_handles theirs, stencl_context **context)
{
    CLEAR_RESULT(context);
    TRY(check_built(wanted));
    device found;
    void *session;
    TRY(devices_adopt(wanted, &theirs, &found, &session));
    return context_wrap(&found, session, context);
}

static stencl_status read_handles(stencl_context *context, const backend *wanted,
                                  native_handles *handles)
{
    TRY(check_context(context, wanted));
    TRY(context_lock(context));
    *handles = wanted->handles(context->session);
    context_unlock(context);
    return STENCL_OK;
}

static stencl_status wrap_memory(stencl_context *context, const backend *wanted, void *handle,
                                 size_t size, stencl_buffer **buffer)
{
    CLEAR_RESULT(buffer);
    TRY(check_context(context, wanted));
    return context_buffer(context, (memory){.kind = MEMORY_FOREIGN, .handle = handle, .size = size},
                          buffer);
}

stencl_status stencl_opencl_context_create(struct _cl_command_queue *queue,
                                           stencl_context **context)
{
    return adopt(&opencl_backend, (native_handles){.queue = queue}, context);
}

stencl_status stencl_opencl_context_handles(stencl_context *context,
                                            struct _cl_context **opencl_context,
                                            struct _cl_device_id **id,
                                            struct _cl_command_queue **queue)
{
    native_handles handles;
    TRY(read_handles(context, &opencl_backend, &handles));
    if (opencl_context)
        *opencl_context = handles.context;
    if (id)
        *id = handles.device;
    if (queue)
        *queue = handles.queue;
    return STENCL_OK;
}

stencl_status stencl_opencl_buffer_create(stencl_context *context, struct _cl_mem *handle,
                                          stencl_buffer **buffer)
{
    return wrap_memory(context, &opencl_backend, handle, 0, buffer);
}

stencl_status stencl_opencl_buffer_handle(stencl_buffer *buffer, struct _cl_mem **handle)
{
    TRY(check_buffer(buffer, &opencl_backend));
    REQUIRE(handle);
    *handle = buffer->block.handle;
    return STENCL_OK;
}

stencl_status stencl_cuda_context_create(struct CUctx_st *cuda_context, int ordinal,
                                         struct CUstream_st *stream, stencl_context **context)
{
    const native_handles theirs = {.context = cuda_context, .ordinal = ordinal, .queue = stream};
    return adopt(&cuda_backend, theirs, context);
}

stencl_status stencl_cuda_context_set_stream(stencl_context *context, struct CUstream_st *stream)
{
    TRY(check_context(context, &cuda_backend));
    TRY(context_enter(context));
    const stencl_status status = cuda_backend.move(context->session, stream);
    context_leave(context);
    return status;
}

stencl_status stencl_cuda_context_handles(stencl_context *context, struct CUctx_st **cuda_context,
                                          int *ordinal, struct CUstream_st **stream)
{
    native_handles handles;
    TRY(read_handles(context, &cuda_backend, &handles));
    if (cuda_context)
        *cuda_context = handles.context;
    if (ordinal)
        *ordinal = handles.ordinal;
    if (stream)
        *stream = handles.queue;
    return STENCL_OK;
}

stencl_status stencl_cuda_buffer_create(stencl_context *context, void *pointer, size_t size,
                                        stencl_buffer **buffer)
{
    return wrap_memory(context, &cuda_backend, pointer, size, buffer);
}

stencl_status stencl_cuda_buffer_handle(stencl_buffer *buffer, void **pointer)
{
    TRY(check_buffer(buffer, &cuda_backend));
    REQUIRE(pointer);
    *pointer = buffer->block.handle;
    return STENCL_OK;
}
