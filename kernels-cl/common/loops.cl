/* The arithmetic of loops, which every kernel shares. See operations.h. */
#pragma once

#include "common/job.cl"

/* Defines what the two points at one distance add to a sum of rows, for numbers or for vectors. */
#define DEFINE_PAIR_TERM(number, fuse, minus_two)                                                  \
    INLINE number pair_term(int kind, number ahead, number behind, number centre)                  \
    {                                                                                              \
        if (kind == SUM_ODD)                                                                       \
            return ahead - behind;                                                                 \
        if (kind == SUM_EVEN)                                                                      \
            return ahead + behind;                                                                 \
        return fuse(minus_two, centre, ahead + behind);                                            \
    }

/* The distance at which the run that starts at `outer` ends. That pair belongs to the next. */
INLINE int run_end(const kernel_job *job, int input, int outer)
{
    (void)job;
    return IS_LONG(input) ? (outer - 1) / RUN_TERMS * RUN_TERMS : 0;
}

/* A long loop's sum so far, and what rounding has taken from it. */
typedef struct long_sum {
    real total;
    real error;
} long_sum;

INLINE long_sum with_run(long_sum sum, real run)
{
    const real total = sum.total + run;
    const long_sum grown = {total, sum.error + (run - (total - sum.total))};
    return grown;
}

/* An infinite total has an error of NaN. */
INLINE real settled(long_sum sum)
{
    const real mended = sum.total + sum.error;
    return mended == mended ? mended : sum.total;
}
