/* Timing a job and checking what it computed. */
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include "job.h"
#include "timing.h"

/* Spoils samples of the output, so that an earlier result cannot pass for this one. */
bool spoil_samples(const job *task, outcome *result);

/* Compares those samples, at corners, at edges and inside, with the reference. */
bool check_samples(const job *task, outcome *result);

/* time_median() of `work`, which takes the job, between those two. */
bool time_checked(job *task, timing_mode mode, timed_work work, double *seconds, outcome *result);

#endif
