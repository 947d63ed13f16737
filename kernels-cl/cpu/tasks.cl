/* Deals out the tiles of a region to a CPU's work-items. */
#pragma once

#include "cpu/steps.cl"

/* Takes the next digit of a tile's number: where the tile starts on an axis, and its extent. */
INLINE int take_axis(const kernel_job *job, int axis, i64 extent, i64 *number, i64 *start)
{
    const i64 size = job->arguments->size[axis];
    const i64 tiles = (size + extent - 1) / extent;
    *start = *number % tiles * extent;
    *number /= tiles;
    return clamped(size - *start, 0, (int)extent);
}

/* Runs a range of tiles. Which tiles a task has is fixed, so its reductions are repeatable. */
INLINE_AS_IS void run_task(const kernel_job *job, tile *t, u32 task)
{
    prepare_task(job, t);
    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count)
        t->totals[output] = start_total(OUTPUT(output).reduction);

    for (i64 index = 0; index < job->arguments->tiles_per_task; index++) {
        t->batch = (i64)task * job->arguments->tiles_per_task + index;
        t->width = take_axis(job, AXIS_X, LAYOUT(t)->width, &t->batch, &t->x);
        t->height = take_axis(job, AXIS_Y, LAYOUT(t)->height, &t->batch, &t->y);
        t->depth = take_axis(job, AXIS_Z, job->arguments->tile_depth, &t->batch, &t->z);
        if (t->batch >= job->arguments->size[AXIS_BATCH])
            break;
        run_tile(job, t);
    }

    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count)
        partials_of(job, output)[task] = final_total(t->totals[output]);
}

/* Work-items draw tasks from a counter, since drivers deal out work-groups unevenly. Each draws one
 * ticket too many, and whoever draws the very last leaves the counter ready for the next launch.
 *
 * PoCL compiles a kernel's own body several times over, so all the work is in here. */
NOINLINE void run_tasks(const kernel_job *given, SCRATCH real *scratch, GLOBAL u32 *ticket,
                        u32 item, u32 item_count)
{
    kernel_job own = *given;
#ifndef HOST
    /* No store can reach a copy, so its numbers need not be read again. */
    const kernel_arguments arguments = *given->arguments;
    own.arguments = &arguments;
#endif
    const kernel_job *const job = &own;
    running_total totals[OUTPUT_COUNT];
    tile t;
    t.totals = totals;
#ifdef HOST
    t.layout = job->program->has_layout ? job->program->layout : *(const tile_layout *)job->table;
#elif !LAYOUT_IS_BAKED
    t.layout = *(GLOBAL const tile_layout *)job->table;
#endif
    scratch +=
        item * ((i64)LAYOUT(&t)->row_count * LAYOUT(&t)->pitch + ALIAS_BYTES / (i64)sizeof(real));
    const u32 task_count = (u32)job->arguments->task_count;
    u32 task;
    while ((task = ATOMIC_INCREMENT(ticket)) < task_count) {
        t.scratch = scratch + task * (5 * CACHE_LINE) % ALIAS_BYTES / sizeof(real);
        run_task(job, &t, task);
    }
    if (task == task_count + item_count - 1)
        ATOMIC_CLEAR(ticket);
    STREAM_FENCE();
}

KERNEL rows(JOB_PARAMETERS)
{
    DECLARE_JOB;
    run_tasks(job, scratch, ticket, GROUP_INDEX, GROUP_COUNT);
}
