/* Opening and closing an OpenCL device, and the back end's table. */
#include "backend/opencl/session.h"

#include "embedded_kernels.h"

#include <stdlib.h>
#include <string.h>

static stencl_status new_session(const device *chosen, opencl_session **session)
{
    *session = calloc(1, sizeof **session);
    if (!*session)
        return FAIL_MEMORY("a context");
    (*session)->device = chosen->handle;
    (*session)->largest_buffer = chosen->info.largest_buffer;
    (*session)->on_host = chosen->info.type == STENCL_DEVICE_CPU;
    (*session)->borrows_pages = chosen->borrows_pages;
    (*session)->options = opencl_build_options(chosen);
    /* NVIDIA's driver reports failed work from every later wait, and charges for each event. */
    const bool is_nvidia = strstr(chosen->info.platform, "NVIDIA") != NULL;
    (*session)->needs_events = !is_nvidia;
    (*session)->prefers_null = is_nvidia;
    return STENCL_OK;
}

static void close_session(void *opaque)
{
    opencl_session *session = opaque;
    opencl_drain(session);
    for (size_t index = 0; index < session->pending_count; index++)
        opencl_driver.clReleaseEvent(session->pending[index]);
    for (int fence = 0; fence < FENCE_COUNT; fence++)
        if (session->fences[fence])
            opencl_driver.clReleaseEvent(session->fences[fence]);
    for (int in = 0; in < LANE_HOST; in++)
        if (session->queues[in])
            opencl_driver.clReleaseCommandQueue(session->queues[in]);
    if (session->context)
        opencl_driver.clReleaseContext(session->context);
    free(session->pending);
    free(session);
}

static stencl_status hand_over(opencl_session *session, stencl_status status, void **opaque)
{
    if (status == STENCL_OK)
        *opaque = session;
    else
        close_session(session);
    return status;
}

static stencl_status create_objects(opencl_session *session)
{
    cl_platform_id platform = NULL;
    TRY(OPENCL_CALL(clGetDeviceInfo, session->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                    &platform, NULL));
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int code;
    session->context =
        opencl_driver.clCreateContext(properties, 1, &session->device, NULL, NULL, &code);
    TRY(opencl_check(code, "clCreateContext"));
    opencl_command first;
    return opencl_begin(session, LANE_COMPUTE, &first);
}

static stencl_status open_session(const device *chosen, void **opaque)
{
    opencl_session *session;
    TRY(new_session(chosen, &session));
    return hand_over(session, create_objects(session), opaque);
}

static stencl_status retain_objects(opencl_session *session, cl_context context,
                                    cl_command_queue queue)
{
    TRY(OPENCL_CALL(clRetainContext, context));
    session->context = context;
    TRY(OPENCL_CALL(clRetainCommandQueue, queue));
    session->queues[LANE_COMPUTE] = queue;
    return STENCL_OK;
}

static stencl_status ask_queue(cl_command_queue queue, cl_command_queue_info name, void *answer,
                               size_t size)
{
    const cl_int code = opencl_driver.clGetCommandQueueInfo(queue, name, size, answer, NULL);
    if (code == CL_INVALID_COMMAND_QUEUE)
        return FAIL_ARGUMENT("queue is not a valid OpenCL command queue");
    return opencl_check(code, "clGetCommandQueueInfo");
}

static stencl_status adopt_queue(const native_handles *theirs, device *found, void **opaque)
{
    cl_command_queue queue = theirs->queue;
    REQUIRE(queue);
    TRY(opencl_start());
    cl_command_queue_properties properties = 0;
    cl_context context = NULL;
    cl_device_id id = NULL;
    TRY(ask_queue(queue, CL_QUEUE_PROPERTIES, &properties, sizeof properties));
    TRY(ask_queue(queue, CL_QUEUE_CONTEXT, &context, sizeof(cl_context)));
    TRY(ask_queue(queue, CL_QUEUE_DEVICE, &id, sizeof(cl_device_id)));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return FAIL_ARGUMENT("queue runs commands out of order, and stencl needs them in order");
    TRY(opencl_describe(id, found));
    if (*found->info.unusable)
        return FAIL(STENCL_ERROR_UNSUPPORTED, "%s is unusable: %s", found->info.name,
                    found->info.unusable);
    opencl_session *session;
    TRY(new_session(found, &session));
    return hand_over(session, retain_objects(session, context, queue), opaque);
}

static native_handles handles(void *opaque)
{
    const opencl_session *session = opaque;
    return (native_handles){.context = session->context,
                            .device = session->device,
                            .queue = session->queues[LANE_COMPUTE]};
}

const backend opencl_backend = {
    .name = "opencl",
    .prelude = prelude_opencl_cl,
    .has_driver = true,
    .list = opencl_list,
    .open = open_session,
    .close = close_session,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .copy = opencl_copy,
    .build = opencl_build,
    .save = opencl_save,
    .discard = opencl_discard,
    .launch = opencl_launch,
    .signal = opencl_signal,
    .await = opencl_await,
    .wait = opencl_wait,
    .adopt = adopt_queue,
    .handles = handles,
};
