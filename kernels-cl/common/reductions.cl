/* Outputs that are one number for the whole array. Every step has a fixed place, so their bits are
 * repeatable. */
#pragma once

#include "common/job.cl"

/* What a reduction gives for no points at all. */
INLINE real reduction_start(int reduction)
{
    (void)reduction;
    return 0;
}

/* Joins the reductions of two sets of points. For numbers and for vectors. */
#define REDUCED(reduction, a, b) ((void)(reduction), (a) + (b))

/* Gives work-item 0 the reduction over its group, whose size is a power of two. */
INLINE real reduce_group(int reduction, GROUP_POINTER real *shared, real mine)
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

INLINE GLOBAL real *partials_of(const kernel_job *job, int output)
{
    return job->partials + (i64)(output - FIRST_REDUCTION) * job->arguments->partial_count;
}

#if HAS_REDUCTIONS
/* One group joins what the launch before it left. */
KERNEL join_partials(JOB_PARAMETERS)
{
    DECLARE_JOB;
    GROUP_ARRAY real shared[MAX_GROUP_SIZE];
    FOR_EACH (output, FIRST_REDUCTION, FORM.output_count) {
        const int reduction = OUTPUT(output).reduction;
        const int port = OUTPUT(output).port;
        real total = reduction_start(reduction);
        for (i64 i = INDEX_IN_GROUP; i < job->arguments->partial_count; i += GROUP_SIZE)
            total = REDUCED(reduction, total, partials_of(job, output)[i]);
        total = reduce_group(reduction, shared, total);
        GLOBAL char *result = first_point(job, port, 0, 0);
        if (INDEX_IN_GROUP == 0) {
            if (job->arguments->accumulate)
                total = REDUCED(reduction, total, load_element(PORT(port).type, result));
            store_element(PORT(port).type, result, total);
        }
    }
}
#endif
