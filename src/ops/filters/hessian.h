#ifndef OPS_FILTERS_HESSIAN_H
#define OPS_FILTERS_HESSIAN_H

#include "ops/filters/eigen.h"
#include "ops/operator.h"

/* Appends stages for the second derivatives of a Gaussian, and gives them as nodes of the last. */
stencl_status add_gaussian_hessian(stencil *st, const settings *chosen, const double *sigmas,
                                   tensor *made);

#endif
