/* A job: the arrays of one run. */
#ifndef STENCIL_JOB_H
#define STENCIL_JOB_H

#include "runtime/view.h"
#include "stencil/kernel_interface.h"

typedef struct job {
    /* Only an input that is read off centre has the grid's neighbours. */
    grid points;
    int input_count;
    int output_count;
    view arrays[MAX_ARRAYS]; /* inputs, then outputs; each component is an array of its own */
    const double *scalars;   /* the values of the stencil's run-time scalars */
    /* If not NULL, stands in for the spec's table: numbers in the job's precision, from entry
     * `table_offset`. This lets one kernel's result be the next one's coefficient. */
    const memory *table;
    int64_t table_offset;
} job;

/* Whether its types call for float64 arithmetic. */
bool job_is_float64(const job *work);

/* Narrows the job to `count` points from `start` on one axis. The rest become real neighbours. */
void job_narrow(job *work, int axis, int64_t start, int64_t count);

/* Calls `visit` on the job narrowed to each box of shape `box` in turn, in C order, until one call
 * fails. `start` is where that box lies. */
typedef stencl_status (*box_visitor)(void *data, const job *part, const int64_t *start);
stencl_status job_for_each_box(const job *work, const int64_t *box, box_visitor visit, void *data);

#endif
