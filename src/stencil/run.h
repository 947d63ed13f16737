/* Running a stencil on device memory. */
#ifndef STENCIL_RUN_H
#define STENCIL_RUN_H

#include "stencil/job.h"
#include "stencil/stencil.h"

/* Queues the job, whose grid is not empty and whose arrays are aligned views of device memory.
 * Needs the context entered. */
stencl_status stencil_run(stencl_context *context, stencil *st, const job *work);

/* The device memory that lies between a job's launches: this much for each point and its halo, up
 * to a limit. Where even the thinnest box needs more, it takes more. */
typedef struct temporary_needs {
    int64_t point_bytes;
    int64_t limit; /* INT64_MAX if some axis cannot be cut */
} temporary_needs;

stencl_status stencil_temporaries(const stencl_context *context, stencil *st, const job *work,
                                  temporary_needs *needs);
int64_t stencil_temporary_limit(const stencl_context *context, const stencil *st);

#endif
