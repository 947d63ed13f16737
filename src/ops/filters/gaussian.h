/* Gaussian derivatives, as a pass for each axis. */
#ifndef OPS_FILTERS_GAUSSIAN_H
#define OPS_FILTERS_GAUSSIAN_H

#include "ops/operator.h"

/* Gives the derivatives as nodes of the last pass, which has no outputs yet. */
stencl_status gaussian_gradient(stencil *st, const settings *chosen, node_id *derivatives);

stencl_status gaussian_laplacian(stencil *st, const settings *chosen);

#endif
