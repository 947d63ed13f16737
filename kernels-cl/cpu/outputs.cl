/* What becomes of a row that a stage has computed: it is stored, reduced, or given its borders for
 * the next stage. */
#pragma once

#include "common/reductions.cl"
#include "cpu/inputs.cl"

INLINE void store_adjacent(const kernel_job *job, const tile *t, int port, GLOBAL char *to,
                           SCRATCH const real *from, int count)
{
    if (!job->arguments->streaming) {
        WITH_TYPE(PORT(port).type, store_run(type, to, from, count))
        return;
    }
    WITH_TYPE(PORT(port).type, stream_run(type, to, from, count))
    /* A row's ends share cache lines with its neighbours, and go through the cache. */
    const int axis = LAYOUT(t)->height == 1 ? AXIS_Z : AXIS_Y;
    const size_t next = (size_t)to + (size_t)((ROWS.block[axis] + 1) * stride_of(job, port, axis));
    const size_t next_end = next + (size_t)count * (size_t)type_size(PORT(port).type);
    if (next % CACHE_LINE != 0)
        PREFETCH(next);
    if (next_end % CACHE_LINE != 0)
        PREFETCH(next_end);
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

INLINE void store_row(const kernel_job *job, const tile *t, int output, SCRATCH const real *results,
                      int z, int y)
{
    const int port = OUTPUT(output).port;
    const int count = t->width * FORM.channels;
    GLOBAL char *to = array_row(job, t, port, OUTPUT(output).component, z, y);
    if (PORT(port).interleaved) {
        if (OUTPUT(output).component > 0)
            return;
        SCRATCH real *mixed = scratch_row(t, LAYOUT(t)->first_spare) - LAYOUT(t)->lead;
        if (PORT(port).components == 2)
            interleave(mixed, results, 2, LAYOUT(t)->pitch, count);
        else
            interleave(mixed, results, 3, LAYOUT(t)->pitch, count);
        store_adjacent(job, t, port, to, mixed, count * PORT(port).components);
    } else if (PORT(port).step == 1) {
        store_adjacent(job, t, port, to, results, count);
    } else {
        WITH_TYPE(PORT(port).type, store_scattered(job, type, port, to, results, t->width))
    }
}

/* A task's share of a reduction, in LANES parts. */
INLINE SCRATCH real *reduced_lanes(const kernel_job *job, const tile *t, int output)
{
    (void)job;
    return scratch_row(t, LAYOUT(t)->first_reduced + output - FIRST_REDUCTION);
}

INLINE void reduce_row(int reduction, SCRATCH real *RESTRICT totals,
                       SCRATCH const real *RESTRICT from, int count)
{
    const int whole = count / LANES * LANES;
    if (whole > 0) {
        real_vector part = LOAD_VECTOR(REAL, from);
        for (i64 i = LANES; i < whole; i += LANES)
            part = REDUCED(reduction, part, LOAD_VECTOR(REAL, from + i));
        STORE_VECTOR(REAL, totals, REDUCED(reduction, LOAD_VECTOR(REAL, totals), part));
    }
    for (int i = whole; i < count; i++)
        totals[i - whole] = REDUCED(reduction, totals[i - whole], from[i]);
}

/* Beyond the array, a stage has computed from its inputs' borders. That gives the next stage's own
 * border, bit for bit, unless that is a constant. */
INLINE void pad_with_constant(const kernel_job *job, const tile *t, int input, SCRATCH real *row,
                              int z, int y)
{
    const int margin = LAYOUT(t)->rings[input].margin[AXIS_X];
    const int pixels = t->width + 2 * margin;
    const i64 index = job->arguments->before[AXIS_X] + t->x - margin;
    int first = 0;
    int end = pixels;
    if (IS_BORDER(FORM.border[AXIS_X], CONSTANT)) {
        first = clamped(-index, 0, pixels);
        end = clamped(job->arguments->length[AXIS_X] - index, first, pixels);
    }
    if (is_constant(job, AXIS_Z, fold(job, AXIS_Z, t->z + z)) ||
        is_constant(job, AXIS_Y, fold(job, AXIS_Y, t->y + y)))
        first = end;
    row -= (i64)margin * FORM.channels;
    fill_run(row, first * FORM.channels, border_value(job, input));
    fill_run(row + (i64)end * FORM.channels, (pixels - end) * FORM.channels,
             border_value(job, input));
}

INLINE void finish_row(const kernel_job *job, const tile *t, const bundle *b, int output, int row)
{
    SCRATCH real *results = output_row(job, t, b, output, row);
    const int z = b->z + row_offset(job, b->stage, AXIS_Z, row);
    const int y = b->y + row_offset(job, b->stage, AXIS_Y, row);
    if (OUTPUT(output).feeds != NONE)
        pad_with_constant(job, t, OUTPUT(output).feeds, results, z, y);
    else if (output >= FIRST_REDUCTION)
        reduce_row(OUTPUT(output).reduction, reduced_lanes(job, t, output), results,
                   t->width * FORM.channels);
    else
        store_row(job, t, output, results, z, y);
}
