/* CUDA's streams as lanes, and its events as fences. */
#include "backend/cuda/session.h"

stencl_status cuda_create_stream(cuda_session *session, lane in)
{
    CUstream stream = NULL;
    TRY(CUDA_CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    session->streams[in] = session->created[in] = stream;
    return STENCL_OK;
}

stencl_status cuda_check_stream(const cuda_session *session, CUstream stream)
{
    CUcontext owner = NULL;
    TRY(CUDA_CALL(cuStreamGetCtx, stream, &owner));
    if (owner != session->context)
        return FAIL_ARGUMENT("stream belongs to another CUDA context or device");
    return STENCL_OK;
}

stencl_status cuda_use_lane(cuda_session *session, lane in, CUstream *stream)
{
    if (in != LANE_COMPUTE && !session->streams[in])
        TRY(cuda_create_stream(session, in));
    session->busy[in] = true;
    *stream = session->streams[in];
    return STENCL_OK;
}

stencl_status cuda_signal(void *opaque, lane in, int fence)
{
    cuda_session *session = opaque;
    CUstream stream;
    TRY(cuda_use_lane(session, in, &stream));
    if (!session->fences[fence]) {
        CUevent event = NULL;
        TRY(CUDA_CALL(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING));
        session->fences[fence] = event;
    }
    return CUDA_CALL(cuEventRecord, session->fences[fence], stream);
}

static stencl_status report_failure(cuda_session *session, CUresult latest)
{
    const CUresult code = session->failure != CUDA_SUCCESS ? session->failure : latest;
    session->failure = CUDA_SUCCESS;
    return cuda_check(code, "queued work");
}

stencl_status cuda_await(void *opaque, lane in, int fence)
{
    cuda_session *session = opaque;
    CUevent mark = session->fences[fence];
    if (!mark)
        return STENCL_OK;
    if (in == LANE_HOST)
        return report_failure(session, cuda_driver.cuEventSynchronize(mark));
    CUstream stream;
    TRY(cuda_use_lane(session, in, &stream));
    return CUDA_CALL(cuStreamWaitEvent, stream, mark, 0);
}

void cuda_drain(cuda_session *session)
{
    for (int in = 0; in < LANE_HOST; in++) {
        /* The caller may have queued work of its own in the compute lane. */
        if (!session->busy[in] && in != LANE_COMPUTE)
            continue;
        const CUresult code = cuda_driver.cuStreamSynchronize(session->streams[in]);
        /* The wait itself may have failed, with work still using memory about to be freed. */
        if (code != CUDA_SUCCESS)
            cuda_driver.cuStreamSynchronize(session->streams[in]);
        if (session->failure == CUDA_SUCCESS)
            session->failure = code;
        session->busy[in] = false;
    }
}

stencl_status cuda_wait(void *opaque)
{
    cuda_drain(opaque);
    return report_failure(opaque, CUDA_SUCCESS);
}

stencl_status cuda_move(void *opaque, void *queue)
{
    cuda_session *session = opaque;
    CUstream stream = queue;
    if (stream == session->streams[LANE_COMPUTE])
        return STENCL_OK;
    TRY(cuda_check_stream(session, stream));
    TRY(cuda_signal(session, LANE_COMPUTE, HANDOVER_FENCE));
    TRY(CUDA_CALL(cuStreamWaitEvent, stream, session->fences[HANDOVER_FENCE], 0));
    session->streams[LANE_COMPUTE] = stream;
    return STENCL_OK;
}
