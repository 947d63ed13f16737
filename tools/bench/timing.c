#include "timing.h"

#include "machine.h"

#include <stdlib.h>

enum { MIN_SAMPLES = 5, MAX_SAMPLES = 2001, MAX_BATCH = 200, SLOW_SAMPLES = 3 };

static const double BATCH_SECONDS = 0.01;
static const double SLOW_SECONDS = 0.5; /* a run this long needs few samples */

typedef struct timer {
    const rig *bench;
    timing_mode mode;
    timed_work work;
    void *user;
} timer;

static bool take_sample(const timer *clock, int batch, double *seconds, outcome *result)
{
    const double start = machine_seconds();
    for (int run = 0; run < batch; run++)
        if (!clock->work(clock->user, result))
            return false;
    const double queued = machine_seconds();
    /* stencl_wait() need not wait for work that the library did not queue. */
    native *driver = clock->bench->native;
    if (clock->mode != TIME_CALL && ((driver && !driver->wait(driver, result)) ||
                                     !outcome_accept(result, stencl_wait(clock->bench->context))))
        return false;
    *seconds = ((clock->mode == TIME_THROUGHPUT ? machine_seconds() : queued) - start) / batch;
    return true;
}

static int choose_batch(const timer *clock, double run_seconds)
{
    if (clock->mode == TIME_CALL)
        return 1;
    if (clock->bench->quick)
        return 2;
    if (run_seconds * MAX_BATCH <= BATCH_SECONDS)
        return MAX_BATCH;
    return (int)(BATCH_SECONDS / run_seconds) + 1;
}

static int compare_doubles(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

bool time_median(const rig *bench, timing_mode mode, timed_work work, void *user, double *seconds,
                 outcome *result)
{
    const timer clock = {bench, mode, work, user};
    /* The first run compiles and touches pages. The second tells how long a run is. */
    double run_seconds = 0;
    for (int run = 0; run < 2; run++)
        if (!take_sample(&clock, 1, &run_seconds, result))
            return false;
    const int batch = choose_batch(&clock, run_seconds);
    const int least = run_seconds > SLOW_SECONDS ? SLOW_SAMPLES : MIN_SAMPLES;

    /* A CPU shares its memory and cores with other programs, so its times scatter more. */
    const double span = bench->is_cpu ? 0.3 : 0.08;
    const double end = machine_seconds() + (bench->quick ? 0 : span);
    double samples[MAX_SAMPLES];
    int count = 0;
    while (count < least || (count < MAX_SAMPLES && machine_seconds() < end))
        if (!take_sample(&clock, batch, &samples[count++], result))
            return false;
    qsort(samples, (size_t)count, sizeof *samples, compare_doubles);
    *seconds = (samples[(count - 1) / 2] + samples[count / 2]) / 2;
    return true;
}
