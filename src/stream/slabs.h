/* Sending host arrays through a device in slabs. */
#ifndef STREAM_SLABS_H
#define STREAM_SLABS_H

#include "stencil/footprint.h"

/* The upper half of the fences is for slabs, and the last two of those for streams. */
enum { FIRST_SLAB_FENCE = FENCE_COUNT / 2, FIRST_STREAM_FENCE = FENCE_COUNT - 2 };

/* Runs a job that has a host array. A failure may leave work queued on the arrays. */
stencl_status slabs_run(stencl_context *context, stencil *st, const footprint *reads,
                        const job *work);

#endif
