/* Opening and closing a CUDA device, and the back end's table. */
#include "backend/cuda/session.h"

#include "base/integers.h"
#include "embedded_kernels.h"

#include <stdlib.h>

static stencl_status enter(void *opaque)
{
    cuda_session *session = opaque;
    CUcontext current = NULL;
    TRY(CUDA_CALL(cuCtxGetCurrent, &current));
    if (current != session->context) {
        TRY(CUDA_CALL(cuCtxPushCurrent, session->context));
        session->pushed = true;
    }
    return STENCL_OK;
}

static void leave(void *opaque)
{
    cuda_session *session = opaque;
    CUcontext popped;
    if (session->pushed)
        cuda_driver.cuCtxPopCurrent(&popped);
    session->pushed = false;
}

static void close_session(void *opaque)
{
    cuda_session *session = opaque;
    error_mute();
    if (session->context)
        enter(session);
    error_unmute();
    for (int fence = 0; fence < COUNT_OF(session->fences); fence++)
        if (session->fences[fence])
            cuda_driver.cuEventDestroy(session->fences[fence]);
    for (int in = 0; in < LANE_HOST; in++)
        if (session->created[in])
            cuda_driver.cuStreamDestroy(session->created[in]);
    leave(session);
    if (session->holds_primary)
        cuda_driver.cuDevicePrimaryCtxRelease(session->device);
    free(session);
}

/* Takes the caller's stream if there are `theirs`, and else makes one. */
static stencl_status set_up_entered(cuda_session *session, const native_handles *theirs)
{
    TRY(CUDA_CALL(cuCtxGetDevice, &session->device));
    TRY(cuda_find_compiler(session->device, &session->compiler));
    if (!theirs)
        return cuda_create_stream(session, LANE_COMPUTE);
    session->streams[LANE_COMPUTE] = theirs->queue;
    return cuda_check_stream(session, theirs->queue);
}

static stencl_status set_up(cuda_session *session, const native_handles *theirs)
{
    session->context = theirs ? theirs->context : NULL;
    if (!session->context) {
        TRY(CUDA_CALL(cuDevicePrimaryCtxRetain, &session->context, session->device));
        session->holds_primary = true;
    }
    TRY(enter(session));
    const stencl_status status = set_up_entered(session, theirs);
    leave(session);
    return status;
}

static stencl_status new_session(CUdevice id, const native_handles *theirs, void **opaque)
{
    cuda_session *session = calloc(1, sizeof *session);
    if (!session)
        return FAIL_MEMORY("a context");
    session->device = id;
    const stencl_status status = set_up(session, theirs);
    if (status == STENCL_OK)
        *opaque = session;
    else
        close_session(session);
    return status;
}

static stencl_status open_session(const device *chosen, void **opaque)
{
    return new_session((CUdevice)(uintptr_t)chosen->handle, NULL, opaque);
}

static stencl_status adopt(const native_handles *theirs, device *found, void **opaque)
{
    int version = 0;
    CUdevice id = 0;
    TRY(cuda_start(&version));
    if (!theirs->context) {
        const CUresult code = cuda_driver.cuDeviceGet(&id, theirs->ordinal);
        if (code == CUDA_ERROR_INVALID_DEVICE)
            return FAIL(STENCL_ERROR_NO_DEVICE, "there is no CUDA device %d", theirs->ordinal);
        TRY(cuda_check(code, "cuDeviceGet"));
        TRY(cuda_describe(id, version, found));
        if (*found->info.unusable)
            return FAIL(STENCL_ERROR_UNSUPPORTED, "%s is unusable: %s", found->info.name,
                        found->info.unusable);
        return new_session(id, theirs, opaque);
    }
    /* Only once the caller's context is entered is its device known. */
    TRY(new_session(id, theirs, opaque));
    const cuda_session *session = *opaque;
    const stencl_status status = cuda_describe(session->device, version, found);
    if (status != STENCL_OK)
        close_session(*opaque);
    return status;
}

static native_handles handles(void *opaque)
{
    const cuda_session *session = opaque;
    return (native_handles){.context = session->context,
                            .ordinal = session->device,
                            .queue = session->streams[LANE_COMPUTE]};
}

const backend cuda_backend = {
    .name = "cuda",
    .prelude = prelude_cuda_cl,
    .has_driver = true,
    .list = cuda_list,
    .open = open_session,
    .close = close_session,
    .enter = enter,
    .leave = leave,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .copy = cuda_copy,
    .build = cuda_build,
    .compile = cuda_compile_for,
    .discard = cuda_discard,
    .launch = cuda_launch,
    .signal = cuda_signal,
    .await = cuda_await,
    .wait = cuda_wait,
    .adopt = adopt,
    .handles = handles,
    .move = cuda_move,
};
