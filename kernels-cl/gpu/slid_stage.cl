/* The stage whose loops lie along y, for the SLIDE points of one thread. */
#pragma once

#include "gpu/slides.cl"

/* Runs it on the rows from a corner down. */
INLINE void run_down(const kernel_job *job, corner at, real results[OUTPUT_COUNT][SLIDE])
{
    column columns[INPUT_COUNT];
    FOR_EACH (input, 0, STAGE(DOWN_STAGE).end_input)
        if (INPUT(input).port != NONE)
            columns[input] = find_column(job, input, at);
    input_sums inputs[INPUT_COUNT];
    line lines[INPUT_COUNT];
    /* The next input's loads are in flight while this one is summed. */
    FOR_EACH_INPUT(next, STAGE(DOWN_STAGE).first_input, STAGE(DOWN_STAGE).end_input + 1, {
        if (next < STAGE(DOWN_STAGE).end_input) {
            lines[next].input = next;
            lines[next].is_in_tile = false;
            lines[next].columns = columns;
            load_window(job, next, &lines[next], &inputs[next]);
        }
        if (next > STAGE(DOWN_STAGE).first_input)
            sum_line(job, next - 1, &lines[next - 1], &inputs[next - 1]);
    });
    FOR_EACH (i, 0, SLIDE) {
        const neighbourhood n = {job, inputs, i};
        real own[OUTPUT_COUNT];
        point(DOWN_STAGE, &n, own);
        FOR_EACH (output, STAGE(DOWN_STAGE).first_output, STAGE(DOWN_STAGE).end_output)
            results[output][i] = own[output];
    }
}
