/* A work-group's tile: TILE_ROWS rows of the region, and planes of local memory that hold them.
 *
 * Threads own points in two ways. To move them, a thread has TILE_BATCH rows of one column. To
 * slide along x it has SLIDE points of one row, and its neighbours have the rows below, which an
 * odd pitch puts in other banks. */
#pragma once

#include "gpu/slides.cl"

enum {
    TILE_COLUMNS = GROUP_ITEMS / TILE_ROWS * SLIDE,
    TILE_BATCH = SLIDE < TILE_ROWS ? SLIDE : TILE_ROWS
};

typedef struct tile {
    GROUP_POINTER real *planes;
    corner at;
    int width;       /* of the region's points in it */
    int row, column; /* of the first point that this thread slides */
    bool slides;     /* that point is in the region */
} tile;

INLINE tile find_tile(const kernel_job *job, GROUP_POINTER real *planes)
{
    tile t;
    t.planes = planes;
    t.at = find_corner(job, GROUP_INDEX, 1, TILE_ROWS, job->arguments->tile_width);
    t.width = smaller(job->arguments->tile_width, size_on(job, AXIS_X) - t.at.on[AXIS_X]);
    t.row = (int)(INDEX_IN_GROUP % TILE_ROWS);
    t.column = (int)(INDEX_IN_GROUP / TILE_ROWS) * SLIDE;
    t.slides = t.column < t.width && t.at.on[AXIS_Y] + t.row < size_on(job, AXIS_Y);
    return t;
}

INLINE GROUP_POINTER real *tile_place(const tile *t, int plane, int row, int column)
{
    return t->planes + (plane * TILE_ROWS + row) * TILE_PITCH + column;
}

INLINE corner moved(corner at, int z, int y, int x)
{
    at.on[AXIS_Z] += z;
    at.on[AXIS_Y] += y;
    at.on[AXIS_X] += x;
    return at;
}

/* The line through this thread's points, as far from their own place as `rows` and `columns`. */
INLINE line tile_line(const tile *t, int plane, int rows, int columns)
{
    line l;
    l.is_in_tile = true;
    l.in_tile = tile_place(t, plane, t->row + rows, t->column + columns);
    return l;
}

/* What the last stage has of an input: a kind of sum, or else its centres. */
enum { CENTRES = SUM_KINDS, PART_KINDS };
#define HAS_PART(input, part) ((part) == CENTRES ? INPUT(input).is_read : HAS_SUM(input, part))

/* Each part has a plane. A thread puts its SLIDE points there along a row, or takes one point. */
INLINE void pass_parts(const tile *t, input_sums *inputs, int row, int column, bool puts)
{
    GROUP_POINTER real *place = t->planes + row * (TILE_COLUMNS + 1) + column;
    FOR_EACH (input, STAGE(LAST_STAGE).first_input, INPUT_COUNT)
        FOR_EACH (part, 0, PART_KINDS) {
            if (!HAS_PART(input, part))
                continue;
            real *held = part == CENTRES ? inputs[input].centres : inputs[input].sums[part];
            if (puts) {
                FOR_EACH (i, 0, SLIDE)
                    place[i] = held[i];
            } else {
                held[0] = place[0];
            }
            place += TILE_ROWS * (TILE_COLUMNS + 1);
        }
}

INLINE void finish_points(const kernel_job *job, const tile *t, int row, int column,
                          column_sink *sinks)
{
    const int first = STAGE(LAST_STAGE).first_output;
    real results[OUTPUT_COUNT][POINTS_AT_ONCE];
    FOR_EACH (i, 0, POINTS_AT_ONCE) {
        input_sums inputs[INPUT_COUNT];
        pass_parts(t, inputs, row + i, column, false);
        const neighbourhood n = {job, inputs, 0};
        real own[OUTPUT_COUNT];
        point(LAST_STAGE, &n, own);
        FOR_EACH (output, first, OUTPUT_COUNT)
            results[output][i] = own[output];
    }
    FOR_EACH (output, first, OUTPUT_COUNT)
        store_column(job, output, &sinks[output], POINTS_AT_ONCE, results[output]);
}

/* Passes the last stage's sums through local memory, so that its points are computed and stored by
 * columns. A long point function is then a loop, and its code stays in the cache. */
INLINE_BARRIERS void finish_tile(const kernel_job *job, const tile *t, input_sums *inputs)
{
    GROUP_BARRIER();
    pass_parts(t, inputs, t->row, t->column, true);
    GROUP_BARRIER();
    FOR_EACH (round, 0, SLIDE / TILE_BATCH) {
        const int task = round * GROUP_ITEMS + (int)INDEX_IN_GROUP;
        const int row = task / TILE_COLUMNS * TILE_BATCH;
        const int column = task % TILE_COLUMNS;
        const corner at = moved(t->at, 0, row, column);
        column_sink sinks[OUTPUT_COUNT];
        FOR_EACH (output, STAGE(LAST_STAGE).first_output, OUTPUT_COUNT)
            sinks[output] = find_sink(job, output, &at);
        const int rows =
            column < t->width ? smaller(TILE_BATCH, size_on(job, AXIS_Y) - at.on[AXIS_Y]) : 0;
        DO_NOT_UNROLL
        for (int done = 0; done < TILE_BATCH && done < rows; done += POINTS_AT_ONCE)
            finish_points(job, t, row + done, column, sinks);
    }
}
