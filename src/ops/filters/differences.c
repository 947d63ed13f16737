#include "ops/filters/differences.h"

enum { MAX_RADIUS = MAX_ACCURACY / 2 };

node_id add_weighted(spec *s, node_id weight, node_id term, node_id sum)
{
    if (weight == NO_NODE)
        return sum == NO_NODE ? term : SPEC_OP(s, OP_ADD, term, sum);
    return sum == NO_NODE ? SPEC_OP(s, OP_MULTIPLY, weight, term)
                          : SPEC_OP(s, OP_FMA, weight, term, sum);
}

node_id fixed_weight(spec *s, double weight)
{
    return weight == 1 ? NO_NODE : spec_constant(s, weight);
}

static node_id combine_pair(spec *s, operation op, int input, int axis, int ahead, int behind)
{
    const node_id first = spec_read(s, input, along(CENTRE, axis, ahead));
    const node_id second = spec_read(s, input, along(CENTRE, axis, -behind));
    return SPEC_OP(s, op, first, second);
}

static node_id odd_difference(spec *s, int input, int axis, int radius, const node_id *weights)
{
    node_id sum = NO_NODE;
    for (int k = radius; k > 0; k--)
        sum = add_weighted(s, weights[k], combine_pair(s, OP_SUBTRACT, input, axis, k, k), sum);
    return sum;
}

node_id even_difference(spec *s, int input, int axis, int radius, const node_id *weights)
{
    const node_id centre = spec_read(s, input, CENTRE);
    const node_id minus_two = spec_constant(s, -2);
    node_id sum = NO_NODE;
    for (int k = radius; k > 0; k--) {
        const node_id pair = combine_pair(s, OP_ADD, input, axis, k, k);
        sum = add_weighted(s, weights[k], SPEC_OP(s, OP_FMA, minus_two, centre, pair), sum);
    }
    return sum;
}

double central_weight(int accuracy, int k)
{
    const int radius = accuracy / 2;
    double weight = -2.0 / k;
    for (int step = 1; step <= k; step++)
        weight *= -(double)(radius - step + 1) / (radius + step);
    return weight;
}

node_id first_difference(spec *s, int input, int axis, stencl_scheme scheme, int accuracy)
{
    if (scheme != STENCL_SCHEME_CENTRAL)
        return combine_pair(s, OP_SUBTRACT, input, axis, scheme == STENCL_SCHEME_FORWARD,
                            scheme == STENCL_SCHEME_BACKWARD);
    node_id weights[MAX_RADIUS + 1];
    for (int k = 1; k <= accuracy / 2; k++)
        weights[k] = fixed_weight(s, central_weight(accuracy, k));
    return odd_difference(s, input, axis, accuracy / 2, weights);
}

double difference_divisor(stencl_scheme scheme, double spacing)
{
    return scheme == STENCL_SCHEME_CENTRAL ? 2 * spacing : spacing;
}
