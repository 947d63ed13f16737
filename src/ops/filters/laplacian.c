#include "base/error.h"
#include "ops/filters/bell.h"
#include "ops/filters/differences.h"
#include "ops/filters/missing.h"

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

/* Each stage reads the image smoothed so far, and the sum of the derivatives taken so far. It
 * differentiates the first along its own axis, and smooths them both. */
static stencl_status add_smoothed_stages(stencil *st, const axis_rows *rows, bordered smoothed)
{
    bordered sum = smoothed;
    for (int axis = 0; axis < st->axis_count; axis++) {
        spec *s;
        TRY(stencil_add_stage(st, &s));
        bordered curved = smoothed;
        const node_id own = filter_axis(st, &rows[axis], axis, 2, &curved);
        const node_id earlier = axis > 0 ? filter_axis(st, &rows[axis], axis, 0, &sum) : NO_NODE;
        if (axis < st->axis_count - 1) {
            const node_id value = filter_axis(st, &rows[axis], axis, 0, &smoothed);
            smoothed.field = stencil_keep(st, value);
        }
        sum = (bordered){stencil_keep(st, add_weighted(s, NO_NODE, own, earlier)), curved.border};
    }
    return STENCL_OK;
}

static stencl_status add_smoothed(stencl_operator *op, const settings *chosen)
{
    bell smoothing;
    stencl_status status = bell_make(&smoothing, chosen, "sigma", chosen->sigma);
    if (status == STENCL_OK)
        status = add_smoothed_stages(&op->stencil, smoothing.rows, main_field(chosen));
    bell_free(&smoothing);
    return status;
}

static stencl_status add_skipping(stencl_operator *op, const settings *chosen)
{
    if (chosen->smooths)
        return FAIL_ARGUMENT("laplacian takes missing skip, or nodata, only without sigma");
    node_id sum;
    TRY(add_laplacian_of_valid(&op->stencil, chosen, &sum));
    stencil_keep(&op->stencil, sum);
    return STENCL_OK;
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    if (chosen->skips)
        return add_skipping(op, chosen);
    if (chosen->smooths)
        return add_smoothed(op, chosen);
    spec *s;
    TRY(add_main_stage(op, chosen, &s));
    node_id inverse_h2[STENCIL_AXES] = {0};
    for (int axis = 0; axis < chosen->axis_count; axis++)
        inverse_h2[axis] = spec_parameter(s, 1 / (chosen->spacing[axis] * chosen->spacing[axis]));
    spec_add_output(s, laplacian_node(s, 0, chosen->axis_count, chosen->accuracy, inverse_h2));
    return STENCL_OK;
}

stencl_status stencl_laplacian_create(stencl_context *context, int ndim,
                                      const stencl_options *options, stencl_operator **op)
{
    static const operator_kind laplacian = {
        "laplacian", TAKES_SPACING | TAKES_ACCURACY | TAKES_SIGMA | TAKES_MISSING, build};
    return operator_create(&laplacian, NULL, context, ndim, options, op);
}
