#include "base/error.h"
#include "ops/filters/differences.h"
#include "ops/filters/gaussian.h"
#include "ops/filters/results.h"

#include <stencl/filter.h>

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    spec *s = &op->stencil.passes[0];
    node_id derivatives[STENCIL_AXES];
    if (chosen->smooths) {
        TRY(gaussian_gradient(&op->stencil, chosen, derivatives));
        s = &op->stencil.passes[op->stencil.pass_count - 1];
    } else {
        const stencl_scheme scheme = chosen->given.scheme;
        const int input = add_main_input(s, chosen);
        for (int axis = 0; axis < chosen->axis_count; axis++) {
            const node_id factor =
                spec_parameter(s, 1 / difference_divisor(scheme, chosen->spacing[axis]));
            derivatives[axis] = SPEC_OP(s, OP_MULTIPLY, factor,
                                        first_difference(s, input, axis, scheme, chosen->accuracy));
        }
    }
    return add_derivative_results(op, s, chosen, STENCL_RESULT_COMPONENTS, derivatives);
}

stencl_status stencl_gradient_create(stencl_context *context, int ndim,
                                     const stencl_options *options, stencl_operator **op)
{
    static const operator_kind gradient = {
        "gradient",
        TAKES_SPACING | TAKES_SCHEME | TAKES_ACCURACY | TAKES_SIGMA | TAKES_RESULT | TAKES_LAYOUT,
        build,
    };
    return operator_create(&gradient, NULL, context, ndim, options, op);
}
