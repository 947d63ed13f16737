/* The kernel that takes anything: a thread for each point. It serves stages too large for
 * registers, and axes that are no longer than the radius or too long for 32-bit indices. */
#pragma once

#include "common/reductions.cl"
#include "gpu/window.cl"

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
INLINE void store_partials(const kernel_job *job, GROUP_POINTER tally *shared,
                           const running_total *totals)
{
    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count) {
        const tally total =
            reduce_group(OUTPUT(output).reduction, shared, final_total(totals[output]));
        if (INDEX_IN_GROUP == 0)
            partials_of(job, output)[GROUP_INDEX] = total;
    }
}

/* A thread has one block. But joining a group's totals takes long, so with reductions there are
 * fewer threads than blocks. */
#define FOR_OWN_BLOCKS(number)                                                                     \
    for (u32 number = THREAD_NUMBER, turn = 0;                                                     \
         HAS_REDUCTIONS ? number < (u32)job->arguments->task_count : turn == 0;                    \
         number += GROUP_COUNT * GROUP_SIZE, turn++)

KERNEL points(JOB_PARAMETERS)
{
    DECLARE_JOB;
    GROUP_ARRAY tally shared[MAX_GROUP_SIZE];
    running_total totals[OUTPUT_COUNT];
    start_totals(totals);
    FOR_OWN_BLOCKS (number) {
        const corner at = find_corner(job, number, 1, 1, 1);
        if (!at.exists)
            continue;
        const neighbourhood n = {job, at, false};
        real results[OUTPUT_COUNT];
        point(0, &n, results);
        FOR_EACH (output, 0, FIRST_REDUCTION) {
            const int port = OUTPUT(output).port;
            store_element(PORT(port).type, address_of(job, port, OUTPUT(output).component, &at),
                          results[output]);
        }
        add_to_totals(totals, results, 1);
    }
    store_partials(job, shared, totals);
}
