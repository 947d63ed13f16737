/* A thread's share of the reductions. */
#pragma once

#include "common/reductions.cl"

INLINE void start_totals(running_total *totals)
{
    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count)
        totals[output] = start_total(OUTPUT(output).reduction);
}

/* Adds a few points, of which `results` has each one's outputs in turn. */
INLINE void add_to_totals(running_total *totals, const real *results, int count)
{
    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count) {
        real part = results[output];
        FOR_EACH (i, 1, count)
            part = REDUCED(OUTPUT(output).reduction, part, results[i * OUTPUT_COUNT + output]);
        add_to_total(OUTPUT(output).reduction, &totals[output], part);
    }
}

/* Every work-item of a group calls this with its own totals. */
INLINE_BARRIERS void store_partials(const kernel_job *job, GROUP_POINTER tally *shared,
                                    const running_total *totals)
{
    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count) {
        const tally total =
            reduce_group(OUTPUT(output).reduction, shared, final_total(totals[output]));
        if (INDEX_IN_GROUP == 0)
            partials_of(job, output)[GROUP_INDEX] = total;
    }
}
