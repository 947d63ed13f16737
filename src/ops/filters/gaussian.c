#include "base/error.h"
#include "ops/filters/bell.h"
#include "ops/filters/missing.h"

#include <stencl/filter.h>

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    if (chosen->skips && !is_centre(chosen->order))
        return FAIL_ARGUMENT("gaussian takes missing skip, or nodata, only with order 0");
    bell smoothing;
    node_id value;
    stencl_status status = bell_make(&smoothing, chosen, "sigma", chosen->sigma);
    if (status == STENCL_OK && chosen->skips)
        status = add_blur_of_valid(&op->stencil, chosen, smoothing.rows, &value);
    else if (status == STENCL_OK)
        status = add_partials(&op->stencil, smoothing.rows, main_field(chosen), 1, &chosen->order,
                              &value);
    bell_free(&smoothing);
    TRY(status);
    stencil_keep(&op->stencil, value);
    return STENCL_OK;
}

stencl_status stencl_gaussian_create(stencl_context *context, int ndim,
                                     const stencl_options *options, stencl_operator **op)
{
    static const operator_kind gaussian = {
        "gaussian", TAKES_SPACING | TAKES_SIGMA | TAKES_ORDER | TAKES_MISSING, build};
    return operator_create(&gaussian, NULL, context, ndim, options, op);
}
