/* What an operator gives out, made from the values that it has computed. */
#ifndef OPS_FILTERS_RESULTS_H
#define OPS_FILTERS_RESULTS_H

#include "ops/filters/eigen.h"
#include "ops/operator.h"

/* Refuses by name a result that is not among those `offered`. */
stencl_status check_results(uint32_t wanted, uint32_t offered, const settings *chosen);

/* Appends an output array of nodes of the last stage. With 0 components it has one, and no axis. */
void add_result(stencl_operator *op, int components, const node_id *values);

/* Adds the outputs that the options ask for, or else `fallback`, from a derivative on each axis.
 * Those are nodes of the last stage. */
stencl_status add_derivative_results(stencl_operator *op, const settings *chosen,
                                     stencl_result fallback, node_id *derivatives);

/* The same from a symmetric tensor, whose components are the default. */
stencl_status add_tensor_results(stencl_operator *op, const settings *chosen, const tensor *t);

/* Applies scale, offset, max and threshold to every output. */
void adjust_outputs(spec *s, const stencl_options *options);

#endif
