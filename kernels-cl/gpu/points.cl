/* The kernel that takes anything: a thread for each point. It serves stages too large for
 * registers, and axes that are no longer than the radius or too long for 32-bit indices. */
#pragma once

#include "common/reductions.cl"
#include "gpu/window.cl"

INLINE void start_totals(real *totals)
{
    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count)
        totals[output] = reduction_start(OUTPUT(output).reduction);
}

INLINE void add_to_totals(real *totals, const real *results)
{
    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count)
        totals[output] = REDUCED(OUTPUT(output).reduction, totals[output], results[output]);
}

/* Every work-item of a group calls this with its own totals. */
INLINE void store_partials(const kernel_job *job, GROUP_POINTER real *shared, const real *totals)
{
    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count) {
        const real total = reduce_group(OUTPUT(output).reduction, shared, totals[output]);
        if (INDEX_IN_GROUP == 0)
            partials_of(job, output)[GROUP_INDEX] = total;
    }
}

KERNEL points(JOB_PARAMETERS)
{
    DECLARE_JOB;
    GROUP_ARRAY real shared[MAX_GROUP_SIZE];
    real totals[OUTPUT_COUNT];
    start_totals(totals);
    const corner at = find_corner(job, THREAD_NUMBER, 1, 1, 1);
    if (at.exists) {
        const neighbourhood n = {job, at, false};
        real results[OUTPUT_COUNT];
        point(0, &n, results);
        FOR_EACH (output, 0, FIRST_REDUCTION) {
            const int port = OUTPUT(output).port;
            store_element(PORT(port).type, address_of(job, port, OUTPUT(output).component, &at),
                          results[output]);
        }
        add_to_totals(totals, results);
    }
    store_partials(job, shared, totals);
}
