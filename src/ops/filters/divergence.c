/* Minus the adjoint of a difference is the opposite difference. A clamp border's adjoint adds all
 * that falls outside an axis to the edge, so that border is a border of 0 with new edge values. */
#include "base/error.h"
#include "ops/filters/differences.h"
#include "ops/names.h"
#include "ops/operator.h"

#include <stencl/filter.h>

static node_id if_placed(spec *s, int axis, int place, node_id then, node_id otherwise)
{
    const node_id where = spec_place(s, axis);
    return SPEC_OP(s, OP_IF_EQUAL, where, spec_constant(s, place), then, otherwise);
}

/* The sum of the central differences at an edge and at every position beyond it. */
static node_id central_edge(spec *s, int input, int axis, int accuracy, int inward)
{
    node_id sum = NO_NODE;
    double weight = 0;
    for (int k = accuracy / 2; k >= 0; k--) {
        weight += k > 0 ? inward * central_weight(accuracy, k) : 0;
        const node_id term = spec_read(s, input, along(CENTRE, axis, inward * k));
        sum = add_weighted(s, fixed_weight(s, weight), term, sum);
    }
    return sum;
}

static node_id with_clamped_edges(spec *s, int input, int axis, const settings *chosen,
                                  node_id inside)
{
    node_id first = inside;
    node_id last = inside;
    if (chosen->given.scheme == STENCL_SCHEME_FORWARD) {
        last = SPEC_OP(s, OP_NEGATE, spec_read(s, input, along(CENTRE, axis, -1)));
    } else if (chosen->given.scheme == STENCL_SCHEME_BACKWARD) {
        first = spec_read(s, input, along(CENTRE, axis, 1));
    } else {
        first = central_edge(s, input, axis, chosen->accuracy, 1);
        last = central_edge(s, input, axis, chosen->accuracy, -1);
    }
    node_id value = inside;
    if (first != inside)
        value = if_placed(s, axis, PLACE_FIRST, first, value);
    if (last != inside)
        value = if_placed(s, axis, PLACE_LAST, last, value);
    return if_placed(s, axis, PLACE_FIRST | PLACE_LAST, spec_constant(s, 0), value);
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    static const stencl_scheme opposite[] = {
        [STENCL_SCHEME_CENTRAL] = STENCL_SCHEME_CENTRAL,
        [STENCL_SCHEME_FORWARD] = STENCL_SCHEME_BACKWARD,
        [STENCL_SCHEME_BACKWARD] = STENCL_SCHEME_FORWARD,
    };
    if (chosen->given.border_value != 0)
        return FAIL_ARGUMENT("divergence takes the border constant only with a border_value of 0");
    const stencl_scheme scheme = opposite[chosen->given.scheme];
    spec *s;
    TRY(stencil_add_stage(&op->stencil, &s));
    const int zero = spec_add_scalar(s, 0);
    node_id sum = NO_NODE;
    for (int axis = 0; axis < chosen->axis_count; axis++) {
        const stencl_border border = chosen->borders[axis];
        if (border > STENCL_BORDER_WRAP)
            return FAIL_ARGUMENT("divergence takes the borders clamp, wrap and constant 0, not %s",
                                 border_name(border));
        const int input = spec_add_input(s, axis, zero);
        node_id term = first_difference(s, input, axis, scheme, chosen->accuracy);
        if (border == STENCL_BORDER_CLAMP) {
            stencil_last_stage(&op->stencil)->borders[axis] = STENCL_BORDER_CONSTANT;
            term = with_clamped_edges(s, input, axis, chosen, term);
        }
        const double divisor = difference_divisor(scheme, chosen->spacing[axis]);
        sum = add_weighted(s, spec_parameter(s, 1 / divisor), term, sum);
    }
    op->components[0] = chosen->axis_count;
    spec_add_output(s, sum);
    return STENCL_OK;
}

stencl_status stencl_divergence_create(stencl_context *context, int ndim,
                                       const stencl_options *options, stencl_operator **op)
{
    static const operator_kind divergence = {
        "divergence", TAKES_SPACING | TAKES_SCHEME | TAKES_ACCURACY | TAKES_LAYOUT, build};
    return operator_create(&divergence, NULL, context, ndim, options, op);
}
