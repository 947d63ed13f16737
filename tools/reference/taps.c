#include "taps.h"

#include <math.h>
#include <stdlib.h>

static taps taps_with_room(int64_t count)
{
    return (taps){.list = allocate(count, sizeof(tap))};
}

static void add_tap(taps *t, position offset, double weight)
{
    if (weight != 0)
        t->list[t->count++] = (tap){offset, weight};
}

/* The centre is element length / 2. */
static taps row(int axis, const double *weights, int length, double divisor)
{
    taps t = taps_with_room(length);
    for (int i = 0; i < length; i++) {
        position offset = {0};
        offset.at[axis] = i - length / 2;
        add_tap(&t, offset, weights[i] / divisor);
    }
    return t;
}

/* Order 0 is the identity. */
static taps difference(int axis, int order, const stencl_options *options, double h)
{
    /* For accuracy 2, 4, 6 and 8: a divisor, then the weights. */
    static const double first[4][10] = {
        {2, -1, 0, 1},
        {12, 1, -8, 0, 8, -1},
        {60, -1, 9, -45, 0, 45, -9, 1},
        {840, 3, -32, 168, -672, 0, 672, -168, 32, -3},
    };
    static const double second[4][10] = {
        {1, 1, -2, 1},
        {12, -1, 16, -30, 16, -1},
        {180, 2, -27, 270, -490, 270, -27, 2},
        {5040, -9, 128, -1008, 8064, -14350, 8064, -1008, 128, -9},
    };
    if (order == 0)
        return row(axis, STENCL_VALUES(1), 1, 1);
    if (options->scheme == STENCL_SCHEME_FORWARD)
        return row(axis, STENCL_VALUES(0, -1, 1), 3, h);
    if (options->scheme == STENCL_SCHEME_BACKWARD)
        return row(axis, STENCL_VALUES(-1, 1, 0), 3, h);
    const int radius = options->accuracy ? options->accuracy / 2 : 1;
    const double *table = order == 1 ? first[radius - 1] : second[radius - 1];
    return row(axis, table + 1, 2 * radius + 1, table[0] * pow(h, order));
}

/* The weights whose sum with x to the power `order` is that power's derivative of that order. */
static taps normalized_row(int axis, const double *weights, int radius, int order, double h)
{
    double response = 0;
    for (int k = -radius; k <= radius; k++)
        response += weights[radius + k] * pow(k * h, order);
    return row(axis, weights, 2 * radius + 1, order == 2 ? response / 2 : response);
}

static double bell(int k, double width)
{
    return exp(-(double)k * k / (2 * width * width));
}

static taps gaussian(int axis, int order, double sigma, double h)
{
    const double width = sigma / fabs(h);
    const int radius = (int)fmax(1, floor(4 * width + 0.5));
    double sum = 0;
    double moment = 0;
    for (int k = -radius; k <= radius; k++) {
        sum += bell(k, width);
        moment += k * k * bell(k, width);
    }
    double *weights = allocate(2 * radius + 1, sizeof *weights);
    for (int k = -radius; k <= radius; k++) {
        const double factors[] = {1, k, k * k - moment / sum};
        weights[radius + k] = factors[order] * bell(k, width);
    }
    const taps t = normalized_row(axis, weights, radius, order, h);
    free(weights);
    return t;
}

static taps sobel(int axis, int order, const stencl_options *options, double h)
{
    static const double differences[3][7] = {
        {-1, 0, 1}, {-1, -2, 0, 2, 1}, {-1, -4, -5, 0, 5, 4, 1}};
    static const double binomials[3][7] = {{1, 2, 1}, {1, 4, 6, 4, 1}, {1, 6, 15, 20, 15, 6, 1}};
    static const double scharr[7] = {3, 10, 3};
    static const double prewitt[7] = {1, 1, 1};
    const int radius = options->size == 7 ? 3 : options->size == 5 ? 2 : 1;
    const double *weights = order == 1                                   ? differences[radius - 1]
                            : options->weights == STENCL_WEIGHTS_SCHARR  ? scharr
                            : options->weights == STENCL_WEIGHTS_PREWITT ? prewitt
                                                                         : binomials[radius - 1];
    return options->unnormalized ? row(axis, weights, 2 * radius + 1, 1)
                                 : normalized_row(axis, weights, radius, order, h);
}

static int order_of_row(const filter *f, int k, bool derivative)
{
    if (f->kind == FILTER_GAUSSIAN)
        return f->options.orders ? f->options.orders[k] : (int)f->options.order;
    return !derivative ? 0 : f->kind == FILTER_LAPLACIAN ? 2 : 1;
}

taps taps_of_row(const filter *f, int k, bool derivative)
{
    int axes[MAX_FILTERED_AXES];
    filter_axes(f, axes);
    const stencl_options *options = &f->options;
    const double h = options->spacing ? options->spacing[k] : 1;
    const double sigma = options->sigmas ? options->sigmas[k] : options->sigma;
    const int order = order_of_row(f, k, derivative);
    if (f->kind == FILTER_SEPARABLE)
        return row(axes[k], f->rows[k], f->lengths[k], 1);
    if (f->kind == FILTER_SOBEL)
        return sobel(axes[k], order, options, h);
    /* A Gaussian too narrow to reach its neighbours is its limit, the plain difference. */
    if (sigma > 0 && bell(1, sigma / h) > 0x1p-500)
        return gaussian(axes[k], order, sigma, h);
    return difference(axes[k], order, options, h);
}

taps taps_of_kernel(const filter *f)
{
    int axes[MAX_FILTERED_AXES];
    const int rank = filter_axes(f, axes);
    position offset = {0};
    if (f->kind == FILTER_TAPS) {
        taps t = taps_with_room((int64_t)f->tap_count);
        const int32_t *next = f->offsets;
        for (size_t i = 0; i < f->tap_count; i++) {
            for (int k = 0; k < rank; k++)
                offset.at[axes[k]] = *next++;
            add_tap(&t, offset, f->weights[i]);
        }
        return t;
    }
    const stencl_array kernel = array_with_strides(*f->kernel);
    taps t = taps_with_room(shape_count(rank, kernel.shape));
    position p = {0};
    do {
        for (int k = 0; k < rank; k++)
            offset.at[axes[k]] = p.at[k] - kernel.shape[k] / 2;
        add_tap(&t, offset, element_read(&kernel, &p));
    } while (position_next(&p, rank, kernel.shape));
    return t;
}

void taps_reach(const taps *t, position *radius)
{
    for (int i = 0; i < t->count; i++)
        for (int axis = 0; axis < STENCL_MAX_DIMS; axis++)
            if (llabs(t->list[i].offset.at[axis]) > radius->at[axis])
                radius->at[axis] = llabs(t->list[i].offset.at[axis]);
}
