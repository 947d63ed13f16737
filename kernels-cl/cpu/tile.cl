/* Finding things in a tile's scratch memory. */
#pragma once

#include "common/job.cl"
#include "cpu/layout.h"
#include "cpu/runs.cl"

#define BUNDLE(stage) ROWS.bundles[stage]

typedef struct tile {
    SCRATCH real *scratch;
    i64 batch, z, y, x;       /* its corner in the region */
    int depth, height, width; /* in pixels */
    int step_z;               /* of the last stage */
    int oldest_slots[MAX_FIELDS];
#if !LAYOUT_IS_BAKED
    tile_layout layout;
#endif
} tile;

#if LAYOUT_IS_BAKED
#define LAYOUT(t) ((void)(t), &BAKED_LAYOUT)
#else
#define LAYOUT(t) (&(t)->layout)
#endif

/* Rows that a stage computes together. */
typedef struct bundle {
    int stage;
    int z, y;       /* of the first, in the tile */
    int first, end; /* the numbers of each to compute; `first` is a whole number of vectors */
    /* For each row, an address in each input and output that will be wanted soon. */
    size_t upcoming_inputs[LARGER(INPUT_COUNT, 1)][MAX_BUNDLE_ROWS];
    size_t upcoming_outputs[OUTPUT_COUNT][MAX_BUNDLE_ROWS];
} bundle;

/* How far one of a stage's bundled rows is from the first, on an axis. */
INLINE int row_offset(const kernel_job *job, int stage, int axis, int row)
{
    (void)job;
    return BUNDLE(stage).axis == axis ? row : 0;
}

INLINE SCRATCH real *scratch_row(const tile *t, int row)
{
    return t->scratch + (i64)row * LAYOUT(t)->pitch + LAYOUT(t)->lead;
}

INLINE int ring_slot(const tile *t, int input, int z)
{
    const int slot = t->oldest_slots[input] + (z - t->step_z - LAYOUT(t)->rings[input].oldest);
    return slot < LAYOUT(t)->rings[input].planes ? slot : slot - LAYOUT(t)->rings[input].planes;
}

INLINE SCRATCH real *slot_row(const tile *t, int input, int slot, int y)
{
    return scratch_row(t, LAYOUT(t)->rings[input].first_row + slot * LAYOUT(t)->plane_rows +
                              LAYOUT(t)->rows_above) +
           (i64)y * LAYOUT(t)->pitch;
}

INLINE SCRATCH real *input_row(const tile *t, int input, int z, int y)
{
    return slot_row(t, input, ring_slot(t, input, z), y);
}

/* What an input's loop gives for the first row of a bundle. The others follow. */
INLINE SCRATCH real *sum_rows(const kernel_job *job, const tile *t, int stage, int input, int kind)
{
    (void)job;
    const int index = (input - STAGE(stage).first_input) * SUM_KINDS + kind;
    return scratch_row(t, LAYOUT(t)->first_sum + index * MAX_BUNDLE_ROWS);
}

/* Where a stage puts a row of one output: in the next stage's ring, or where it waits to be stored.
 */
INLINE SCRATCH real *output_row(const kernel_job *job, const tile *t, const bundle *b, int output,
                                int row)
{
    if (OUTPUT(output).feeds == NONE)
        return scratch_row(t, LAYOUT(t)->first_result + row * FORM.output_count + output);
    return input_row(t, OUTPUT(output).feeds, b->z + row_offset(job, b->stage, AXIS_Z, row),
                     b->y + row_offset(job, b->stage, AXIS_Y, row));
}

/* An array's element for the first pixel of a row of the tile. */
INLINE GLOBAL char *array_row(const kernel_job *job, const tile *t, int port, int component, int z,
                              int y)
{
    return first_point(job, port, component, t->batch) + (t->z + z) * stride_of(job, port, AXIS_Z) +
           (t->y + y) * stride_of(job, port, AXIS_Y) + t->x * stride_of(job, port, AXIS_X);
}
