#include "percentiles.h"

#include <math.h>
#include <stdlib.h>

outcome sample_start(value_sample *sample, int64_t total)
{
    *sample = (value_sample){.step = total > 0 ? (total - 1) / MAX_SAMPLED_VALUES + 1 : 1,
                             .values = malloc(MAX_SAMPLED_VALUES * sizeof(double))};
    return sample->values ? DONE : FAIL_FOR_MEMORY();
}

/* A fixed place in each step could fall on the same column of every row. */
static int64_t chosen_in(const value_sample *sample, int64_t block)
{
    const uint64_t scattered = (uint64_t)block * UINT64_C(0x9e3779b97f4a7c15) >> 24;
    return block * sample->step + (int64_t)(scattered % (uint64_t)sample->step);
}

void sample_take(value_sample *sample, const double *values, size_t count)
{
    const int64_t first = sample->seen;
    sample->seen += (int64_t)count;
    for (int64_t block = first / sample->step; block * sample->step < sample->seen; block++) {
        const int64_t index = chosen_in(sample, block);
        if (index >= first && index < sample->seen && isfinite(values[index - first]))
            sample->values[sample->count++] = values[index - first];
    }
}

void sample_keep_magnitudes(value_sample *sample)
{
    const size_t count = sample->count;
    sample->count = 0;
    for (size_t i = 0; i < count; i++)
        if (sample->values[i] != 0)
            sample->values[sample->count++] = fabs(sample->values[i]);
}

static int compare_values(const void *one, const void *other)
{
    const double a = *(const double *)one;
    const double b = *(const double *)other;
    return (a > b) - (a < b);
}

void sample_percentiles(value_sample *sample, double low, double high, double found[2])
{
    found[0] = found[1] = 0;
    if (sample->count == 0)
        return;
    qsort(sample->values, sample->count, sizeof *sample->values, compare_values);
    const double last = (double)(sample->count - 1);
    found[0] = sample->values[(size_t)round(last * low / 100)];
    found[1] = sample->values[(size_t)round(last * high / 100)];
}
