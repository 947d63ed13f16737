/* The outputs of an operator that are reductions. They gather in device memory: in the caller's
 * own, or else in a spare block from which they are fetched at the end. */
#ifndef OPS_TOTALS_H
#define OPS_TOTALS_H

#include "ops/operator.h"

enum { TOTALS_BYTES = MAX_ARRAYS * sizeof(double) };

typedef struct bound_totals {
    job_totals gathered;
    view given[MAX_ARRAYS];
    bool has_host_arrays;
    bool has_buffers;
} bound_totals;

/* The default type of the operator's reduction number `index`. */
stencl_dtype totals_type(const stencl_operator *op, const job *work, int index);

/* Checks the arrays that follow the ordinary outputs, and gives them to the job. */
stencl_status totals_bind(const stencl_operator *op, const stencl_array *outputs, job *work,
                          bound_totals *totals);

/* These need the context entered. `spare` has TOTALS_BYTES, and lasts from one to the other; only
 * host arrays need it. The second waits if there are any. */
void totals_open(bound_totals *totals, const memory *spare);
stencl_status totals_close(stencl_context *context, const stencl_operator *op,
                           const bound_totals *totals);

#endif
