/* Percentiles of a long run of values, in bounded memory. A short run is kept whole, and of a
 * longer one an even sample that does not depend on how the run is cut. */
#ifndef CLI_PERCENTILES_H
#define CLI_PERCENTILES_H

#include "report.h"

#include <stddef.h>
#include <stdint.h>

enum { MAX_SAMPLED_VALUES = 1 << 18 };

typedef struct value_sample {
    int64_t step; /* one value is kept of so many */
    int64_t seen;
    size_t count;
    double *values; /* the finite ones; the caller frees them */
} value_sample;

/* For a run of `total` values. */
outcome sample_start(value_sample *sample, int64_t total);

/* Takes the next values of the run. */
void sample_take(value_sample *sample, const double *values, size_t count);

/* Keeps only the magnitudes of the values other than 0. */
void sample_keep_magnitudes(value_sample *sample);

/* The values with about `low` and `high` percent of them below; zeros if there is none. */
void sample_percentiles(value_sample *sample, double low, double high, double found[2]);

#endif
