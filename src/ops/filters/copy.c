#include "ops/filters/copy.h"

#include "base/error.h"

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    spec *s;
    TRY(add_main_stage(op, chosen, &s));
    op->ndim = *(const int *)data;
    op->stencil.axis_count = 0;
    spec_add_output(s, spec_read(s, 0, CENTRE));
    return STENCL_OK;
}

stencl_status copy_create(stencl_context *context, int ndim, const stencl_options *options,
                          stencl_operator **op)
{
    static const operator_kind copy = {"copy", 0, build};
    return operator_create(&copy, &ndim, context, 1, options, op);
}
