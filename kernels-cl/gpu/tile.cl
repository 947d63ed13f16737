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

INLINE GROUP_POINTER real *result_place(const tile *t, int plane, int row, int column)
{
    return t->planes + (plane * TILE_ROWS + row) * (TILE_COLUMNS + 1) + column;
}

/* Passes the last stage's results through local memory, so that they are stored by columns. */
INLINE void store_tile(const kernel_job *job, const tile *t, real results[OUTPUT_COUNT][SLIDE])
{
    const int first = STAGE(LAST_STAGE).first_output;
    GROUP_BARRIER();
    FOR_EACH (output, first, OUTPUT_COUNT)
        FOR_EACH (i, 0, SLIDE)
            *result_place(t, output - first, t->row, t->column + i) = results[output][i];
    GROUP_BARRIER();
    FOR_EACH (round, 0, SLIDE / TILE_BATCH) {
        const int task = round * GROUP_ITEMS + (int)INDEX_IN_GROUP;
        const int row = task / TILE_COLUMNS * TILE_BATCH;
        const int column = task % TILE_COLUMNS;
        const corner at = moved(t->at, 0, row, column);
        FOR_EACH (output, first, OUTPUT_COUNT) {
            real numbers[TILE_BATCH];
            FOR_EACH (i, 0, TILE_BATCH)
                numbers[i] = *result_place(t, output - first, row + i, column);
            if (column < t->width)
                store_column(job, output, &at, TILE_BATCH, numbers);
        }
    }
}
