#include "ops/filters/hessian.h"

#include "base/error.h"
#include "ops/filters/bell.h"
#include "ops/filters/differences.h"
#include "ops/filters/formula.h"
#include "ops/filters/results.h"

#include <stencl/filter.h>

stencl_status add_gaussian_hessian(stencil *st, const settings *chosen, const double *sigmas,
                                   tensor *made)
{
    offsets orders[MAX_TENSOR_ENTRIES];
    int count = 0;
    made->rank = chosen->axis_count;
    for (int row = 0; row < made->rank; row++)
        for (int column = row; column < made->rank; column++)
            orders[count++] = along(along(CENTRE, row, 1), column, 1);
    bell smoothing;
    stencl_status status = bell_make(&smoothing, chosen, "sigma", sigmas);
    if (status == STENCL_OK)
        status = add_partials(st, smoothing.rows, main_field(chosen), count, orders, made->entries);
    bell_free(&smoothing);
    return status;
}

/* Four times the mixed derivative, for a spacing of 1. */
static node_id mixed_difference(spec *s, int row, int column)
{
    node_id sides[2];
    for (int side = 0; side < 2; side++) {
        const offsets at = along(CENTRE, column, side ? -1 : 1);
        const node_id ahead = spec_read(s, 0, along(at, row, 1));
        sides[side] = MINUS(ahead, spec_read(s, 0, along(at, row, -1)));
    }
    return MINUS(sides[0], sides[1]);
}

static stencl_status add_differences(stencl_operator *op, const settings *chosen, tensor *made)
{
    static const node_id unweighted[] = {NO_NODE, NO_NODE};
    spec *s;
    TRY(add_main_stage(op, chosen, &s));
    made->rank = chosen->axis_count;
    for (int row = 0, index = 0; row < made->rank; row++)
        for (int column = row; column < made->rank; column++) {
            const double area = chosen->spacing[row] * chosen->spacing[column];
            const node_id difference = row == column ? even_difference(s, 0, row, 1, unweighted)
                                                     : mixed_difference(s, row, column);
            made->entries[index++] =
                TIMES(spec_parameter(s, (row == column ? 1 : 0.25) / area), difference);
        }
    return STENCL_OK;
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    tensor hessian;
    TRY(chosen->smooths ? add_gaussian_hessian(&op->stencil, chosen, chosen->sigma, &hessian)
                        : add_differences(op, chosen, &hessian));
    return add_tensor_results(op, chosen, &hessian);
}

stencl_status stencl_hessian_create(stencl_context *context, int ndim,
                                    const stencl_options *options, stencl_operator **op)
{
    static const operator_kind hessian = {
        "hessian", TAKES_SPACING | TAKES_SIGMA | TAKES_RESULT | TAKES_LAYOUT, build};
    return operator_create(&hessian, NULL, context, ndim, options, op);
}
