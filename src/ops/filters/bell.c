#include "ops/filters/bell.h"

#include "base/error.h"
#include "base/text.h"
#include "ops/filters/taps.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTHS_IN_RADIUS = 4 };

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
static void compute_weights(const axis_rows *rows, double width, double spacing)
{
    const int radius = rows->radius;
    double *heights = rows->weights;
    double *slopes = heights + radius + 1;
    double *curves = slopes + radius + 1;
    double moments[3] = {1, 0, 0}; /* the sums of the bell times 1, k^2 and k^4 */
    heights[0] = 1;
    for (int k = 1; k <= radius; k++) {
        const double square = (double)k * k;
        heights[k] = width > 0 ? decay(square / (2 * width * width)) : 0;
        moments[0] += 2 * heights[k];
        moments[1] += 2 * heights[k] * square;
        moments[2] += 2 * heights[k] * square * square;
    }
    const double variance = moments[1] / moments[0];
    for (int k = 0; k <= radius; k++) {
        /* On three points there is just one such row, however narrow the bell. */
        const double first = radius == 1 ? k / 2.0 : k * heights[k] / moments[1];
        const double second = radius == 1 ? 3 * k - 2
                                          : 2 * ((double)k * k - variance) * heights[k] /
                                                (moments[2] - variance * moments[1]);
        slopes[k] = first / spacing;
        curves[k] = second / (spacing * spacing);
        heights[k] /= moments[0];
    }
}

stencl_status bell_make(bell *made, const settings *chosen, const char *option,
                        const double *sigmas)
{
    *made = (bell){0};
    for (int axis = 0; axis < chosen->axis_count; axis++) {
        const double width = sigmas[axis] / fabs(chosen->spacing[axis]);
        if (WIDTHS_IN_RADIUS * width > MAX_TAP_OFFSET)
            return FAIL_ARGUMENT("%s is %s samples wide on axis %d, and the limit is %d", option,
                                 number_text(width).text, chosen->axes[axis],
                                 MAX_TAP_OFFSET / WIDTHS_IN_RADIUS);
        axis_rows *rows = &made->rows[axis];
        rows->radius = (int)fmax(1, floor(WIDTHS_IN_RADIUS * width + 0.5));
        rows->gain = 1;
        rows->weights = calloc(SUM_KINDS * ((size_t)rows->radius + 1), sizeof(double));
        if (!rows->weights)
            return FAIL_MEMORY("a Gaussian's weights");
        compute_weights(rows, width, chosen->spacing[axis]);
        rows->is_unsmoothed = rows->weights[1] == 0;
    }
    return STENCL_OK;
}

void bell_free(bell *made)
{
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        free(made->rows[axis].weights);
}
