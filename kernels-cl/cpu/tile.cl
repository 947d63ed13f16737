/* Finding things in a tile's scratch memory. */
#pragma once

#include "common/reductions.cl"
#include "cpu/layout.h"
#include "cpu/runs.cl"

#define BUNDLE(stage) ROWS.bundles[stage]

typedef struct tile {
    SCRATCH real *scratch;
    i64 batch, z, y, x;       /* its corner in the region */
    int depth, height, width; /* in pixels */
    int step_z, step_y;       /* of the last stage */
    running_total *totals;    /* of the task so far, for each output that is a reduction */
    int oldest_slots[LARGER(INPUT_COUNT, 1)];
    /* Its corner in the array of each input and output that has one. */
    GLOBAL const char *input_corners[LARGER(INPUT_COUNT, 1)];
    GLOBAL char *output_corners[OUTPUT_COUNT];
#if !LAYOUT_IS_BAKED
    tile_layout layout;
#endif
} tile;

#if LAYOUT_IS_BAKED
#define LAYOUT(t) ((void)(t), &BAKED_LAYOUT)
#else
#define LAYOUT(t) (&(t)->layout)
#endif

/* For work that is small beside a loop's. One copy then serves every input, and looks up the form
 * as it runs, which shortens a compile more than it slows the kernel. */
#if HAS_LOOPS && FORM_IS_BAKED
#define SHARED_BY_INPUTS NOINLINE
#else
#define SHARED_BY_INPUTS INLINE_AS_IS
#endif

/* Rows whose loops a stage runs together. */
typedef struct bundle {
    int stage;
    int z, y;       /* of the first, in the tile */
    int first, end; /* the numbers of each to compute */
} bundle;

/* The one of them whose points are being computed. */
typedef struct current_row {
    int stage;
    int index; /* in the bundle */
    int z, y;  /* in the tile */
    SCRATCH real *outputs[OUTPUT_COUNT];
    /* An address in each input and output that will be wanted soon; 0 for an input that the
     * row does not prefetch. */
    size_t upcoming_inputs[LARGER(INPUT_COUNT, 1)];
    size_t upcoming_outputs[OUTPUT_COUNT];
#ifdef HOST
    prebuilt_operands operands; /* as they were `shift` numbers back */
    i64 shift;
#endif
} current_row;

#define RING(t, input) (&LAYOUT(t)->rings[input])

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

INLINE SCRATCH real *input_row(const tile *t, int input, int z, int y)
{
    const int planes = RING(t, input)->planes;
    const int slot = t->oldest_slots[input] + (z - t->step_z - RING(t, input)->oldest);
    const int row = y + RING(t, input)->rows_above - RING(t, input)->passes * t->step_y;
    return scratch_row(t, RING(t, input)->first_row + row +
                              (slot < planes ? slot : slot - planes) * RING(t, input)->plane_rows);
}

/* Where a stage puts a row of one output: in the next stage's ring, or where it waits to be stored.
 */
INLINE SCRATCH real *output_row(const kernel_job *job, const tile *t, int output, int z, int y)
{
    (void)job;
    return OUTPUT(output).feeds == NONE ? scratch_row(t, LAYOUT(t)->first_result + output)
                                        : input_row(t, OUTPUT(output).feeds, z, y);
}

/* What an input's loop gives for row number `index` of a bundle, which is at `z` and `y`. */
INLINE SCRATCH real *sum_row(const kernel_job *job, const tile *t, int input, int kind, int index,
                             int z, int y)
{
    if (ROWS.sum_outputs[input][kind] != NONE)
        return output_row(job, t, ROWS.sum_outputs[input][kind], z, y);
    return scratch_row(t,
                       LAYOUT(t)->first_sum + (input * SUM_KINDS + kind) * MAX_BUNDLE_ROWS + index);
}

#define IS_SUMMED(output) (HAS_LOOPS && (ROWS.summed_outputs >> (output)&1) != 0)

/* How far a point of the tile lies from its corner in an array, in bytes. */
INLINE i64 bytes_to(const kernel_job *job, int port, i64 z, i64 y, i64 x)
{
    return z * stride_of(job, port, AXIS_Z) + y * stride_of(job, port, AXIS_Y) +
           x * stride_of(job, port, AXIS_X);
}

INLINE GLOBAL char *corner_in(const kernel_job *job, const tile *t, int port, int component)
{
    return first_point(job, port, component, t->batch) + bytes_to(job, port, t->z, t->y, t->x);
}

/* An output's element for the first pixel of a row of the tile. */
INLINE GLOBAL char *stored_row(const kernel_job *job, const tile *t, int output, int z, int y)
{
    return t->output_corners[output] + bytes_to(job, OUTPUT(output).port, z, y, 0);
}
