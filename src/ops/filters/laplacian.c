#include "ops/filters/differences.h"
#include "ops/filters/gaussian.h"

#include <stencl/filter.h>

/* `inverse_h2` has 1 / spacing^2 for each axis. */
static node_id laplacian_node(spec *s, int input, int axis_count, int accuracy,
                              const node_id *inverse_h2)
{
    /* The central second derivative has the first one's weights, over their distance. */
    node_id weights[MAX_ACCURACY / 2 + 1];
    for (int k = 1; k <= accuracy / 2; k++)
        weights[k] = fixed_weight(s, central_weight(accuracy, k) / k);
    node_id sum = NO_NODE;
    for (int axis = axis_count - 1; axis >= 0; axis--)
        sum = add_weighted(s, inverse_h2[axis],
                           even_difference(s, input, axis, accuracy / 2, weights), sum);
    return sum;
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    if (chosen->smooths)
        return gaussian_laplacian(&op->stencil, chosen);
    spec *s = &op->stencil.passes[0];
    const int input = add_main_input(s, chosen);
    node_id inverse_h2[STENCIL_AXES] = {0};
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
