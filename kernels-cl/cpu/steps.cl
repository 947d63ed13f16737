/* Marches through a tile. Each step gathers a few rows, takes them through every stage and stores
 * the last one's. Steps are short, so the core overlaps one with the next. */
#pragma once

#include "cpu/outputs.cl"
#if HAS_LOOPS
#include "cpu/sums.cl"
#endif

/* An engine has these: generated code, or the interpreter. The third computes some numbers of a
 * row, to a whole vector. The last streams the middle of the last stage's only output. */
INLINE void prepare_task(const kernel_job *job, const tile *t);
INLINE void prepare_row(const kernel_job *job, const tile *t, current_row *r, bool has_moved);
INLINE void compute_span(const kernel_job *job, const tile *t, const current_row *r, int first,
                         int end);
INLINE void stream_span(const kernel_job *job, const tile *t, const current_row *r, sink to);

/* A sweep of pairs prefetches its own input. */
INLINE bool prefetches_input(const kernel_job *job, int stage, int input)
{
    (void)job;
    return INPUT(input).stage == stage && IS_GATHERED(input) && !HAS_PAIRS(input);
}

#define IS_STORED(output) (OUTPUT(output).feeds == NONE && (output) < FIRST_REDUCTION)

/* A store to a line that is not in the cache holds up those behind it, so outputs that go through
 * the cache are prefetched too. */
INLINE size_t upcoming_output(const kernel_job *job, const tile *t, const current_row *r,
                              int output)
{
    return IS_STORED(output) && !job->arguments->streaming
               ? (size_t)t->output_corners[output] +
                     upcoming_offset(job, t, OUTPUT(output).port, r->z, r->y, 0)
               : (size_t)r->outputs[output];
}

/* One output can go to memory while it is computed. Several would leave too many lines half
 * written. */
INLINE_AS_IS void stream_row(const kernel_job *job, const tile *t, const current_row *r, int count)
{
    const int output = FORM.output_count - 1;
    const sink to = sink_of(job, t, r, output);
    if (to.streaming)
        stream_span(job, t, r, to);
    DO_NOT_UNROLL
    for (int side = 0; side <= to.streaming; side++) {
        const int first = side == 0 ? 0 : to.end;
        const int end = side < to.streaming ? to.first : count;
        if (first < end)
            compute_span(job, t, r, first, end);
    }
    drain(job, t, OUTPUT(output).port, to, count, !to.streaming);
}

/* Finds a row of a bundle, for itself and for `followers` rows that move down from it. */
INLINE_AS_IS void find_row(const kernel_job *job, const tile *t, current_row *r, int followers)
{
    FOR_EACH (input, STAGE(r->stage).first_input, STAGE(r->stage).end_input)
        r->upcoming_inputs[input] = prefetches_input(job, r->stage, input)
                                        ? upcoming_input(job, t, input, r->z, r->y, 1 + followers)
                                        : 0;
    FOR_EACH (output, STAGE(r->stage).first_output, STAGE(r->stage).end_output) {
        r->outputs[output] = output_row(job, t, output, r->z, r->y);
        r->upcoming_outputs[output] = upcoming_output(job, t, r, output);
    }
}

/* Goes on to the next row on y, which is far less work where the form is data. */
INLINE void move_down(const kernel_job *job, const tile *t, current_row *r)
{
    const stage_form own = STAGE(r->stage);
    FOR_EACH (input, own.first_input, own.end_input)
        if (r->upcoming_inputs[input] != 0)
            r->upcoming_inputs[input] += (size_t)stride_of(job, INPUT(input).port, AXIS_Y);
    if (r->stage != LAST_STAGE)
        FOR_EACH (output, own.first_output, own.end_output)
            r->outputs[output] += OUTPUT(output).feeds == NONE ? 0 : LAYOUT(t)->pitch;
    else if (!job->arguments->streaming)
        FOR_EACH (output, own.first_output, FIRST_REDUCTION)
            r->upcoming_outputs[output] += (size_t)stride_of(job, OUTPUT(output).port, AXIS_Y);
}

INLINE_AS_IS void run_row(const kernel_job *job, const tile *t, const bundle *b,
                          const current_row *r)
{
    if (b->stage == LAST_STAGE && ROWS.streams_directly) {
        stream_row(job, t, r, b->end);
        return;
    }
    compute_span(job, t, r, b->first, b->end);
    if (b->stage != LAST_STAGE && !ROWS.gives_borders)
        return;
    FOR_EACH (output, STAGE(b->stage).first_output, STAGE(b->stage).end_output)
        finish_row(job, t, r, output);
}

INLINE_AS_IS void run_bundle(const kernel_job *job, const tile *t, const bundle *b, int rows_wanted)
{
#if HAS_LOOPS
    FOR_EACH (input, STAGE(b->stage).first_input, STAGE(b->stage).end_input)
        if (INPUT(input).loop != NO_LOOP)
            run_loop(job, t, b, input);
#endif
    const bool moves = !FORM_IS_BAKED && BUNDLE(b->stage).axis == AXIS_Y;
    current_row r;
    r.stage = b->stage;
    DO_NOT_UNROLL
    for (int index = 0; index < rows_wanted; index++) {
        r.index = index;
        r.z = b->z + row_offset(job, b->stage, AXIS_Z, index);
        r.y = b->y + row_offset(job, b->stage, AXIS_Y, index);
        if (moves && index > 0)
            move_down(job, t, &r);
        else
            find_row(job, t, &r, moves ? rows_wanted - 1 : 0);
        prepare_row(job, t, &r, moves && index > 0);
        run_row(job, t, b, &r);
    }
}

/* Computes a step's rows of one stage. A bundle may begin before the stage's margin, or end after
 * it, and its rows out there are of no use. */
INLINE_AS_IS void run_stage(const kernel_job *job, const tile *t, int stage)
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
            b.y = t->step_y + y + margin_y;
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
        const int planes = RING(t, input)->planes;
        t->oldest_slots[input] = slot < planes ? slot : slot - planes;
    }
}

#if HAS_LOOPS && FORM_IS_BAKED
/* Compilers take far longer over one function than over its parts. */
#define DEFINE_STAGE(stage)                                                                        \
    NOINLINE void run_stage_##stage(const kernel_job *job, const tile *RESTRICT t)                 \
    {                                                                                              \
        run_stage(job, t, stage);                                                                  \
    }
EACH_STAGE(DEFINE_STAGE)
#define RUN_STAGE(stage) run_stage_##stage(job, t);
#else
#define RUN_STAGE(stage) run_stage(job, t, stage);
#endif

INLINE_AS_IS void run_tile(const kernel_job *job, tile *t)
{
    const int margin = LAYOUT(t)->margin[AXIS_X];
    KEEP_SMALL
    for (int i = 0; FORM.uses_place && i < (t->width + 2 * margin) * FORM.channels; i++)
        scratch_row(t, LAYOUT(t)->place)[i - margin * FORM.channels] =
            place_on(job, AXIS_X, t->x - margin + i / FORM.channels);
    FOR_EACH (input, 0, FORM.input_count)
        t->oldest_slots[input] = 0;
    FOR_EACH (input, 0, FORM.input_count)
        if (INPUT(input).port != NONE)
            t->input_corners[input] = corner_in(job, t, INPUT(input).port, INPUT(input).component);
    FOR_EACH (output, STAGE(LAST_STAGE).first_output, FIRST_REDUCTION)
        t->output_corners[output] =
            corner_in(job, t, OUTPUT(output).port, OUTPUT(output).component);

    const int first_y = -rounded_up(2 * LAYOUT(t)->margin[AXIS_Y], ROWS.block[AXIS_Y]);
    t->step_z = -rounded_up(2 * LAYOUT(t)->margin[AXIS_Z], ROWS.block[AXIS_Z]);
    for (; t->step_z < t->depth; turn_rings(job, t)) {
        DO_NOT_UNROLL
        for (t->step_y = first_y; t->step_y < t->height; t->step_y += ROWS.block[AXIS_Y]) {
            FOR_EACH (input, 0, FORM.input_count)
                if (IS_GATHERED(input))
                    gather_block(job, t, input);
            EACH_STAGE(RUN_STAGE)
        }
    }
}
