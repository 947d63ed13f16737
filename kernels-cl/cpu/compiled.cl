/* Computes a bundle with the generated point function, a vector at a time. The compiler shares
 * loads and partial sums between the rows. */
#pragma once

#include "cpu/neighbourhood.cl"
#include "cpu/steps.cl"

/* Generated code needs nothing set up. */
INLINE void prepare_task(const kernel_job *job, const tile *t)
{
}

/* The next rows come in among the arithmetic, so that memory is busy all the while. */
INLINE void prefetch_upcoming(const kernel_job *job, const bundle *b, int row, i64 x)
{
    FOR_EACH (input, 0, FORM.input_count)
        if (is_gathered(job, input))
            PREFETCH(b->upcoming_inputs[input][row] + x * type_size(PORT(INPUT(input).port).type));
    FOR_EACH (output, STAGE(LAST_STAGE).first_output, FIRST_REDUCTION)
        if (prefetches_output(job, output))
            PREFETCH(b->upcoming_outputs[output][row] +
                     x * type_size(PORT(OUTPUT(output).port).type));
}

INLINE void compute_bundle(const kernel_job *job, const tile *t, const bundle *b)
{
    const int stage = b->stage;
    DO_NOT_UNROLL
    for (i64 x = b->first; x < b->end; x += LANES) {
        value results[MAX_BUNDLE_ROWS][OUTPUT_COUNT];
        FOR_EACH (row, 0, BUNDLE(stage).rows) {
            if (stage == LAST_STAGE)
                prefetch_upcoming(job, b, row, x);
            const neighbourhood n = {job, t, stage, b->z, b->y, row, x};
            point(stage, &n, results[row]);
        }
        FOR_EACH (row, 0, BUNDLE(stage).rows)
            FOR_EACH (output, STAGE(stage).first_output, STAGE(stage).end_output)
                STORE_VECTOR(REAL, output_row(job, t, b, output, row) + x, results[row][output]);
    }
}
