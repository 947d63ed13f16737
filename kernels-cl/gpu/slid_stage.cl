/* A stage with loops, for the SLIDE points of one thread. It follows the point function. */
#pragma once

#include "gpu/slides.cl"

INLINE void compute_points(const kernel_job *job, int stage, const input_sums *inputs,
                           real results[OUTPUT_COUNT][SLIDE])
{
    FOR_EACH (i, 0, SLIDE) {
        const neighbourhood n = {job, inputs, i};
        real own[OUTPUT_COUNT];
        point(stage, &n, own);
        FOR_EACH (output, STAGE(stage).first_output, STAGE(stage).end_output)
            results[output][i] = own[output];
    }
}

/* Runs the first stage, whose loops lie along y, on the rows from a corner down. */
INLINE void run_down(const kernel_job *job, corner at, real results[OUTPUT_COUNT][SLIDE])
{
    input_sums inputs[INPUT_COUNT];
    line lines[INPUT_COUNT];
    /* The next input's loads are in flight while this one is summed. */
    FOR_EACH (next, 0, STAGE(0).end_input + 1) {
        if (next < STAGE(0).end_input) {
            lines[next].is_in_tile = false;
            lines[next].in_array = find_column(job, next, at);
            load_window(job, next, &lines[next], &inputs[next]);
        }
        if (next > 0)
            sum_line(job, next - 1, &lines[next - 1], &inputs[next - 1]);
    }
    compute_points(job, 0, inputs, results);
}
