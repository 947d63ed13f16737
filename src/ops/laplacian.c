#include "ops/differences.h"
#include "ops/gaussian.h"

#include <stencl/filter.h>

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    if (chosen->smooths)
        return gaussian_laplacian(&op->stencil, chosen);
    spec *s = &op->stencil.passes[0];
    const int input = add_main_input(s, chosen);
    node_id inverse_h2[STENCIL_AXES];
    for (int axis = 0; axis < chosen->axis_count; axis++)
        inverse_h2[axis] = spec_parameter(s, 1 / (chosen->spacing[axis] * chosen->spacing[axis]));
    spec_add_output(s, laplacian_node(s, input, chosen->axis_count, chosen->accuracy, inverse_h2));
    return STENCL_OK;
}

stencl_status stencl_laplacian_create(stencl_context *context, int ndim,
                                      const stencl_options *options, stencl_operator **op)
{
    static const operator_kind laplacian = {"laplacian",
                                            TAKES_SPACING | TAKES_ACCURACY | TAKES_SIGMA, build};
    return operator_create(&laplacian, NULL, context, ndim, options, op);
}
