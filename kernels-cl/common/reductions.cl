/* Outputs that are one number for the whole array. Every step has a fixed place, so their bits are
 * repeatable. */
#pragma once

#include "common/job.cl"

/* What a reduction gives for no points at all. */
INLINE real reduction_start(int reduction)
{
    const real infinity = (real)FLOAT_FROM_BITS(0x7f800000U);
    return reduction == REDUCE_SUM ? 0 : reduction == REDUCE_MINIMUM ? infinity : -infinity;
}

/* Joins the reductions of two sets of points, as reals or as tallies. NaN spreads. */
#define REDUCED(reduction, a, b)                                                                   \
    ((reduction) == REDUCE_SUM                                                  ? (a) + (b)        \
     : (((reduction) == REDUCE_MINIMUM ? (b) < (a) : (b) > (a)) | ((b) != (b))) ? (b)              \
                                                                                : (a))

/* Gives work-item 0 the reduction over its group, whose size is a power of two. */
INLINE_BARRIERS tally reduce_group(int reduction, GROUP_POINTER tally *shared, tally mine)
{
    GROUP_BARRIER();
    shared[INDEX_IN_GROUP] = mine;
    for (u32 reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {
        GROUP_BARRIER();
        if (INDEX_IN_GROUP < reach)
            shared[INDEX_IN_GROUP] =
                REDUCED(reduction, shared[INDEX_IN_GROUP], shared[INDEX_IN_GROUP + reach]);
    }
    return INDEX_IN_GROUP == 0 ? shared[0] : 0;
}

/* A reduction of any number of parts. Without float64, a sum keeps its rounding errors. */
typedef struct running_total {
    tally total;
    tally error;
} running_total;

INLINE running_total start_total(int reduction)
{
    const running_total none = {reduction_start(reduction), 0};
    return none;
}

INLINE void add_to_total(int reduction, running_total *so_far, tally part)
{
    const tally total = REDUCED(reduction, so_far->total, part);
    if (sizeof(tally) == sizeof(float) && reduction == REDUCE_SUM)
        so_far->error += part - (total - so_far->total);
    so_far->total = total;
}

/* An infinite total has an error of NaN. */
INLINE tally final_total(running_total so_far)
{
    const tally mended = so_far.total + so_far.error;
    return sizeof(tally) == sizeof(float) && mended == mended ? mended : so_far.total;
}

INLINE GLOBAL tally *partials_of(const kernel_job *job, int output)
{
    return job->partials + (i64)(output - FIRST_REDUCTION) * job->arguments->partial_count;
}

#if HAS_REDUCTIONS && WANTS_KERNEL(KERNEL_COUNT - 1)
/* One group joins what the launch before it left. */
KERNEL join_partials(JOB_PARAMETERS)
{
    DECLARE_JOB;
    GROUP_ARRAY tally shared[MAX_GROUP_SIZE];
    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count) {
        const int reduction = OUTPUT(output).reduction;
        running_total mine = start_total(reduction);
        for (i64 i = INDEX_IN_GROUP; i < job->arguments->partial_count; i += GROUP_SIZE)
            add_to_total(reduction, &mine, partials_of(job, output)[i]);
        tally total = reduce_group(reduction, shared, final_total(mine));
        if (INDEX_IN_GROUP != 0)
            continue;
        GLOBAL char *result = first_point(job, OUTPUT(output).port, 0, 0);
        const bool is_narrow = PORT(OUTPUT(output).port).type == TYPE_FLOAT32;
        if (job->arguments->accumulate) {
            const tally earlier =
                is_narrow ? (tally) * (GLOBAL float *)result : *(GLOBAL tally *)result;
            total = REDUCED(reduction, earlier, total);
        }
        if (is_narrow)
            *(GLOBAL float *)result = (float)total;
        else
            *(GLOBAL tally *)result = total;
    }
}
#endif
