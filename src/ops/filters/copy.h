/* The operator that only converts. */
#ifndef OPS_FILTERS_COPY_H
#define OPS_FILTERS_COPY_H

#include "ops/operator.h"

/* It filters no axis, so it takes arrays of any `ndim`, and no options. */
stencl_status copy_create(stencl_context *context, int ndim, const stencl_options *options,
                          stencl_operator **op);

#endif
