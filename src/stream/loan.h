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

/* What a slot of that size takes up, so that a loan of it never covers the next. */
int64_t loan_room(const device *target, int64_t bytes);

/* False if the device cannot use the arrays as they are. If it borrows pages, those of the outputs
 * must hold nothing of anyone else's: see pages.h. */
bool loan_plan(loan *lent, const stencl_context *context, const footprint *reads, const job *work);

/* Queues the job in the compute lane, and uses up the loan. Wait before touching the arrays, after
 * a failure too. */
stencl_status loan_queue(stencl_context *context, stencil *st, loan *lent);

#endif
