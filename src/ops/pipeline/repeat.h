/* Several steps of an operator, as one operator. */
#ifndef OPS_PIPELINE_REPEAT_H
#define OPS_PIPELINE_REPEAT_H

#include "ops/operator.h"

/* Fails unless each output can be the next step's input. */
stencl_status operator_check_steps(const stencl_operator *op);

/* The most steps that one operator can hold. */
int operator_most_repeats(const stencl_operator *op);

/* Gives `count` steps that store `dtype` between them. Only with `has_totals` does it have the
 * operator's reductions. It lasts as long as `op`. Needs the context not to be entered. */
stencl_status operator_repeated(stencl_operator *op, int count, stencl_dtype dtype, bool has_totals,
                                stencl_operator **repeated);

#endif
