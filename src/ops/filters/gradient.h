#ifndef OPS_FILTERS_GRADIENT_H
#define OPS_FILTERS_GRADIENT_H

#include "ops/operator.h"

/* Appends stages for the derivative along each axis, and gives them as nodes of the last. */
stencl_status add_gradient(stencl_operator *op, const settings *chosen, node_id *derivatives);

#endif
