#include "holes.h"

#include <math.h>
#include <stdlib.h>

bool filter_skips(const filter *f)
{
    return f->options.missing == STENCL_MISSING_SKIP || f->options.nodata;
}

/* The input as seen from `step` elements further along filtered axis number `k`, with a margin. */
static field shifted(const filter *f, const stencl_array *input, position radius, int k, int step)
{
    int axes[MAX_FILTERED_AXES];
    filter_axes(f, axes);
    tap one = {.weight = 1};
    one.offset.at[axes[k]] = step;
    position reach = {0};
    reach.at[axes[k]] = 1;
    radius.at[axes[k]]++;
    const field padded = field_pad(f, input, &radius);
    const field result = field_correlate(&padded, &(taps){1, &one}, &reach);
    free(padded.samples);
    return result;
}

static field difference(const filter *f, const stencl_array *input, position radius, int k,
                        int step)
{
    field result = shifted(f, input, radius, k, 0);
    for (int64_t i = field_count(&result) - 1; i >= 0; i--)
        result.samples[i].value *= -1;
    field_add(&result, shifted(f, input, radius, k, step));
    return result;
}

/* Turns a derivative's row into the weights of the differences from each point to the next. */
static taps row_of_pairs(taps row, int axis)
{
    const int64_t first = row.list[0].offset.at[axis];
    const int count = (int)(row.list[row.count - 1].offset.at[axis] - first);
    const taps pairs = {count, allocate(count, sizeof(tap))};
    for (int i = 0; i < count; i++) {
        pairs.list[i].offset.at[axis] = first + i;
        /* The weights on either side sum to the same but for its sign, and the nearer end's do not
         * cancel. */
        const bool is_low = first + i < 0;
        for (const tap *next = row.list; next < row.list + row.count; next++)
            if ((next->offset.at[axis] <= first + i) == is_low)
                pairs.list[i].weight += is_low ? -next->weight : next->weight;
    }
    free(row.list);
    return pairs;
}

/* The rows' sum of `values`, in which the valid ones stand in for all. It frees them. */
static field sum_of_valid(field values, const taps *rows, int rank)
{
    field weights = values;
    weights.samples = allocate(field_count(&values), sizeof(sample));
    for (int64_t i = field_count(&values) - 1; i >= 0; i--) {
        if (isnan(values.samples[i].value))
            values.samples[i] = (sample){0, 0};
        else
            weights.samples[i] = (sample){1, 1};
    }
    double gain = 1;
    for (int k = 0; k < rank; k++) {
        double sum = 0;
        for (int i = 0; i < rows[k].count; i++)
            sum += rows[k].list[i].weight;
        gain *= sum;
    }
    values = field_through_rows(values, rows, rank);
    weights = field_through_rows(weights, rows, rank);
    for (int64_t i = field_count(&values) - 1; i >= 0; i--) {
        const double factor = gain / weights.samples[i].value;
        values.samples[i].value *= factor;
        values.samples[i].mass *= fabs(factor);
    }
    values.roundings += weights.roundings + 3;
    free(weights.samples);
    return values;
}

static field mean_of_valid(const filter *f, const stencl_array *input, int derived)
{
    int axes[MAX_FILTERED_AXES];
    const int rank = filter_axes(f, axes);
    const bool is_blur = f->kind == FILTER_GAUSSIAN;
    taps rows[MAX_FILTERED_AXES];
    position radius = {0};
    for (int k = 0; k < rank; k++) {
        rows[k] = taps_of_row(f, k, k == derived);
        if (k == derived && !is_blur)
            rows[k] = row_of_pairs(rows[k], axes[k]);
        taps_reach(&rows[k], &radius);
    }
    const field result = sum_of_valid(is_blur ? field_pad(f, input, &radius)
                                              : difference(f, input, radius, derived, 1),
                                      rows, rank);
    for (int k = 0; k < rank; k++)
        free(rows[k].list);
    return result;
}

static field curvature_of_valid(const filter *f, const stencl_array *input, int k)
{
    const double h = f->options.spacing ? f->options.spacing[k] : 1;
    field sides[2];
    for (int side = 0; side < 2; side++) {
        sides[side] = difference(f, input, (position){0}, k, 2 * side - 1);
        for (int64_t i = field_count(&sides[side]) - 1; i >= 0; i--) {
            sample *term = &sides[side].samples[i];
            *term = isnan(term->value) ? (sample){0, 0}
                                       : (sample){term->value / (h * h), term->mass / (h * h)};
        }
    }
    field_add(&sides[0], sides[1]);
    sides[0].roundings += 2;
    return sides[0];
}

field field_of_valid(const filter *f, const stencl_array *input, int k)
{
    const field result =
        (f->kind == FILTER_LAPLACIAN ? curvature_of_valid : mean_of_valid)(f, input, k);
    const field centres = field_pad(f, input, &(position){0});
    for (int64_t i = field_count(&result) - 1; i >= 0; i--)
        if (isnan(centres.samples[i].value))
            result.samples[i].value = NAN;
    free(centres.samples);
    return result;
}
