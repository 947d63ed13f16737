#include "ops/filters/gradient.h"

#include "base/error.h"
#include "ops/filters/bell.h"
#include "ops/filters/differences.h"
#include "ops/filters/missing.h"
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
    stencl_status status = bell_make(&smoothing, chosen, "sigma", chosen->sigma);
    if (status == STENCL_OK && chosen->skips)
        status = add_slopes_of_valid(&op->stencil, chosen, smoothing.rows, false, derivatives);
    else if (status == STENCL_OK)
        status = add_first_partials(&op->stencil, smoothing.rows, main_field(chosen), derivatives);
    bell_free(&smoothing);
    return status;
}

stencl_status add_gradient(stencl_operator *op, const settings *chosen, node_id *derivatives)
{
    if (!chosen->skips)
        return (chosen->smooths ? add_smoothed : add_differences)(op, chosen, derivatives);
    TRY(chosen->smooths ? add_smoothed(op, chosen, derivatives)
                        : add_differences_of_valid(&op->stencil, chosen, derivatives));
    spec *s = &stencil_last_stage(&op->stencil)->spec;
    for (int axis = 0; axis < chosen->axis_count; axis++)
        derivatives[axis] = add_weighted(s, spec_parameter(s, 1 / chosen->spacing[axis]),
                                         derivatives[axis], NO_NODE);
    return STENCL_OK;
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    node_id derivatives[STENCIL_AXES];
    TRY(add_gradient(op, chosen, derivatives));
    return add_derivative_results(op, chosen, STENCL_RESULT_COMPONENTS, derivatives);
}

stencl_status stencl_gradient_create(stencl_context *context, int ndim,
                                     const stencl_options *options, stencl_operator **op)
{
    static const operator_kind gradient = {
        "gradient",
        TAKES_SPACING | TAKES_SCHEME | TAKES_ACCURACY | TAKES_SIGMA | TAKES_RESULT | TAKES_VECTOR |
            TAKES_LAYOUT | TAKES_MISSING,
        build,
    };
    return operator_create(&gradient, NULL, context, ndim, options, op);
}
