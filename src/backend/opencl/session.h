/* What the files of the OpenCL back end share. The functions are those of the back-end table. */
#ifndef BACKEND_OPENCL_SESSION_H
#define BACKEND_OPENCL_SESSION_H

#include "backend/backend.h"
#include "backend/opencl/driver.h"

typedef struct opencl_session {
    cl_device_id device;
    cl_context context;
    cl_command_queue queues[LANE_HOST];
    bool busy[LANE_HOST]; /* has had work since the last wait */
    cl_event fences[FENCE_COUNT];
    uint64_t largest_buffer;
    bool on_host;
    bool prefers_null; /* to a buffer that is not used, since each slows a launch */
    bool borrows_pages;
    const char *options; /* for the compiler */
    uint64_t releases;   /* of buffers, after each of which a new one may have an old handle */

    /* The events of commands not yet known to have succeeded. */
    bool needs_events;
    cl_event *pending;
    size_t pending_count;
    size_t pending_capacity;
    cl_int failure; /* the first that is still to be reported */
} opencl_session;

/* devices.c */
stencl_status opencl_list(device **devices, int *count);
stencl_status opencl_describe(cl_device_id id, device *found);

/* memory.c */
stencl_status opencl_allocate(void *opaque, memory *block);
void opencl_release(void *opaque, memory *block);
stencl_status opencl_copy(void *opaque, lane in, copy_direction direction, const memory *block,
                          size_t offset, void *host, size_t size);

/* programs.c */
const char *opencl_build_options(const device *target);
stencl_status opencl_build(void *opaque, const program_source *source, const void *binary,
                           size_t binary_size, program *built);
stencl_status opencl_save(void *opaque, const program *built, void **binary, size_t *size);
void opencl_discard(void *opaque, program *built);
stencl_status opencl_launch(void *opaque, const program *built, const launch *work);

/* queues.c */
stencl_status opencl_signal(void *opaque, lane in, int fence);
stencl_status opencl_await(void *opaque, lane in, int fence);
stencl_status opencl_wait(void *opaque);

/* Where a command goes, and where its event goes (which may be NULL). */
typedef struct opencl_command {
    cl_command_queue queue;
    cl_event *event;
} opencl_command;

/* Enqueue a command between these two, and give the second its result. */
stencl_status opencl_begin(opencl_session *session, lane in, opencl_command *command);
stencl_status opencl_end(opencl_session *session, stencl_status enqueued);

/* Waits for every lane, and leaves any failure for the next wait to report. */
void opencl_drain(opencl_session *session);

#endif
