/* Computes a row with the generated point function, a vector at a time. */
#pragma once

#include "cpu/neighbourhood.cl"
#include "cpu/steps.cl"

/* Generated code needs nothing set up. */
INLINE void prepare_task(const kernel_job *job, const tile *t)
{
}

INLINE void prepare_row(const kernel_job *job, const tile *t, current_row *r, bool has_moved)
{
}

/* No store can reach a copy, so rows are found once and not for each vector. */
#if LAYOUT_IS_BAKED
#define HOLD_TILE(t)
#else
#define HOLD_TILE(t)                                                                               \
    const tile held = *t;                                                                          \
    t = &held
#endif

INLINE void compute_vector(const kernel_job *job, const tile *t, const current_row *r, i64 x,
                           value *results)
{
    FOR_EACH (input, STAGE(r->stage).first_input, STAGE(r->stage).end_input)
        if (prefetches_input(job, r->stage, input))
            PREFETCH(r->upcoming_inputs[input] + x * type_size(PORT(INPUT(input).port).type));
    const neighbourhood n = {job, t, r, x};
    point(r->stage, &n, results);
}

INLINE void compute_span(const kernel_job *job, const tile *t, const current_row *r, int first,
                         int end)
{
    HOLD_TILE(t);
    DO_NOT_UNROLL
    for (i64 x = first; x < end; x += LANES) {
        value results[OUTPUT_COUNT];
        compute_vector(job, t, r, x, results);
        FOR_EACH (output, STAGE(r->stage).first_output, STAGE(r->stage).end_output) {
            if (IS_STORED(output))
                PREFETCH(r->upcoming_outputs[output] +
                         x * type_size(PORT(OUTPUT(output).port).type));
            if (!IS_SUMMED(output))
                STORE_VECTOR(REAL, r->outputs[output] + x, results[output]);
        }
    }
}

INLINE void stream_span(const kernel_job *job, const tile *t, const current_row *r, sink to)
{
    HOLD_TILE(t);
    const int type = PORT(FORM.port_count - 1).type;
    DO_NOT_UNROLL
    for (i64 x = to.first; x < to.end; x += LANES) {
        value results[OUTPUT_COUNT];
        compute_vector(job, t, r, x, results);
        store_vector(type, to.array + x * type_size(type), results[OUTPUT_COUNT - 1], true);
    }
}
