/* Lending host arrays, where they lie, to a device that shares the host's memory. */
#ifndef STREAM_LOAN_H
#define STREAM_LOAN_H

#include "stencil/footprint.h"

/* A job, and the blocks that cover its host arrays. OpenCL forbids two that overlap. */
typedef struct loan {
    job work;
    int count;
    memory blocks[MAX_ARRAYS];
} loan;

/* False if the device cannot use the arrays as they are. */
bool loan_plan(loan *lent, const stencl_context *context, const footprint *reads, const job *work);

/* Queues the job in the compute lane, and uses up the loan. Wait before touching the arrays, after
 * a failure too. */
stencl_status loan_queue(stencl_context *context, stencil *st, loan *lent);

#endif
