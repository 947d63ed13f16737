/* Filling the rings of a tile from its arrays, and asking for the memory that comes next. */
#pragma once

#include "cpu/tile.cl"

#define RUN_CHANNELS FORM.channels
#include "common/gather.cl"

/* The pixels of a run that lie beyond one end of the row. */
INLINE void gather_beyond(const kernel_job *job, const pixel_run *r, SCRATCH real *to,
                          GLOBAL const char *row, int first, int end)
{
    KEEP_SMALL
    for (i64 pixel = first; pixel < end; pixel++)
        gather_pixel(job, r->input, to + pixel * FORM.channels, row, r->x + pixel);
}

INLINE void load_rows(int type, SCRATCH real *to, i64 pitch, GLOBAL const char *from, i64 stride,
                      int step, int count, int rows)
{
    for (int row = 0; row < rows; row++)
        load_run(type, to + row * pitch, from + row * stride, step, count);
}

/* Gathers the run from a row that is in the array, and from those that follow it on y. */
INLINE void gather_rows(const kernel_job *job, const pixel_run *r, SCRATCH real *to,
                        GLOBAL const char *row, int rows)
{
    const int port = INPUT(r->input).port;
    const i64 stride = stride_of(job, port, AXIS_Y);
    const i64 index = job->arguments->before[AXIS_X] + r->x;
    const int first = clamped(-index, 0, r->pixels);
    const int end = clamped(job->arguments->length[AXIS_X] - index, first, r->pixels);
    if (PORT(port).step != 0 && first < end)
        WITH_TYPE(PORT(port).type,
                  load_rows(type, to + (i64)first * FORM.channels, r->spare_pitch,
                            row + (r->x + first) * stride_of(job, port, AXIS_X), stride,
                            PORT(port).step, (end - first) * FORM.channels, rows))
    const bool fills = !border_repeats(FORM.border[AXIS_X]) && FORM.channels == 1 && first < end;
    const bool clamps = IS_BORDER(FORM.border[AXIS_X], CLAMP);
    for (; rows > 0; rows--, to += r->spare_pitch, row += stride) {
        for (i64 pixel = first; PORT(port).step == 0 && pixel < end; pixel++)
            for (int channel = 0; channel < FORM.channels; channel++)
                to[pixel * FORM.channels + channel] =
                    load_at(job, port, row, r->x + pixel, channel);
        if (fills) {
            fill_run(to, first, clamps ? to[first] : border_value(job, r->input));
            fill_run(to + end, r->pixels - end, clamps ? to[end - 1] : border_value(job, r->input));
        } else {
            gather_beyond(job, r, to, row, 0, first);
            gather_beyond(job, r, to, row, end, r->pixels);
        }
    }
}

INLINE void gather_row(const kernel_job *job, const pixel_run *r, SCRATCH real *to,
                       GLOBAL const char *row)
{
    gather_rows(job, r, to, row, 1);
}

/* Gathers rows of the tile, from `first` to `beyond` pixels past its width. It takes at least one,
 * and at most `most`, and gives their number. */
INLINE_AS_IS int gather_tile_rows(const kernel_job *job, const tile *t, int input, SCRATCH real *to,
                                  int z, int y, int most, int first, int beyond)
{
    const int port = INPUT(input).port;
    const pixel_run r = {input,
                         t->input_corners[input] - bytes_to(job, port, t->z, t->y, t->x),
                         t->x + first,
                         t->width + beyond - first,
                         scratch_row(t, LAYOUT(t)->first_spare) - LAYOUT(t)->lead,
                         LAYOUT(t)->pitch};
    /* Where the form is data, rows that need no borders gain by going together. */
    if (FORM_IS_BAKED || !is_inside(job, AXIS_Z, t->z + z) || !is_inside(job, AXIS_Y, t->y + y)) {
        gather(job, &r, to, t->z + z, t->y + y);
        return 1;
    }
    const i64 index = job->arguments->before[AXIS_Y] + t->y + y;
    const int rows = clamped(job->arguments->length[AXIS_Y] - index, 1, most);
    gather_rows(job, &r, to, t->input_corners[input] + bytes_to(job, port, z, y, -t->x), rows);
    return rows;
}

#define IS_GATHERED(input)                                                                         \
    (INPUT(input).port != NONE && INPUT(input).holder == (input) && !ROWS.gathers_taps)

/* From the tile's corner in an array to the row that comes a step or more after row `y` of plane
 * `z`, where rows go `margin` beyond the tile. It may be out of bounds, as a hint may. */
INLINE size_t upcoming_offset(const kernel_job *job, const tile *t, int port, int z, int y,
                              int margin)
{
    i64 x = 0;
    if (t->depth == 1 && t->height == 1 && LAYOUT(t)->margin[AXIS_Z] == 0) {
        x = 2 * (i64)LAYOUT(t)->width;
    } else if (LAYOUT(t)->height == 1) {
        z += ROWS.rows_ahead;
    } else if ((y += ROWS.rows_ahead) >= t->height + margin) {
        y -= t->height + 2 * margin;
        z += ROWS.block[AXIS_Z];
    }
    return (size_t)bytes_to(job, port, z, y, x);
}

/* That row's address, for the row of an input that a step gathers with its stage's row `y` of
 * plane `z`. It prefetches the two margins of `rows` rows from there. */
INLINE size_t upcoming_input(const kernel_job *job, const tile *t, int input, int z, int y,
                             int rows)
{
    const int port = INPUT(input).port;
    const int margin_y = RING(t, input)->margin[AXIS_Y];
    z += RING(t, input)->margin[AXIS_Z] - LAYOUT(t)->stage_margins[INPUT(input).stage][AXIS_Z];
    y += margin_y - LAYOUT(t)->stage_margins[INPUT(input).stage][AXIS_Y];
    const size_t start =
        (size_t)t->input_corners[input] + upcoming_offset(job, t, port, z, y, margin_y);
    const size_t pixel = (size_t)FORM.channels * (size_t)type_size(PORT(port).type);
    const size_t margin = (size_t)smaller(RING(t, input)->margin[AXIS_X], t->width) * pixel;
    for (int row = 0; row < rows; row++) {
        const size_t first = start + (size_t)bytes_to(job, port, 0, row, 0);
        KEEP_SMALL
        for (size_t at = 0; at <= margin; at += CACHE_LINE) {
            PREFETCH(first - 1 - at);
            PREFETCH(first + (size_t)t->width * pixel + at);
        }
    }
    return start;
}

/* Gathers a step's rows of one input. Its stage prefetches among its arithmetic, so that
 * memory is busy all the while. It is only done here until that stage has started. */
SHARED_BY_INPUTS void gather_block(const kernel_job *job, const tile *t, int input)
{
    const int margin_z = RING(t, input)->margin[AXIS_Z];
    const int margin_y = RING(t, input)->margin[AXIS_Y];
    const int margin_x = RING(t, input)->margin[AXIS_X];
    const int bytes = t->width * FORM.channels * type_size(PORT(INPUT(input).port).type);
    const int top = t->step_y + margin_y;
    const int front = t->step_z + margin_z;
    const int end_z = smaller(front + ROWS.block[AXIS_Z], t->depth + margin_z);
    const int end_y = smaller(top + ROWS.block[AXIS_Y], t->height + margin_y);
    const int stage_z = LAYOUT(t)->stage_margins[INPUT(input).stage][AXIS_Z];
    const int stage_y = LAYOUT(t)->stage_margins[INPUT(input).stage][AXIS_Y];
    const bool has_started = t->step_z + ROWS.block[AXIS_Z] > -2 * stage_z &&
                             t->step_y + ROWS.block[AXIS_Y] > -2 * stage_y;
    DO_NOT_UNROLL
    for (int z = LARGER(front, -margin_z); z < end_z; z++) {
        DO_NOT_UNROLL
        for (int y = LARGER(top, -margin_y), rows; y < end_y; y += rows) {
            SCRATCH real *to = input_row(t, input, z, y) - (i64)margin_x * FORM.channels;
            rows = gather_tile_rows(job, t, input, to, z, y, has_started ? end_y - y : 1, -margin_x,
                                    margin_x);
            if (has_started)
                continue;
            const size_t start =
                upcoming_input(job, t, input, z - margin_z + stage_z, y - margin_y + stage_y, 1);
            KEEP_SMALL
            for (int at = 0; at < bytes; at += CACHE_LINE)
                PREFETCH(start + (size_t)at);
        }
    }
}
