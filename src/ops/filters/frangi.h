#ifndef OPS_FILTERS_FRANGI_H
#define OPS_FILTERS_FRANGI_H

#include <stencl/operator.h>

/* Its one output is a number: the greatest strength at any point where that is not NaN. */
stencl_status frangi_peak_create(stencl_context *context, int ndim, const stencl_options *options,
                                 stencl_operator **op);

#endif
