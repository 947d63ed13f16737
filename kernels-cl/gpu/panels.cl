/* Loops along x over an input that is in an array. A tile holds one panel of it at a time, so a
 * loop may have any length. Every work-item of the group calls these. */
#pragma once

#include "gpu/tile.cl"

/* Loads the tile's points, moved by a panel's offset and grown by its size, from column `first` of
 * the first plane. */
INLINE void load_panel(const kernel_job *job, const tile *t, int input, panel wanted, int first)
{
    const int rows = smaller(TILE_ROWS, size_on(job, AXIS_Y) - t->at.on[AXIS_Y]) + wanted.rows - 1;
    const u32 columns = (u32)(t->width + wanted.columns - 1);
    const u32 reciprocal = (1U << 24) / columns + 1; /* exact, since tasks are few */
    const corner from =
        moved(t->at, wanted.offset[AXIS_Z], wanted.offset[AXIS_Y], wanted.offset[AXIS_X]);
    DO_NOT_UNROLL
    for (u32 task = INDEX_IN_GROUP; task < columns * ((rows + PANEL_BATCH - 1) / PANEL_BATCH);
         task += GROUP_ITEMS) {
        const u32 batch = task * reciprocal >> 24;
        const int row = (int)batch * PANEL_BATCH;
        const int x = (int)(task - batch * columns);
        const column c = find_column(job, input, moved(from, 0, row, x));
        real numbers[PANEL_BATCH];
        if (INPUT(input).loop == NO_LOOP)
            load_centres(job, &c, PANEL_BATCH, numbers);
        else
            load_column(job, &c, 0, PANEL_BATCH, numbers);
        FOR_EACH (i, 0, PANEL_BATCH)
            *tile_place(t, 0, row + i, first + x) = numbers[i];
    }
}

/* Loads the tile and `reach` columns on each side, and gives this thread's line in it. */
INLINE_BARRIERS line load_near(const kernel_job *job, const tile *t, int input, int reach)
{
    const panel near = {{0, 0, -reach}, 1, 2 * reach + 1, 0};
    GROUP_BARRIER();
    load_panel(job, t, input, near, 0);
    GROUP_BARRIER();
    return tile_line(t, 0, 0, reach);
}

/* The far pairs come PANEL_PAIRS at a time, with a panel for each side. One panel has the rest. */
INLINE_BARRIERS void sum_rows_in_panels(const kernel_job *job, const tile *t, int input,
                                        input_sums *known)
{
    enum { SIDE = TILE_PITCH / 2, NEAR = (TILE_PITCH - TILE_COLUMNS) / 2 };
    if (HAS_SUM(input, SUM_CURVE)) {
        const line centres = load_near(job, t, input, 0);
        load_line(job, &centres, 0, SLIDE, known->centres);
    }
    DO_NOT_UNROLL
    for (int outer = loop_word(job, input, LOOP_RADIUS); outer > 0;) {
        const int reach = rounded_up(outer, SLIDE);
        const bool is_near = reach <= NEAR && run_end(job, input, outer) == 0;
        const int inner = is_near ? 0 : (outer - 1) / PANEL_PAIRS * PANEL_PAIRS;
        GROUP_BARRIER();
        DO_NOT_UNROLL
        for (int side = 0; side < (is_near ? 1 : 2); side++) {
            const panel wanted = {{0, 0, side == 0 ? -reach : inner},
                                  1,
                                  (is_near ? 2 * reach : reach - inner) + 1,
                                  0};
            load_panel(job, t, input, wanted, side * SIDE);
        }
        GROUP_BARRIER();
        const line before = tile_line(t, 0, 0, reach);
        const line after = tile_line(t, 0, 0, is_near ? reach : SIDE - inner);
        if (t->slides)
            add_pairs(job, input, &before, &after, outer, inner, known);
        if (inner % RUN_TERMS == 0)
            end_run(input, known);
        outer = inner;
    }
}

INLINE_BARRIERS void sum_taps_in_panels(const kernel_job *job, const tile *t, int input,
                                        input_sums *known)
{
    GLOBAL const panel *next =
        (GLOBAL const panel *)(job->table + loop_word(job, input, LOOP_PANELS));
    DO_NOT_UNROLL
    for (int done = 0; done < loop_word(job, input, LOOP_SEGMENT_COUNT); next++) {
        const panel held = *next;
        GROUP_BARRIER();
        load_panel(job, t, input, held, 0);
        GROUP_BARRIER();
        const line l = tile_line(t, 0, -held.offset[AXIS_Y], -held.offset[AXIS_X]);
        DO_NOT_UNROLL
        for (int index = done; t->slides && index < held.end_segment; index++) {
            GLOBAL const int *offset = loop_segments(job, input)[index].offset;
            add_segment(job, input, &l, index, offset[AXIS_Y] * TILE_PITCH + offset[AXIS_X], known);
        }
        done = held.end_segment;
    }
}

INLINE_BARRIERS void sum_in_panels(const kernel_job *job, const tile *t, int input,
                                   input_sums *known)
{
    if (HAS_WHOLE_WINDOW(input)) {
        const line l = load_near(job, t, input, INPUT(input).window);
        load_window(job, input, &l, known);
        sum_line(job, input, &l, known);
        return;
    }
    start_sums(known);
    if (HAS_PAIRS(input))
        sum_rows_in_panels(job, t, input, known);
    if (HAS_TAPS(input))
        sum_taps_in_panels(job, t, input, known);
    finish_sums(job, input, known);
}
