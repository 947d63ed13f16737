#include "field.h"

#include <math.h>
#include <stdlib.h>

typedef struct padding {
    stencl_array array;
    stencl_border borders[STENCL_MAX_DIMS];
    double constant;
    double nodata;
} padding;

static padding padding_of(const filter *f, const stencl_array *array)
{
    padding result = {.array = *array,
                      .constant = f->options.border_value,
                      .nodata = f->options.nodata ? *f->options.nodata : NAN};
    int axes[MAX_FILTERED_AXES];
    for (int k = filter_axes(f, axes) - 1; k >= 0; k--)
        result.borders[axes[k]] = filter_border(f, k);
    return result;
}

static field field_around(int ndim, const int64_t *shape, const position *radius, int64_t sides)
{
    field result = {.ndim = ndim};
    for (int axis = 0; axis < ndim; axis++)
        result.shape[axis] = shape[axis] + sides * radius->at[axis];
    result.samples = allocate(shape_count(ndim, result.shape), sizeof(sample));
    return result;
}

static sample stored(const padding *source, double value)
{
    value = value == source->nodata ? NAN : value;
    return (sample){value, fabs(value)};
}

static sample padded_sample(const padding *source, position *p);

/* What is found if `p` is moved along one axis. It is then moved back. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static sample moved_sample(const padding *source, position *p, int axis, int64_t to)
{
    const int64_t from = p->at[axis];
    p->at[axis] = to;
    const sample found = padded_sample(source, p);
    p->at[axis] = from;
    return found;
}

/* Each border says what lies outside in terms of positions nearer the array. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static sample padded_sample(const padding *source, position *p)
{
    const stencl_array *array = &source->array;
    for (int axis = 0; axis < array->ndim; axis++) {
        const int64_t i = p->at[axis];
        const int64_t first = -array->before[axis];
        const int64_t last = array->shape[axis] + array->after[axis] - 1;
        if (i >= first && i <= last)
            continue;
        const int64_t edge = i < first ? first : last;
        const int64_t inward = i < first ? 1 : -1;
        const int64_t mirrored = first == last ? edge : 2 * edge - i;
        switch (source->borders[axis]) {
        case STENCL_BORDER_CONSTANT: return stored(source, source->constant);
        case STENCL_BORDER_WRAP:
            return moved_sample(source, p, axis, i + inward * (last - first + 1));
        case STENCL_BORDER_SYMMETRIC: return moved_sample(source, p, axis, 2 * edge - i - inward);
        case STENCL_BORDER_REFLECT101: return moved_sample(source, p, axis, mirrored);
        case STENCL_BORDER_EXTRAPOLATE: {
            const sample a = moved_sample(source, p, axis, edge);
            if (first == last)
                return a;
            const sample b = moved_sample(source, p, axis, mirrored);
            return (sample){2 * a.value - b.value, 2 * a.mass + b.mass};
        }
        default: return moved_sample(source, p, axis, edge);
        }
    }
    return stored(source, element_read(array, p));
}

field field_pad(const filter *f, const stencl_array *array, const position *radius)
{
    const padding source = padding_of(f, array);
    field result = field_around(array->ndim, array->shape, radius, 2);
    for (int axis = 0; axis < array->ndim; axis++)
        result.roundings += source.borders[axis] == STENCL_BORDER_EXTRAPOLATE ||
                            source.borders[axis] == STENCL_BORDER_CONSTANT;
    sample *next = result.samples;
    position p = {0};
    do {
        position from = {0};
        for (int axis = 0; axis < result.ndim; axis++)
            from.at[axis] = p.at[axis] - radius->at[axis];
        *next++ = padded_sample(&source, &from);
    } while (position_next(&p, result.ndim, result.shape));
    return result;
}

static int64_t flat_index(const field *of, const position *p)
{
    int64_t index = 0;
    for (int axis = 0; axis < of->ndim; axis++)
        index = index * of->shape[axis] + p->at[axis];
    return index;
}

field field_correlate(const field *padded, const taps *t, const position *radius)
{
    field result = field_around(padded->ndim, padded->shape, radius, -2);
    /* A term is rounded as a weight, as a product, and in all the sums but one. */
    result.roundings = padded->roundings + t->count + 1;
    int64_t *steps = allocate(t->count, sizeof *steps);
    for (int i = 0; i < t->count; i++)
        steps[i] = flat_index(padded, radius) + flat_index(padded, &t->list[i].offset);
    sample *next = result.samples;
    position p = {0};
    do {
        const sample *corner = padded->samples + flat_index(padded, &p);
        sample sum = {0, 0};
        for (int i = 0; i < t->count; i++) {
            sum.value += t->list[i].weight * corner[steps[i]].value;
            sum.mass += fabs(t->list[i].weight) * corner[steps[i]].mass;
        }
        *next++ = sum;
    } while (position_next(&p, result.ndim, result.shape));
    free(steps);
    return result;
}

field field_through_rows(field padded, const taps *rows, int count)
{
    for (int k = 0; k < count; k++) {
        position reach = {0};
        taps_reach(&rows[k], &reach);
        const field filtered = field_correlate(&padded, &rows[k], &reach);
        free(padded.samples);
        padded = filtered;
    }
    return padded;
}

field field_by_rows(const filter *f, const stencl_array *input, int derived)
{
    int axes[MAX_FILTERED_AXES];
    const int rank = filter_axes(f, axes);
    taps rows[MAX_FILTERED_AXES];
    position radius = {0};
    for (int k = 0; k < rank; k++) {
        rows[k] = taps_of_row(f, k, k == derived);
        taps_reach(&rows[k], &radius);
    }
    const field result = field_through_rows(field_pad(f, input, &radius), rows, rank);
    for (int k = 0; k < rank; k++)
        free(rows[k].list);
    return result;
}

static int64_t wrapped(int64_t i, int64_t n)
{
    return (i % n + n) % n;
}

/* Row i, column j of the n by n matrix: the weights of the taps at i that end up reading j. */
static sample matrix_entry(const taps *row, int axis, stencl_border border, int64_t n, int64_t i,
                           int64_t j)
{
    sample entry = {0, 0};
    for (int t = 0; t < row->count; t++) {
        int64_t source = i + row->list[t].offset.at[axis];
        if (border == STENCL_BORDER_WRAP)
            source = wrapped(source, n);
        else if (border != STENCL_BORDER_CONSTANT)
            source = source < 0 ? 0 : source >= n ? n - 1 : source;
        if (source == j) {
            entry.value += row->list[t].weight;
            entry.mass += fabs(row->list[t].weight);
        }
    }
    return entry;
}

field field_transposed(const filter *f, const stencl_array *array, const taps *row, int k)
{
    int axes[MAX_FILTERED_AXES];
    filter_axes(f, axes);
    const int axis = axes[k];
    const padding source = padding_of(f, array);
    const int64_t before = array->before[axis];
    const int64_t n = before + array->shape[axis] + array->after[axis];
    position radius = {0};
    taps_reach(row, &radius);
    const int64_t band = 2 * radius.at[axis] + 1;

    field result = field_around(array->ndim, array->shape, &radius, 0);
    result.roundings = 2 * row->count + 1;
    sample *sum = result.samples;
    position p = {0};
    do {
        /* Column j is zero outside the band of rows around j, taken cyclically. */
        const int64_t j = before + p.at[axis];
        for (int64_t step = 0; step < band && step < n; step++) {
            const int64_t i = wrapped(j - radius.at[axis] + step, n);
            const sample entry = matrix_entry(row, axis, source.borders[axis], n, i, j);
            const sample x = moved_sample(&source, &p, axis, i - before);
            sum->value += entry.value != 0 ? entry.value * x.value : 0;
            sum->mass += isfinite(x.mass) ? entry.mass * x.mass : 0;
        }
        sum++;
    } while (position_next(&p, result.ndim, result.shape));
    return result;
}

void field_add(field *sum, field term)
{
    sum->roundings = 1 + (term.roundings > sum->roundings ? term.roundings : sum->roundings);
    for (int64_t i = shape_count(term.ndim, term.shape) - 1; i >= 0; i--) {
        sum->samples[i].value += term.samples[i].value;
        sum->samples[i].mass += term.samples[i].mass;
    }
    free(term.samples);
}
