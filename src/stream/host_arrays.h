/* Running a job that has arrays in host memory. */
#ifndef STREAM_HOST_ARRAYS_H
#define STREAM_HOST_ARRAYS_H

#include "stencil/job.h"
#include "stencil/stencil.h"

/* Runs a job whose grid is not empty, and returns when its host arrays are done with. Needs the
 * context entered. */
stencl_status run_with_host_arrays(stencl_context *context, stencil *st, const job *work);

#endif
