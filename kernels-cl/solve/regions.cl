/* The means of a vector over regions that are lists of runs. A group takes a bundle of runs at a
 * time. A region's sum is that of one more run, over the sums of its bundles. */
#ifndef HOST
#include "generated/sizes.h"
#endif

#include "solve/team.cl"

#define FOR_EACH_BUNDLE(bundle, t)                                                                 \
    for (u32 bundle = (t)->given->first + (t)->group; bundle < (t)->given->end;                    \
         bundle += (t)->groups)

INLINE run_bundle bundle_at(const team *t, u32 index)
{
    return ((GLOBAL const run_bundle *)bytes_of(t, REGION_BUNDLES))[index];
}

INLINE cell_run run_at(const team *t, u32 index)
{
    return ((GLOBAL const cell_run *)bytes_of(t, REGION_RUNS))[index];
}

/* Of the vector times a scale. */
INLINE void run_sum_bundles(const team *t)
{
    const operand values = operand_of(t, REGION_VECTOR);
    FOR_EACH_BUNDLE (index, t) {
        const run_bundle bundle = bundle_at(t, index);
        real total = 0;
        for (u32 number = bundle.first_run; number < bundle.end_run; number++) {
            const cell_run run = run_at(t, number);
            for (i64 cell = run.first + MEMBER; cell < run.end; cell += MEMBERS)
                total += read_number(values, cell) * number_of(t, REGION_SCALE);
        }
        join_members(t, &total, 1);
        if (MEMBER == 0)
            reals_of(t, REGION_SUMS)[bundle.sum] = total;
        TEAM_BARRIER();
    }
}
SOLVER_KERNEL(sum_bundles)

INLINE void run_subtract_means(const team *t)
{
    const operand values = operand_of(t, REGION_VECTOR);
    FOR_EACH_BUNDLE (index, t) {
        const run_bundle bundle = bundle_at(t, index);
        const real mean = reals_of(t, REGION_SUMS)[bundle.region_sum] / (real)bundle.region_cells /
                          number_of(t, REGION_SCALE);
        for (u32 number = bundle.first_run; number < bundle.end_run && mean != 0; number++) {
            const cell_run run = run_at(t, number);
            for (i64 cell = run.first + MEMBER; cell < run.end; cell += MEMBERS)
                write_number(values, cell, read_number(values, cell) - mean);
        }
    }
}
SOLVER_KERNEL(subtract_means)
