/* The kernel that takes anything: a thread for each point. It serves stages too large for
 * registers, and axes that are no longer than the radius or too long for 32-bit indices. */
#pragma once

#include "gpu/totals.cl"
#include "gpu/window.cl"

/* A thread has one block. But joining a group's totals takes long, so with reductions there are
 * fewer threads than blocks. */
#define FOR_OWN_BLOCKS(number)                                                                     \
    for (u32 number = THREAD_NUMBER, turn = 0;                                                     \
         HAS_REDUCTIONS ? number < (u32)job->arguments->task_count : turn == 0;                    \
         number += GROUP_COUNT * GROUP_SIZE, turn++)

#if WANTS_KERNEL(0)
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
#endif
