/* What becomes of a row that a stage has computed: it is stored, reduced, or given its borders for
 * the next stage. */
#pragma once

#include "common/arithmetic.cl"
#include "cpu/edges.cl"
#include "cpu/inputs.cl"

INLINE sink sink_in(const kernel_job *job, int port, GLOBAL char *array, SCRATCH real *scratch,
                    int count)
{
    sink made = {0};
    WITH_TYPE(PORT(port).type,
              made = sink_for(type, array, scratch, count, job->arguments->streaming))
    return made;
}

/* Stores a row's `count` numbers, but for its middle if that is done. */
INLINE void drain(const kernel_job *job, const tile *t, int port, sink from, int count,
                  bool lacks_middle)
{
    if (lacks_middle && from.streaming)
        WITH_TYPE(PORT(port).type, store_middle(type, from, true))
    else if (lacks_middle)
        WITH_TYPE(PORT(port).type, store_middle(type, from, false))
    if (from.end - from.first == count)
        return;
    WITH_TYPE(PORT(port).type, store_ends(type, from, count))
    /* A row's ends share cache lines with its neighbours, and go through the cache. */
    const int axis = LAYOUT(t)->height == 1 ? AXIS_Z : AXIS_Y;
    const size_t next = (size_t)from.array + (size_t)(ROWS.rows_ahead * stride_of(job, port, axis));
    const size_t next_end = next + (size_t)count * (size_t)type_size(PORT(port).type);
    if (next % CACHE_LINE != 0)
        PREFETCH(next);
    if (next_end % CACHE_LINE != 0)
        PREFETCH(next_end);
}

INLINE sink sink_of(const kernel_job *job, const tile *t, const current_row *r, int output)
{
    const int port = OUTPUT(output).port;
    return sink_in(job, port, stored_row(job, t, output, r->z, r->y), r->outputs[output],
                   t->width * FORM.channels);
}

INLINE void interleave(SCRATCH real *RESTRICT to, SCRATCH const real *RESTRICT rows, int row_count,
                       int pitch, int count)
{
    VECTORISE
    for (i64 i = 0; i < count; i++) {
        FOR_EACH (row, 0, row_count)
            to[i * row_count + row] = rows[(i64)row * pitch + i];
    }
}

INLINE void store_scattered(const kernel_job *job, int type, int port, GLOBAL char *to,
                            SCRATCH const real *results, int pixels)
{
    const i64 x_stride = stride_of(job, port, AXIS_X);
    const i64 channel_stride = stride_of(job, port, AXIS_CHANNEL);
    for (int channel = 0; channel < FORM.channels; channel++)
        for (i64 pixel = 0; pixel < pixels; pixel++)
            store_element(type, to + pixel * x_stride + channel * channel_stride,
                          results[pixel * FORM.channels + channel]);
}

INLINE void store_row(const kernel_job *job, const tile *t, const current_row *r, int output)
{
    const int port = OUTPUT(output).port;
    const int count = t->width * FORM.channels;
    GLOBAL char *to = stored_row(job, t, output, r->z, r->y);
    if (PORT(port).step == 1) {
        drain(job, t, port, sink_in(job, port, to, r->outputs[output], count), count, true);
    } else if (!PORT(port).interleaved) {
        WITH_TYPE(PORT(port).type,
                  store_scattered(job, type, port, to, r->outputs[output], t->width))
    } else if (OUTPUT(output).component == 0) {
        SCRATCH real *mixed = scratch_row(t, LAYOUT(t)->first_spare) - LAYOUT(t)->lead;
        const int total = count * PORT(port).components;
        if (PORT(port).components == 2)
            interleave(mixed, r->outputs[output], 2, LAYOUT(t)->pitch, count);
        else
            interleave(mixed, r->outputs[output], 3, LAYOUT(t)->pitch, count);
        drain(job, t, port, sink_in(job, port, to, mixed, total), total, true);
    }
}

/* Many short chains keep both the rounding errors and the waits small. */
INLINE tally reduce_run(int reduction, SCRATCH const real *from, int count)
{
    enum { CHAINS = 64, LAST_CHAINS = LANES, WIDTH = sizeof(value) / sizeof(real) };
    union {
        value values[CHAINS / WIDTH];
        real numbers[CHAINS];
    } chains;
    FOR_EACH (i, 0, CHAINS / WIDTH)
        chains.values[i] = reduction_start(reduction);
    const int whole = count / CHAINS * CHAINS;
    DO_NOT_UNROLL
    for (i64 first = 0; first < whole; first += CHAINS)
        FOR_EACH (i, 0, CHAINS / WIDTH)
            chains.values[i] =
                REDUCED(reduction, chains.values[i], LOAD_VALUE(from + first + i * WIDTH));
    UNROLL
    for (int reach = CHAINS / WIDTH / 2; reach * WIDTH >= LAST_CHAINS; reach /= 2)
        FOR_EACH (i, 0, reach)
            chains.values[i] = REDUCED(reduction, chains.values[i], chains.values[i + reach]);
    running_total row = start_total(reduction);
    FOR_EACH (i, 0, LAST_CHAINS)
        add_to_total(reduction, &row, chains.numbers[i]);
    KEEP_SMALL
    for (int i = whole; i < count; i++)
        add_to_total(reduction, &row, from[i]);
    return final_total(row);
}

INLINE void reduce_row(int reduction, running_total *so_far, SCRATCH const real *from, int count)
{
    add_to_total(reduction, so_far,
                 reduction == REDUCE_SUM       ? reduce_run(REDUCE_SUM, from, count)
                 : reduction == REDUCE_MINIMUM ? reduce_run(REDUCE_MINIMUM, from, count)
                                               : reduce_run(REDUCE_MAXIMUM, from, count));
}

INLINE_AS_IS void finish_row(const kernel_job *job, const tile *t, const current_row *r, int output)
{
    if (OUTPUT(output).feeds != NONE)
        give_borders(job, t, output, r->z, r->y);
    else if (HAS_REDUCTIONS && output >= FIRST_REDUCTION)
        reduce_row(OUTPUT(output).reduction, &t->totals[output], r->outputs[output],
                   t->width * FORM.channels);
    else
        store_row(job, t, r, output);
}
