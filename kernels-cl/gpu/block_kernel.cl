/* A template for the kernel NAMED(blocks), whose threads have blocks of SHAPE. A block that meets a
 * border in y or z goes a row at a time, in a loop, so that the others have the registers to
 * themselves. */

#define IN_BLOCK(name) NAMED(edge_##name)
#define BLOCK_Z 1
#define BLOCK_Y 1
#define BLOCK_IS_INSIDE 0
#include "gpu/block.cl"

#define IN_BLOCK(name) NAMED(inner_##name)
#define BLOCK_Z SHAPE(Z)
#define BLOCK_Y SHAPE(Y)
#define BLOCK_IS_INSIDE 1
#include "gpu/block.cl"

INLINE void NAMED(run_thread)(const kernel_job *job, corner at, running_total *totals)
{
    /* A block that would overhang the row moves back, and stores a few results a second time. */
    at.on[AXIS_X] = smaller(at.on[AXIS_X], size_on(job, AXIS_X) - SHAPE(X));
    if (lies_inside(job, &at, AXIS_Z, SHAPE(Z)) && lies_inside(job, &at, AXIS_Y, SHAPE(Y))) {
        NAMED(inner_block)(job, &at, totals);
        return;
    }
    corner row = at;
    DO_NOT_UNROLL
    for (int index = 0; index < SHAPE(Z) * SHAPE(Y); index++) {
        row.on[AXIS_Z] = at.on[AXIS_Z] + index / SHAPE(Y);
        row.on[AXIS_Y] = at.on[AXIS_Y] + index % SHAPE(Y);
        if (row.on[AXIS_Z] < size_on(job, AXIS_Z) && row.on[AXIS_Y] < size_on(job, AXIS_Y))
            NAMED(edge_block)(job, &row, totals);
    }
}

KERNEL NAMED(blocks)(JOB_PARAMETERS)
{
    DECLARE_JOB;
    GROUP_ARRAY tally shared[MAX_GROUP_SIZE];
    running_total totals[OUTPUT_COUNT];
    start_totals(totals);
    FOR_OWN_BLOCKS (number) {
        const corner at = find_corner(job, number, SHAPE(Z), SHAPE(Y), SHAPE(X));
        if (at.exists)
            NAMED(run_thread)(job, at, totals);
    }
    store_partials(job, shared, totals);
}

#undef NAMED
#undef SHAPE
#undef IN_PACKETS
