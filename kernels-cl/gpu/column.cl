/* Reading and writing a few rows of one column of an array. Neighbouring threads have neighbouring
 * columns, so these accesses are coalesced whatever the alignment. */
#pragma once

#include "gpu/threads.cl"

/* Only a program that samples its edges has strides that need 64 bits. */
INLINE GLOBAL char *rows_below(GLOBAL char *address, int rows, i64 stride)
{
    return address + (SAMPLES_EDGES ? rows * stride : WIDE_PRODUCT(rows, (int)stride));
}

/* An input's column through a corner, which may lie beyond the array on z and x. */
typedef struct column {
    int input;
    corner at;
    GLOBAL char *top; /* its element in the region's first row */
    i64 stride;
    int first_inside, end_inside; /* the rows that need no border */
    bool is_constant;             /* all of it */
} column;

INLINE column find_column(const kernel_job *job, int input, corner at)
{
    enum { FAR_AWAY = 0x7f000000 };
    const int port = INPUT(input).port;
    const i64 before = job->arguments->before[AXIS_Y];
    const folded on_z = fold(job, AXIS_Z, at.on[AXIS_Z]);
    const folded on_x = fold(job, AXIS_X, at.on[AXIS_X]);
    column c;
    c.input = input;
    c.at = at;
    c.top = origin_of(job, port, INPUT(input).component, &at) +
            on_z.position * stride_of(job, port, AXIS_Z) +
            on_x.position * long_x_stride_of(job, port);
    c.stride = stride_of(job, port, AXIS_Y);
    c.is_constant = is_constant(job, AXIS_Z, on_z) || is_constant(job, AXIS_X, on_x);
    c.first_inside = clamped(-before, -FAR_AWAY, 0);
    c.end_inside = clamped(job->arguments->length[AXIS_Y] - before, 0, FAR_AWAY);
    if (c.is_constant || turn_count(job, AXIS_Z, on_z) + turn_count(job, AXIS_X, on_x) > 0)
        c.end_inside = -FAR_AWAY;
    return c;
}

INLINE real load_row(const column *c, int row)
{
    return load_element(PORT(INPUT(c->input).port).type, rows_below(c->top, row, c->stride));
}

/* Folds in 32 bits, with no branch. */
INLINE void fold_rows(const kernel_job *job, int first, int count, int *rows)
{
    const int border = FORM.border[AXIS_Y];
    const int before = (int)job->arguments->before[AXIS_Y];
    const int length = (int)job->arguments->length[AXIS_Y];
    const int period = border_period(border, length);
    int index = border_repeats(border) ? phase_in(period, before + first) : before + first;
    FOR_EACH (i, 0, LONGEST_BATCH) {
        if (i < count)
            rows[i] = FOLD_ONCE(border, index, length) - before;
        index = border_repeats(border) && index + 1 == period ? 0 : index + 1;
    }
}

/* Loads `count` rows, from `distance` below the column's corner. All are in flight at once. */
INLINE void load_column(const kernel_job *job, const column *c, int distance, int count, real *to)
{
    const int first = c->at.on[AXIS_Y] + distance;
    const bool needs_no_border = first >= c->first_inside && first + count <= c->end_inside;
    if (SAMPLES_EDGES && !needs_no_border) {
        real sampled[LONGEST_BATCH];
        DO_NOT_UNROLL
        for (int i = 0; i < count; i++)
            sampled[i] = sample(job, c->at, c->input, 0, distance + i, 0);
        FOR_EACH (i, 0, LONGEST_BATCH)
            if (i < count)
                to[i] = sampled[i];
        return;
    }
    int rows[LONGEST_BATCH];
    FOR_EACH (i, 0, LONGEST_BATCH)
        rows[i] = first + i;
    if (RARELY(!needs_no_border))
        fold_rows(job, first, count, rows);
    FOR_EACH (i, 0, LONGEST_BATCH) {
        if (i >= count)
            continue;
        const real number = load_row(c, rows[i]);
        const bool is_beyond = IS_BORDER(FORM.border[AXIS_Y], CONSTANT) && rows[i] != first + i;
        to[i] = c->is_constant || is_beyond ? border_value(job, c->input) : number;
    }
}

/* An input with no loop has no neighbours, so this keeps to the region's own rows. */
INLINE void load_centres(const kernel_job *job, const column *c, int count, real *to)
{
    FOR_EACH (i, 0, LONGEST_BATCH)
        if (i < count)
            to[i] = load_row(c, smaller(c->at.on[AXIS_Y] + i, size_on(job, AXIS_Y) - 1));
}

/* An output's column, from the row that is stored next. */
typedef struct column_sink {
    GLOBAL char *next;
    int rows_left; /* in the region */
} column_sink;

INLINE column_sink find_sink(const kernel_job *job, int output, const corner *at)
{
    const column_sink found = {address_of(job, OUTPUT(output).port, OUTPUT(output).component, at),
                               size_on(job, AXIS_Y) - at->on[AXIS_Y]};
    return found;
}

/* Stores as many of `count` rows as the region has, which is at least one. */
INLINE void store_column(const kernel_job *job, int output, column_sink *to, int count,
                         const real *from)
{
    const int type = PORT(OUTPUT(output).port).type;
    const i64 stride = stride_of(job, OUTPUT(output).port, AXIS_Y);
    FOR_EACH (i, 0, SLIDE)
        if (i < count && (i == 0 || i < to->rows_left))
            store_element(type, rows_below(to->next, i, stride), from[i]);
    to->next = rows_below(to->next, count, stride);
    to->rows_left -= count;
}
