/* Each pass reads the image smoothed so far (its source 0) and the derivatives taken so far. It
 * differentiates the first along its own axis, and smooths them all. */
#include "ops/filters/gaussian.h"

#include "base/error.h"
#include "base/text.h"
#include "ops/filters/differences.h"
#include "ops/filters/taps.h"

#include <stencl/filter.h>

#include <math.h>
#include <stdlib.h>

enum { SMOOTHING, FIRST_DERIVATIVE, SECOND_DERIVATIVE, ORDER_COUNT };
enum { WIDTHS_IN_RADIUS = 4, MAX_WRITTEN_RADIUS = MAX_WRITTEN_TAPS / 2 - 1 };

/* One pass in the making. */
typedef struct axis_pass {
    spec *s;
    int axis;
    int radius;
    double *weights[ORDER_COUNT]; /* from the centre outward */
    tap *taps;                    /* room for them as a list */
    int border_scalars[2];        /* of the smoothed image, and of a derivative */
} axis_pass;

/* e^-x for x >= 0. Libraries differ in the last bit of exp(), and the weights must not. */
static double decay(double x)
{
    if (x > 700)
        return 0;
    int halvings = 0;
    while (x > 1) {
        x /= 2;
        halvings++;
    }
    double growth = 1;
    for (int term = 20; term > 0; term--)
        growth = 1 + growth * x / term;
    while (halvings-- > 0)
        growth *= growth;
    return 1 / growth;
}

/* Sampling and cutting the bell upset its moments, so each row is scaled to have the right ones. */
static void compute_weights(const axis_pass *p, double width, double spacing)
{
    double *bell = p->weights[SMOOTHING];
    double moments[3] = {1, 0, 0}; /* the sums of the bell times 1, k^2 and k^4 */
    bell[0] = 1;
    for (int k = 1; k <= p->radius; k++) {
        const double square = (double)k * k;
        bell[k] = width > 0 ? decay(square / (2 * width * width)) : 0;
        moments[0] += 2 * bell[k];
        moments[1] += 2 * bell[k] * square;
        moments[2] += 2 * bell[k] * square * square;
    }
    const double variance = moments[1] / moments[0];
    for (int k = 0; k <= p->radius; k++) {
        /* On three points there is just one such row, however narrow the bell. */
        const double first = p->radius == 1 ? k / 2.0 : k * bell[k] / moments[1];
        const double second = p->radius == 1 ? 3 * k - 2
                                             : 2 * ((double)k * k - variance) * bell[k] /
                                                   (moments[2] - variance * moments[1]);
        p->weights[FIRST_DERIVATIVE][k] = first / spacing;
        p->weights[SECOND_DERIVATIVE][k] = second / (spacing * spacing);
        bell[k] /= moments[0];
    }
}

static node_id filter_by_loop(const axis_pass *p, int source, int order)
{
    for (int k = -p->radius; k <= p->radius; k++) {
        const double sign = order == FIRST_DERIVATIVE && k < 0 ? -1 : 1;
        p->taps[p->radius + k] = (tap){along(CENTRE, p->axis, k), sign * p->weights[order][abs(k)]};
    }
    const offsets base = along(CENTRE, p->axis, order == FIRST_DERIVATIVE);
    return tap_loop(p->s, source, p->border_scalars[source > 0], p->taps, 2 * p->radius + 1,
                    order == SMOOTHING ? NULL : &base);
}

static node_id filter(const axis_pass *p, int source, int order)
{
    if (p->radius > MAX_WRITTEN_RADIUS)
        return filter_by_loop(p, source, order);
    spec *s = p->s;
    while (s->input_count <= source && s->status == STENCL_OK)
        spec_add_input(s, s->input_count, p->border_scalars[s->input_count > 0]);
    if (order == SMOOTHING && p->weights[SMOOTHING][1] == 0)
        return spec_read(s, source, CENTRE);

    node_id weights[MAX_WRITTEN_RADIUS + 1];
    for (int k = order != SMOOTHING; k <= p->radius; k++)
        weights[k] = table_weight(s, p->weights[order][k]);
    if (order == FIRST_DERIVATIVE)
        return odd_difference(s, source, p->axis, p->radius, weights);
    if (order == SECOND_DERIVATIVE)
        return even_difference(s, source, p->axis, p->radius, weights);
    return even_sum(s, source, p->axis, p->radius, weights);
}

static void end_pass(axis_pass *p)
{
    free(p->weights[0]);
    free(p->taps);
}

static stencl_status begin_pass(axis_pass *p, stencil *st, const settings *chosen, int axis)
{
    const double width = chosen->sigma[axis] / fabs(chosen->spacing[axis]);
    if (WIDTHS_IN_RADIUS * width > MAX_TAP_OFFSET)
        return FAIL_ARGUMENT("sigma is %s samples wide on axis %d, and the limit is %d",
                             number_text(width).text, chosen->axes[axis],
                             MAX_TAP_OFFSET / WIDTHS_IN_RADIUS);
    st->pass_count = axis + 1;
    *p = (axis_pass){.s = &st->passes[axis], .axis = axis};
    p->radius = (int)fmax(1, floor(WIDTHS_IN_RADIUS * width + 0.5));
    const size_t length = (size_t)p->radius + 1;
    p->weights[0] = calloc(ORDER_COUNT * length, sizeof(double));
    p->taps = malloc(2 * length * sizeof *p->taps);
    if (!p->weights[0] || !p->taps) {
        end_pass(p);
        return FAIL_MEMORY("a Gaussian's weights");
    }
    for (int order = 1; order < ORDER_COUNT; order++)
        p->weights[order] = p->weights[order - 1] + length;
    compute_weights(p, width, chosen->spacing[axis]);
    /* Smoothing leaves a constant border as it is, and its derivative is 0, or NaN with it. */
    const double border = chosen->given.border_value;
    p->border_scalars[0] = spec_add_scalar(p->s, border);
    p->border_scalars[1] = spec_add_scalar(p->s, 0 * border);
    return STENCL_OK;
}

stencl_status gaussian_gradient(stencil *st, const settings *chosen, node_id *derivatives)
{
    for (int axis = 0; axis < chosen->axis_count; axis++) {
        axis_pass p;
        TRY(begin_pass(&p, st, chosen, axis));
        derivatives[axis] = filter(&p, 0, FIRST_DERIVATIVE);
        for (int earlier = 0; earlier < axis; earlier++)
            derivatives[earlier] = filter(&p, 1 + earlier, SMOOTHING);
        if (axis < chosen->axis_count - 1) {
            spec_add_output(p.s, filter(&p, 0, SMOOTHING));
            for (int taken = 0; taken <= axis; taken++)
                spec_add_output(p.s, derivatives[taken]);
        }
        end_pass(&p);
    }
    return STENCL_OK;
}

stencl_status gaussian_laplacian(stencil *st, const settings *chosen)
{
    for (int axis = 0; axis < chosen->axis_count; axis++) {
        axis_pass p;
        TRY(begin_pass(&p, st, chosen, axis));
        const node_id earlier = axis > 0 ? filter(&p, 1, SMOOTHING) : NO_NODE;
        const node_id sum = add_weighted(p.s, NO_NODE, filter(&p, 0, SECOND_DERIVATIVE), earlier);
        if (axis < chosen->axis_count - 1)
            spec_add_output(p.s, filter(&p, 0, SMOOTHING));
        spec_add_output(p.s, sum);
        end_pass(&p);
    }
    return STENCL_OK;
}

static stencl_status build(stencl_operator *op, const settings *chosen, const void *data)
{
    (void)data;
    settings own = *chosen;
    for (int axis = 0; axis < chosen->axis_count; axis++) {
        axis_pass p;
        TRY(begin_pass(&p, &op->stencil, &own, axis));
        spec_add_output(p.s, filter(&p, 0, chosen->order[axis]));
        own.given.border_value *= chosen->order[axis] == SMOOTHING;
        end_pass(&p);
    }
    return STENCL_OK;
}

stencl_status stencl_gaussian_create(stencl_context *context, int ndim,
                                     const stencl_options *options, stencl_operator **op)
{
    static const operator_kind gaussian = {"gaussian", TAKES_SPACING | TAKES_SIGMA | TAKES_ORDER,
                                           build};
    return operator_create(&gaussian, NULL, context, ndim, options, op);
}
