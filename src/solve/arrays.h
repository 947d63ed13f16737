/* The caller's arrays, with their batch axes, and the solver's vectors as arrays like them. */
#ifndef SOLVE_ARRAYS_H
#define SOLVE_ARRAYS_H

#include "solve/problem.h"
#include "solve/vectors.h"

/* Checks one of the caller's, which must have the problem's shape. If `may_be_shared`, it may also
 * have that of one batch. `checked` gets it with explicit strides and no neighbours. */
stencl_status array_check(const stencl_context *context, const problem *posed,
                          const stencl_array *given, const char *name, bool may_be_shared,
                          bool is_output, stencl_array *checked);

/* One batch of a checked array, which keeps its batch axes. */
stencl_array array_batch(const problem *posed, const stencl_array *whole, int64_t batch);

typedef enum batch_axes { NO_BATCH_AXES, ONE_BATCH, ALL_BATCHES } batch_axes;

stencl_array vector_array(vector *v, const problem *posed, const layout *cells, batch_axes kept);

#endif
