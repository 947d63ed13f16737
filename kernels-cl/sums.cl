/* Outputs that are sums. Every addition has a fixed place, so a sum's bits are repeatable. */

/* Gives work-item 0 the sum over its group, whose size is a power of two. */
INLINE real group_sum(GROUP_POINTER real *shared, real mine)
{
    GROUP_BARRIER();
    shared[INDEX_IN_GROUP] = mine;
    for (u32 reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {
        GROUP_BARRIER();
        if (INDEX_IN_GROUP < reach)
            shared[INDEX_IN_GROUP] += shared[INDEX_IN_GROUP + reach];
    }
    return INDEX_IN_GROUP == 0 ? shared[0] : 0;
}

#ifdef HAS_SUMS
/* One group adds up what the launch before it left. */
KERNEL add_partials(JOB_PARAMETERS)
{
    DECLARE_JOB;
    GROUP_ARRAY real shared[MAX_GROUP_SIZE];
    const i64 count = job->arguments->partial_count;
    UNROLL
    for (int output = 0; output < FORM.output_count; output++) {
        if (!OUTPUT(output).summed)
            continue;
        real total = 0;
        for (i64 i = INDEX_IN_GROUP; i < count; i += GROUP_SIZE)
            total += job->partials[output * count + i];
        total = group_sum(shared, total);
        GLOBAL char *sum = first_point(job, FORM.input_count + output, 0);
        if (INDEX_IN_GROUP == 0) {
            if (job->arguments->accumulate)
                total += load_element(OUTPUT(output).type, sum);
            store_element(OUTPUT(output).type, sum, total);
        }
    }
}
#endif
