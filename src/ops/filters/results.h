/* What an operator gives out, made from the values that it has computed. */
#ifndef OPS_FILTERS_RESULTS_H
#define OPS_FILTERS_RESULTS_H

#include "ops/operator.h"

/* Adds the outputs that the options ask for, or else `fallback`, from a derivative on each axis.
 * Those are nodes of the last stage. */
stencl_status add_derivative_results(stencl_operator *op, const settings *chosen,
                                     stencl_result fallback, const node_id *derivatives);

/* Applies scale, offset, max and threshold to every output. */
void adjust_outputs(spec *s, const stencl_options *options);

#endif
