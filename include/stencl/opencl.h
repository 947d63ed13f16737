/* Sharing queues and memory with your own OpenCL code. The pointer types here are OpenCL's own
 * cl_context, cl_device_id, cl_command_queue and cl_mem, so no cast is needed. In a build without
 * OpenCL, each call gives STENCL_ERROR_UNSUPPORTED. */
#ifndef STENCL_OPENCL_H
#define STENCL_OPENCL_H

#include <stencl/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are OpenCL's. */
struct _cl_command_queue;
struct _cl_context;
struct _cl_device_id;
struct _cl_mem;
/* NOLINTEND(bugprone-reserved-identifier) */

/* A context whose work goes to your in-order queue, in order with your own. It retains the queue.
 */
STENCL_API stencl_status stencl_opencl_context_create(struct _cl_command_queue *queue,
                                                      stencl_context **context);

/* The objects behind any OpenCL context, not retained for you. Pass NULL for those not wanted. */
STENCL_API stencl_status stencl_opencl_context_handles(stencl_context *context,
                                                       struct _cl_context **opencl_context,
                                                       struct _cl_device_id **id,
                                                       struct _cl_command_queue **queue);

/* Your buffer or sub-buffer, from the same cl_context, as a stencl buffer that retains it. Neither
 * this nor the release copies or waits. */
STENCL_API stencl_status stencl_opencl_buffer_create(stencl_context *context,
                                                     struct _cl_mem *handle,
                                                     stencl_buffer **buffer);

/* The cl_mem behind any buffer of an OpenCL context, not retained for you. */
STENCL_API stencl_status stencl_opencl_buffer_handle(stencl_buffer *buffer,
                                                     struct _cl_mem **handle);

#ifdef __cplusplus
}
#endif

#endif
