/* Checks a part of a row of a wide Gaussian. The reference pads first, which at sigma 1000 takes a
 * gigabyte for each sample. This has its weights and its bounds, and sums over the array itself. */
#ifndef BENCH_WIDE_CHECK_H
#define BENCH_WIDE_CHECK_H

#include "job.h"
#include "reference.h"

/* Whether the job is a blur, or the Laplacian of one, that is better checked here. */
bool wide_check_applies(const job *task);

/* Whether `found` is right for the `length` points along the last axis from `start`. */
bool wide_check(const job *task, const int64_t *start, int64_t length, const float *found,
                complaint *why);

#endif
