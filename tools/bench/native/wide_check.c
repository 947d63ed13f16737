#include "wide_check.h"

#include "estimate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const double WIDEST_FOR_REFERENCE = 2;

/* A row of taps at one point. Those beyond the array fall on its end, as the border clamps. */
typedef struct folded_row {
    int64_t first;
    int64_t count;
    sample *weights;
} folded_row;

bool wide_check_applies(const job *task)
{
    const workload *work = task->work;
    const filter *f = &task->filter;
    return (f->kind == FILTER_GAUSSIAN || f->kind == FILTER_LAPLACIAN) &&
           f->options.sigma > WIDEST_FOR_REFERENCE && f->options.border == STENCL_BORDER_DEFAULT &&
           work->rank > 1 && !work->channels && !work->shift &&
           work->input_dtype == STENCL_FLOAT32 && work->output_dtype == STENCL_FLOAT32;
}

static int64_t clamped(int64_t index, int64_t length)
{
    return index < 0 ? 0 : index < length ? index : length - 1;
}

static folded_row fold(const taps *row, int axis, int64_t at, int64_t length)
{
    position radius = {0};
    taps_reach(row, &radius);
    folded_row folded = {.first = clamped(at - radius.at[axis], length)};
    folded.count = clamped(at + radius.at[axis], length) - folded.first + 1;
    folded.weights = allocate(folded.count, sizeof(sample));
    for (const tap *t = row->list; t < row->list + row->count; t++) {
        sample *weight = &folded.weights[clamped(at + t->offset.at[axis], length) - folded.first];
        weight->value += t->weight;
        weight->mass += fabs(t->weight);
    }
    return folded;
}

/* Fills `line`, from `first` up to `end`, with the input filtered along all axes but the last. */
static void filter_slow_axes(const job *task, const taps *rows, const int64_t *start, int64_t first,
                             int64_t end, sample *line)
{
    const int64_t *shape = task->work->shape;
    const int y = task->work->rank - 2;
    const folded_row down = fold(&rows[y], y, start[y], shape[y]);
    sample one = {1, 1};
    const folded_row deep = y ? fold(&rows[0], 0, start[0], shape[0]) : (folded_row){0, 1, &one};
    const float *input = (const void *)task->bench->input.host;
    for (int64_t i = 0; i < deep.count; i++)
        for (int64_t j = 0; j < down.count; j++) {
            const float *row =
                input + ((deep.first + i) * shape[y] + down.first + j) * shape[y + 1];
            const double value = deep.weights[i].value * down.weights[j].value;
            const double mass = deep.weights[i].mass * down.weights[j].mass;
            for (int64_t x = first; x < end; x++) {
                line[x].value += value * (double)row[x];
                line[x].mass += mass * fabs((double)row[x]);
            }
        }
    free(down.weights);
    if (y)
        free(deep.weights);
}

/* The product of one row for each axis, with the derivative along number `derived`. */
static field term(const job *task, int derived, const int64_t *start, int64_t length)
{
    const int x = task->work->rank - 1;
    const int64_t width = task->work->shape[x];
    field result = {.ndim = 1, .shape = {length}, .samples = allocate(length, sizeof(sample))};
    taps rows[MAX_FILTERED_AXES] = {0};
    position radius = {0};
    for (int axis = 0; axis <= x; axis++) {
        rows[axis] = taps_of_row(&task->filter, axis, axis == derived);
        taps_reach(&rows[axis], &radius);
        result.roundings += rows[axis].count + 1;
    }
    sample *line = allocate(width, sizeof *line);
    filter_slow_axes(task, rows, start, clamped(start[x] - radius.at[x], width),
                     clamped(start[x] + length - 1 + radius.at[x], width) + 1, line);
    for (int64_t i = 0; i < length; i++)
        for (const tap *t = rows[x].list; t < rows[x].list + rows[x].count; t++) {
            const sample read = line[clamped(start[x] + i + t->offset.at[x], width)];
            result.samples[i].value += t->weight * read.value;
            result.samples[i].mass += fabs(t->weight) * read.mass;
        }
    free(line);
    for (int axis = 0; axis <= x; axis++)
        free(rows[axis].list);
    return result;
}

bool wide_check(const job *task, const int64_t *start, int64_t length, const float *found,
                complaint *why)
{
    field sum = term(task, 0, start, length);
    for (int axis = 1; axis < task->work->rank && task->filter.kind == FILTER_LAPLACIAN; axis++)
        field_add(&sum, term(task, axis, start, length));
    bool right = true;
    for (int64_t i = 0; i < length && right; i++) {
        const estimate e = estimate_sample(&sum, i, STENCL_FLOAT32);
        const double actual = (double)found[i];
        right = estimate_allows(e, &task->filter.options, STENCL_FLOAT32, STENCL_FLOAT32, actual);
        if (!right)
            (void)snprintf(why->text, sizeof why->text, "point %lld is %.9g, not %.9g +- %.2g",
                           (long long)i, actual, e.value, e.error);
    }
    free(sum.samples);
    return right;
}
