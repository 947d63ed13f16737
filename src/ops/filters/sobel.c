#include "base/error.h"
#include "ops/filters/differences.h"
#include "ops/filters/missing.h"
#include "ops/filters/results.h"

#include <stencl/filter.h>

/* A larger box of points goes an axis at a time. */
enum { MAX_WRITTEN_POINTS = 27, MAX_RADIUS = 3 };

/* The weights from the centre outward. The left half mirrors them, negated for the difference. */
typedef struct sobel_rows {
    int radius;
    double smoothing[MAX_RADIUS + 1];
    double difference[MAX_RADIUS + 1];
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
    int axis_count;
    int axis; /* of the difference */
} component;

/* The axes from the outermost sum inward. Points along the slowest axis share their inner sums in a
 * GPU's thread. In a volume, those along a row share them on a CPU too (see stencil/split.h). */
static const int NESTING[STENCIL_AXES][STENCIL_AXES] = {{0}, {0, 1}, {2, 0, 1}};

/* Filters around `at`, on the axes that `done` outer sums leave. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each axis */
static node_id filter_from(const component *c, int done, offsets at)
{
    if (done == c->axis_count || done == STENCIL_AXES)
        return spec_read(c->s, 0, at);
    const int axis = NESTING[c->axis_count - 1][done];
    const bool is_difference = axis == c->axis;
    const double *weights = is_difference ? c->rows->difference : c->rows->smoothing;
    node_id sum = NO_NODE;
    for (int k = c->rows->radius; k >= (is_difference ? 1 : 0); k--) {
        node_id term = filter_from(c, done + 1, along(at, axis, k));
        if (k > 0) {
            const node_id mirrored = filter_from(c, done + 1, along(at, axis, -k));
            term = SPEC_OP(c->s, is_difference ? OP_SUBTRACT : OP_ADD, term, mirrored);
        }
        sum = add_weighted(c->s, fixed_weight(c->s, weights[k]), term, sum);
    }
    return sum;
}

static double smoothing_gain(const sobel_rows *rows)
{
    double total = rows->smoothing[0];
    for (int k = 1; k <= rows->radius; k++)
        total += 2 * rows->smoothing[k];
    return total;
}

/* What the integer weights give on a ramp of slope 1. */
static double gain(const sobel_rows *rows, int axis_count)
{
    double total = 0;
    for (int k = 1; k <= rows->radius; k++)
        total += 2 * k * rows->difference[k];
    for (int axis = 1; axis < axis_count; axis++)
        total *= smoothing_gain(rows);
    return total;
}

static stencl_status add_written_out(stencl_operator *op, const settings *chosen,
                                     const sobel_rows *rows, node_id *sums)
{
    component c = {.rows = rows, .axis_count = chosen->axis_count};
    TRY(add_main_stage(op, chosen, &c.s));
    for (c.axis = 0; c.axis < c.axis_count; c.axis++)
        sums[c.axis] = filter_from(&c, 0, CENTRE);
    return STENCL_OK;
}

static stencl_status add_by_axes(stencl_operator *op, const settings *chosen,
                                 const sobel_rows *rows, bool is_small, node_id *sums)
{
    double weights[SUM_KINDS * (MAX_RADIUS + 1)] = {0};
    for (int k = 0; k <= rows->radius; k++) {
        weights[k] = rows->smoothing[k];
        weights[rows->radius + 1 + k] = rows->difference[k];
    }
    const axis_rows each = {rows->radius, weights, smoothing_gain(rows), false};
    const axis_rows all[] = {each, each, each};
    return chosen->skips ? add_slopes_of_valid(&op->stencil, chosen, all, is_small, sums)
                         : add_first_partials(&op->stencil, all, main_field(chosen), sums);
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    const sobel_rows *rows;
    TRY(choose_rows(&chosen->given, &rows));
    int points = 1;
    for (int axis = 0; axis < chosen->axis_count; axis++)
        points *= 2 * rows->radius + 1;
    node_id derivatives[STENCIL_AXES] = {0};
    const bool is_small = points <= MAX_WRITTEN_POINTS;
    TRY(is_small && !chosen->skips ? add_written_out(op, chosen, rows, derivatives)
                                   : add_by_axes(op, chosen, rows, is_small, derivatives));
    spec *s = &stencil_last_stage(&op->stencil)->spec;
    /* What a ramp of slope 1 a sample gives so far. */
    const double ramp = chosen->skips ? 1 : gain(rows, chosen->axis_count);
    const bool is_scaled = chosen->skips || !chosen->given.unnormalized;
    for (int axis = 0; axis < chosen->axis_count && is_scaled; axis++) {
        const double factor = chosen->given.unnormalized ? gain(rows, chosen->axis_count)
                                                         : 1 / (ramp * chosen->spacing[axis]);
        derivatives[axis] = add_weighted(s, spec_parameter(s, factor), derivatives[axis], NO_NODE);
    }
    return add_derivative_results(op, chosen, STENCL_RESULT_MAGNITUDE, derivatives);
}

stencl_status stencl_sobel_create(stencl_context *context, int ndim, const stencl_options *options,
                                  stencl_operator **op)
{
    static const operator_kind sobel = {"sobel",
                                        TAKES_SPACING | TAKES_SOBEL | TAKES_RESULT | TAKES_VECTOR |
                                            TAKES_LAYOUT | TAKES_MISSING,
                                        build};
    return operator_create(&sobel, NULL, context, ndim, options, op);
}
