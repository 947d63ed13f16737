#include "base/error.h"
#include "ops/filters/bell.h"
#include "ops/filters/differences.h"
#include "ops/filters/results.h"

#include <stencl/filter.h>

static stencl_status add_differences(stencl_operator *op, const settings *chosen,
                                     node_id *derivatives)
{
    const stencl_scheme scheme = chosen->given.scheme;
    spec *s;
    TRY(add_main_stage(op, chosen, &s));
    for (int axis = 0; axis < chosen->axis_count; axis++) {
        const node_id factor =
            spec_parameter(s, 1 / difference_divisor(scheme, chosen->spacing[axis]));
        derivatives[axis] =
            SPEC_OP(s, OP_MULTIPLY, factor, first_difference(s, 0, axis, scheme, chosen->accuracy));
    }
    return STENCL_OK;
}

static stencl_status add_smoothed(stencl_operator *op, const settings *chosen, node_id *derivatives)
{
    bell smoothing;
    stencl_status status = bell_make(&smoothing, chosen, chosen->sigma);
    if (status == STENCL_OK)
        status = add_first_partials(&op->stencil, smoothing.rows, main_field(chosen), derivatives);
    bell_free(&smoothing);
    return status;
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    node_id derivatives[STENCIL_AXES];
    TRY((chosen->smooths ? add_smoothed : add_differences)(op, chosen, derivatives));
    return add_derivative_results(op, chosen, STENCL_RESULT_COMPONENTS, derivatives);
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
