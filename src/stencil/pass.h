/* Queues one pass of a stencil: finds its program, and launches it over the job. */
#ifndef STENCIL_PASS_H
#define STENCIL_PASS_H

#include "stencil/stencil.h"

/* The job's arrays are those of this pass. */
stencl_status pass_run(stencl_context *context, stencil *st, int pass_index, const job *work);

#endif
