/* What the files of the CUDA back end share. The functions are those of the back-end table. */
#ifndef BACKEND_CUDA_SESSION_H
#define BACKEND_CUDA_SESSION_H

#include "backend/backend.h"
#include "backend/cuda/compiler.h"
#include "backend/cuda/driver.h"

#include <string.h>

enum { HANDOVER_FENCE = FENCE_COUNT }; /* one more, to order a new stream after the old */

typedef struct cuda_session {
    CUdevice device;
    cuda_compiler compiler;
    CUcontext context;
    bool holds_primary;
    bool pushed;

    CUstream streams[LANE_HOST]; /* in the compute lane, NULL is the default stream */
    CUstream created[LANE_HOST]; /* those that are ours to destroy */
    bool busy[LANE_HOST];        /* has had work since the last wait */
    CUevent fences[FENCE_COUNT + 1];
    CUresult failure; /* the first that is still to be reported */
} cuda_session;

/* A device's `handle` holds its CUdevice, and a block's its CUdeviceptr. */
static inline void *cuda_handle(uintptr_t value)
{
    void *handle;
    memcpy(&handle, &value, sizeof handle);
    return handle;
}

/* devices.c */
stencl_status cuda_list(device **devices, int *count);
stencl_status cuda_describe(CUdevice id, int driver_version, device *found);
stencl_status cuda_find_compiler(CUdevice id, cuda_compiler *found);

/* memory.c */
stencl_status cuda_allocate(void *opaque, memory *block);
void cuda_release(void *opaque, memory *block);
stencl_status cuda_copy(void *opaque, lane in, copy_direction direction, const memory *block,
                        size_t offset, void *host, size_t size);

/* programs.c */
stencl_status cuda_build(void *opaque, const program_source *source, const void *binary,
                         size_t binary_size, program *built);
stencl_status cuda_compile_for(const void *opaque, const program_source *source, void **binary,
                               size_t *size);
void cuda_discard(void *opaque, program *built);
stencl_status cuda_launch(void *opaque, const program *built, const launch *work);

/* streams.c */
stencl_status cuda_signal(void *opaque, lane in, int fence);
stencl_status cuda_await(void *opaque, lane in, int fence);
stencl_status cuda_wait(void *opaque);
stencl_status cuda_move(void *opaque, void *queue);
stencl_status cuda_create_stream(cuda_session *session, lane in);
stencl_status cuda_check_stream(const cuda_session *session, CUstream stream);

/* Gives the lane's stream, which is about to get work. */
stencl_status cuda_use_lane(cuda_session *session, lane in, CUstream *stream);

/* Waits for every lane, and leaves any failure for the next wait to report. */
void cuda_drain(cuda_session *session);

#endif
