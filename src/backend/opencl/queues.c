/* OpenCL's queues as lanes, and the events that alone show some failures. */
#include "backend/opencl/session.h"

#include <stdlib.h>

enum { FIRST_PENDING_CAPACITY = 64 };

static void note_failure(opencl_session *session, cl_int code)
{
    if (session->failure == CL_SUCCESS)
        session->failure = code;
}

static stencl_status report_failure(opencl_session *session)
{
    const cl_int code = session->failure;
    session->failure = CL_SUCCESS;
    return opencl_check(code, "queued work");
}

/* Lets go of the events of commands that have ended. */
static void reap(opencl_session *session)
{
    size_t kept = 0;
    for (size_t index = 0; index < session->pending_count; index++) {
        cl_event event = session->pending[index];
        cl_int state = CL_COMPLETE;
        const cl_int code = opencl_driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                                         sizeof state, &state, NULL);
        if (code == CL_SUCCESS && state > CL_COMPLETE) {
            session->pending[kept++] = event;
        } else {
            note_failure(session, code == CL_SUCCESS ? state : code);
            opencl_driver.clReleaseEvent(event);
        }
    }
    session->pending_count = kept;
}

static stencl_status make_room(opencl_session *session)
{
    reap(session);
    if (2 * session->pending_count < session->pending_capacity)
        return STENCL_OK;
    const size_t capacity =
        session->pending_capacity ? 2 * session->pending_capacity : FIRST_PENDING_CAPACITY;
    cl_event *grown = realloc(session->pending, capacity * sizeof(cl_event));
    if (!grown)
        return FAIL_MEMORY("the list of queued work");
    session->pending = grown;
    session->pending_capacity = capacity;
    return STENCL_OK;
}

static stencl_status use_lane(opencl_session *session, lane in)
{
    if (!session->queues[in]) {
        cl_int code;
        session->queues[in] =
            opencl_driver.clCreateCommandQueue(session->context, session->device, 0, &code);
        TRY(opencl_check(code, "clCreateCommandQueue"));
    }
    session->busy[in] = true;
    return STENCL_OK;
}

stencl_status opencl_begin(opencl_session *session, lane in, opencl_command *command)
{
    TRY(use_lane(session, in));
    *command = (opencl_command){.queue = session->queues[in]};
    if (session->needs_events) {
        if (session->pending_count == session->pending_capacity)
            TRY(make_room(session));
        command->event = &session->pending[session->pending_count];
    }
    return STENCL_OK;
}

stencl_status opencl_end(opencl_session *session, stencl_status enqueued)
{
    session->pending_count += session->needs_events && enqueued == STENCL_OK;
    return enqueued;
}

stencl_status opencl_signal(void *opaque, lane in, int fence)
{
    opencl_session *session = opaque;
    TRY(use_lane(session, in));
    cl_event mark = NULL;
    TRY(OPENCL_CALL(clEnqueueMarkerWithWaitList, session->queues[in], 0, NULL, &mark));
    if (session->fences[fence])
        opencl_driver.clReleaseEvent(session->fences[fence]);
    session->fences[fence] = mark;
    /* Another queue may wait only for work that has been sent to the device. */
    return OPENCL_CALL(clFlush, session->queues[in]);
}

stencl_status opencl_await(void *opaque, lane in, int fence)
{
    opencl_session *session = opaque;
    const cl_event *mark = &session->fences[fence];
    if (!*mark)
        return STENCL_OK;
    if (in != LANE_HOST) {
        TRY(use_lane(session, in));
        return OPENCL_CALL(clEnqueueBarrierWithWaitList, session->queues[in], 1, mark, NULL);
    }
    const cl_int code = opencl_driver.clWaitForEvents(1, mark);
    reap(session);
    note_failure(session, code);
    return report_failure(session);
}

void opencl_drain(opencl_session *session)
{
    for (int in = 0; in < LANE_HOST; in++) {
        if (!session->busy[in])
            continue;
        const cl_int code = opencl_driver.clFinish(session->queues[in]);
        /* The wait itself may have failed, with work still using memory about to be freed. */
        if (code != CL_SUCCESS)
            opencl_driver.clFinish(session->queues[in]);
        note_failure(session, code);
        session->busy[in] = false;
    }
    reap(session);
}

stencl_status opencl_wait(void *opaque)
{
    opencl_session *session = opaque;
    session->busy[LANE_COMPUTE] = true; /* the caller may have queued work of its own */
    opencl_drain(session);
    /* A mark after failed work would fail whatever waited for it next. */
    for (int fence = 0; fence < FENCE_COUNT; fence++) {
        if (session->fences[fence])
            opencl_driver.clReleaseEvent(session->fences[fence]);
        session->fences[fence] = NULL;
    }
    return report_failure(session);
}
