/* A stencil: one spec, or one for each axis in turn, with the axes and borders that they act on. */
#ifndef STENCIL_STENCIL_H
#define STENCIL_STENCIL_H

#include "stencil/job.h"
#include "stencil/spec.h"

/* Starts zeroed. Fill the first group of fields, then call stencil_finish(). */
typedef struct stencil {
    int axis_count;         /* may be 0, where every input is read at the centre */
    int axes[STENCIL_AXES]; /* the array axis that each operator axis is, ascending */
    stencl_border borders[STENCIL_AXES];
    int run_scalar_count; /* this many of the first pass's scalars come from each job */
    int pass_count;
    spec passes[STENCIL_AXES]; /* each reads the outputs of the one before */

    offsets radius;                 /* how far the whole of it reads */
    memory tables[STENCIL_AXES][2]; /* each pass's table in each precision, once used */
} stencil;

stencl_status stencil_finish(stencil *st);

/* Needs the context not to be entered. */
void stencil_free(stencl_context *context, stencil *st);

/* Whether a job's input is read anywhere but at the centre. */
bool stencil_reads_neighbours(const stencil *st, int input);

/* Queues the job, whose grid is not empty and whose arrays are aligned views of device memory.
 * Needs the context entered. A stencil of several passes takes up to stencil_scratch_limit() bytes
 * of device memory, or the thinnest box that it can run if that is more. */
stencl_status stencil_run(stencl_context *context, stencil *st, const job *work);
size_t stencil_scratch_limit(const stencl_context *context, const stencil *st);

#endif
