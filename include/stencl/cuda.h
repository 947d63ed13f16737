/* Sharing streams and memory with your own CUDA code. The pointer types here are CUDA's own
 * CUcontext and CUstream (which is also cudaStream_t), so no cast is needed. Every call into stencl
 * leaves the thread's current CUDA context as it was. In a build without CUDA, each call here gives
 * STENCL_ERROR_UNSUPPORTED. */
#ifndef STENCL_CUDA_H
#define STENCL_CUDA_H

#include <stencl/context.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUctx_st;
struct CUstream_st;

/* A context whose work goes to your stream, in order with your own. A NULL `cuda_context` means the
 * primary context of device number `ordinal`, which is the one that the CUDA runtime uses;
 * otherwise `ordinal` is ignored. A NULL `stream` is the legacy default stream. Keep the CUDA
 * context and the stream alive for as long as this context uses them. */
STENCL_API stencl_status stencl_cuda_context_create(struct CUctx_st *cuda_context, int ordinal,
                                                    struct CUstream_st *stream,
                                                    stencl_context **context);

/* Sends the later work of any CUDA context to another stream. That stream waits for the work now in
 * the old one, which you may then destroy; the host does not wait. */
STENCL_API stencl_status stencl_cuda_context_set_stream(stencl_context *context,
                                                        struct CUstream_st *stream);

/* The objects behind any CUDA context. Pass NULL for those not wanted. */
STENCL_API stencl_status stencl_cuda_context_handles(stencl_context *context,
                                                     struct CUctx_st **cuda_context, int *ordinal,
                                                     struct CUstream_st **stream);

/* `size` bytes of your device memory as a stencl buffer. Neither this nor the release copies or
 * waits. The memory stays yours: keep it until the queued work that uses it is done. */
STENCL_API stencl_status stencl_cuda_buffer_create(stencl_context *context, void *pointer,
                                                   size_t size, stencl_buffer **buffer);

/* The device pointer behind any buffer of a CUDA context. */
STENCL_API stencl_status stencl_cuda_buffer_handle(stencl_buffer *buffer, void **pointer);

#ifdef __cplusplus
}
#endif

#endif
