/* How much work a run of an operator is, and so which context does it. */
#ifndef OPS_WORKLOAD_H
#define OPS_WORKLOAD_H

#include "stencil/job.h"
#include "stencil/stencil.h"

typedef struct workload {
    double point_steps; /* of arithmetic; runtime/stand_in.h says what a step is */
    bool is_exact;
    bool has_reductions;
    hash identity; /* of all that shapes its programs, but for the arrays */
} workload;

workload workload_of(const stencil *st);

/* At each point of the job, with the bytes that it moves. */
double workload_point_steps(const workload *load, const job *work);

/* Gives the context that is to run a job whose arrays are all host memory, ready for it. */
stencl_status workload_assign(const stencl_operator *op, const job *work, stencl_context **runner);

#endif
