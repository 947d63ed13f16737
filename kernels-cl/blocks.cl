/* The kernel for GPUs, where each thread owns a block of points. A program has it twice: `loose`
 * moves single elements, in any layout, and `packed` moves packets, where rows are aligned.
 *
 * Few blocks are near an edge in y or z, and whole rows of threads share that fate. Those go a row
 * at a time, by BY_ROW(), so that the others need no test and have the registers to themselves. */

INLINE void NAMED(run_thread)(const kernel_job *job, const corner *at, real *totals)
{
    if (lies_inside(job, at, AXIS_Z, BLOCK_Z) && lies_inside(job, at, AXIS_Y, BLOCK_Y)) {
        NAMED(run_block)(job, at, totals);
        return;
    }
    corner row = *at;
    DO_NOT_UNROLL
    for (int index = 0; index < BLOCK_Z * BLOCK_Y; index++) {
        row.on[AXIS_Z] = at->on[AXIS_Z] + index / BLOCK_Y;
        row.on[AXIS_Y] = at->on[AXIS_Y] + index % BLOCK_Y;
        if (row.on[AXIS_Z] < (int)job->arguments->size[AXIS_Z] &&
            row.on[AXIS_Y] < (int)job->arguments->size[AXIS_Y])
            BY_ROW(run_block)(job, &row, totals);
    }
}

KERNEL NAMED(blocks)(JOB_PARAMETERS)
{
    RUN_THREADS(NAMED(run_thread), BLOCK_Z, BLOCK_Y, BLOCK_X);
}
