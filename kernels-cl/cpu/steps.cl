/* Marches through a tile. Each step gathers a few rows, takes them through every stage and stores
 * the last one's. Steps are short, so the core overlaps one with the next. */
#pragma once

#include "cpu/outputs.cl"
#if HAS_LOOPS
#include "cpu/sums.cl"
#endif

/* An engine has these two: generated code, or the interpreter. */
INLINE void prepare_task(const kernel_job *job, const tile *t);
INLINE void compute_bundle(const kernel_job *job, const tile *t, const bundle *b);

/* A store to a line that is not in the cache holds up those to scratch memory behind it, so outputs
 * are prefetched too. */
INLINE bool prefetches_output(const kernel_job *job, int output)
{
    return output < FIRST_REDUCTION && !job->arguments->streaming;
}

INLINE bool is_gathered(const kernel_job *job, int input)
{
    (void)job;
    return INPUT(input).port != NONE && !ROWS.gathers_taps;
}

/* Notes the rows for the last stage to prefetch. */
INLINE void note_upcoming(const kernel_job *job, const tile *t, bundle *b)
{
    FOR_EACH (row, 0, BUNDLE(LAST_STAGE).rows) {
        const int z = b->z + row_offset(job, LAST_STAGE, AXIS_Z, row);
        const int y = b->y + row_offset(job, LAST_STAGE, AXIS_Y, row);
        FOR_EACH (input, 0, FORM.input_count)
            if (is_gathered(job, input))
                b->upcoming_inputs[input][row] = upcoming_input(job, t, input, z, y);
        FOR_EACH (output, STAGE(LAST_STAGE).first_output, FIRST_REDUCTION)
            b->upcoming_outputs[output][row] =
                upcoming_row(job, t, OUTPUT(output).port, OUTPUT(output).component, z, y, 0);
    }
}

INLINE void run_bundle(const kernel_job *job, const tile *t, bundle *b, int rows_wanted)
{
#if HAS_LOOPS
    FOR_EACH (input, STAGE(b->stage).first_input, STAGE(b->stage).end_input)
        run_loop(job, t, b, input);
#endif
    if (b->stage == LAST_STAGE)
        note_upcoming(job, t, b);
    compute_bundle(job, t, b);
    DO_NOT_UNROLL
    for (int row = 0; row < rows_wanted; row++)
        FOR_EACH (output, STAGE(b->stage).first_output, STAGE(b->stage).end_output)
            finish_row(job, t, b, output, row);
}

/* Computes a step's rows of one stage. A bundle may begin before the stage's margin, or end after
 * it, and its rows out there are of no use. */
INLINE void run_stage(const kernel_job *job, const tile *t, int stage, int step_y)
{
    const int margin_z = LAYOUT(t)->stage_margins[stage][AXIS_Z];
    const int margin_y = LAYOUT(t)->stage_margins[stage][AXIS_Y];
    const int margin_x = LAYOUT(t)->stage_margins[stage][AXIS_X];
    const int rows = BUNDLE(stage).rows;
    const int depth = 1 + row_offset(job, stage, AXIS_Z, rows - 1);
    const int height = 1 + row_offset(job, stage, AXIS_Y, rows - 1);
    bundle b;
    b.stage = stage;
    b.first = -rounded_up(margin_x * FORM.channels, LANES);
    b.end = (t->width + margin_x) * FORM.channels;
    DO_NOT_UNROLL
    for (int z = 0; z < ROWS.block[AXIS_Z]; z += depth) {
        DO_NOT_UNROLL
        for (int y = 0; y < ROWS.block[AXIS_Y]; y += height) {
            b.z = t->step_z + z + margin_z;
            b.y = step_y + y + margin_y;
            const int planes_left = t->depth + margin_z - b.z;
            const int rows_left = t->height + margin_y - b.y;
            if (b.z + depth > -margin_z && b.y + height > -margin_y && planes_left > 0 &&
                rows_left > 0)
                run_bundle(job, t, &b,
                           smaller(rows, BUNDLE(stage).axis == AXIS_Z ? planes_left : rows_left));
        }
    }
}

INLINE void turn_rings(const kernel_job *job, tile *t)
{
    (void)job;
    t->step_z += ROWS.block[AXIS_Z];
    FOR_EACH (input, 0, FORM.input_count) {
        const int slot = t->oldest_slots[input] + ROWS.block[AXIS_Z];
        const int planes = LAYOUT(t)->rings[input].planes;
        t->oldest_slots[input] = slot < planes ? slot : slot - planes;
    }
}

INLINE void run_tile(const kernel_job *job, tile *t)
{
    for (int i = 0; FORM.uses_place && i < t->width * FORM.channels; i++)
        scratch_row(t, LAYOUT(t)->place)[i] = place_on(job, AXIS_X, t->x + i / FORM.channels);
    FOR_EACH (input, 0, FORM.input_count)
        t->oldest_slots[input] = 0;

    const int first_y = -rounded_up(2 * LAYOUT(t)->margin[AXIS_Y], ROWS.block[AXIS_Y]);
    t->step_z = -rounded_up(2 * LAYOUT(t)->margin[AXIS_Z], ROWS.block[AXIS_Z]);
    for (; t->step_z < t->depth; turn_rings(job, t)) {
        DO_NOT_UNROLL
        for (int y = first_y; y < t->height; y += ROWS.block[AXIS_Y]) {
            FOR_EACH (input, 0, FORM.input_count)
                if (is_gathered(job, input))
                    gather_block(job, t, input, y);
            FOR_EACH (stage, 0, FORM.stage_count)
                run_stage(job, t, stage, y);
        }
    }
}
