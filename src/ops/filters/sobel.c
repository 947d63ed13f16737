#include "base/error.h"
#include "ops/filters/differences.h"
#include "ops/filters/results.h"

#include <stencl/filter.h>

/* The weights from the centre outward. The left half mirrors them, negated for the difference. */
typedef struct sobel_rows {
    int radius;
    double smoothing[4];
    double difference[4];
} sobel_rows;

static stencl_status choose_rows(const stencl_options *options, const sobel_rows **rows)
{
    static const sobel_rows small[] = {
        [STENCL_WEIGHTS_SOBEL] = {1, {2, 1}, {0, 1}},
        [STENCL_WEIGHTS_SCHARR] = {1, {10, 3}, {0, 1}},
        [STENCL_WEIGHTS_PREWITT] = {1, {1, 1}, {0, 1}},
    };
    static const sobel_rows five = {2, {6, 4, 1}, {0, 2, 1}};
    static const sobel_rows seven = {3, {20, 15, 6, 1}, {0, 5, 4, 1}};
    const int size = options->size ? options->size : 3;
    if (size != 3 && size != 5 && size != 7)
        return FAIL_ARGUMENT("size is %d, and must be 3, 5 or 7", size);
    if (size != 3 && options->weights != STENCL_WEIGHTS_SOBEL)
        return FAIL_ARGUMENT("size is %d, but the weights scharr and prewitt have only size 3",
                             size);
    *rows = size == 3 ? &small[options->weights] : size == 5 ? &five : &seven;
    return STENCL_OK;
}

typedef struct component {
    spec *s;
    const sobel_rows *rows;
    int input;
    int axis_count;
    int axis; /* of the difference */
} component;

/* Filters `axis` and those after it around `at`. The fastest axis is summed first, so that points
 * above and below one another have partial sums in common. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each axis */
static node_id filter_from(const component *c, int axis, offsets at)
{
    if (axis == c->axis_count || axis == STENCIL_AXES)
        return spec_read(c->s, c->input, at);
    const bool is_difference = axis == c->axis;
    const double *weights = is_difference ? c->rows->difference : c->rows->smoothing;
    node_id sum = NO_NODE;
    for (int k = c->rows->radius; k >= (is_difference ? 1 : 0); k--) {
        node_id term = filter_from(c, axis + 1, along(at, axis, k));
        if (k > 0) {
            const node_id mirrored = filter_from(c, axis + 1, along(at, axis, -k));
            term = SPEC_OP(c->s, is_difference ? OP_SUBTRACT : OP_ADD, term, mirrored);
        }
        sum = add_weighted(c->s, fixed_weight(c->s, weights[k]), term, sum);
    }
    return sum;
}

/* What the integer weights give on a ramp of slope 1. */
static double gain(const sobel_rows *rows, int axis_count)
{
    double smoothing = rows->smoothing[0];
    double total = 0;
    for (int k = 1; k <= rows->radius; k++) {
        smoothing += 2 * rows->smoothing[k];
        total += 2 * k * rows->difference[k];
    }
    for (int axis = 1; axis < axis_count; axis++)
        total *= smoothing;
    return total;
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    spec *s = &op->stencil.passes[0];
    component c = {.s = s, .input = add_main_input(s, chosen), .axis_count = chosen->axis_count};
    TRY(choose_rows(&chosen->given, &c.rows));
    node_id derivatives[STENCIL_AXES];
    for (c.axis = 0; c.axis < c.axis_count; c.axis++) {
        const double divisor = gain(c.rows, c.axis_count) * chosen->spacing[c.axis];
        const node_id factor =
            chosen->given.unnormalized ? NO_NODE : spec_parameter(s, 1 / divisor);
        derivatives[c.axis] = add_weighted(s, factor, filter_from(&c, 0, CENTRE), NO_NODE);
    }
    return add_derivative_results(op, s, chosen, STENCL_RESULT_MAGNITUDE, derivatives);
}

stencl_status stencl_sobel_create(stencl_context *context, int ndim, const stencl_options *options,
                                  stencl_operator **op)
{
    static const operator_kind sobel = {
        "sobel", TAKES_SPACING | TAKES_SOBEL | TAKES_RESULT | TAKES_LAYOUT, build};
    return operator_create(&sobel, NULL, context, ndim, options, op);
}
