#include "timing.h"

#include "clock.h"

#include <stdlib.h>

enum { MIN_SAMPLES = 5, MAX_SAMPLES = 2001, MAX_BATCH = 200, SLOW_SAMPLES = 3 };

static const double BATCH_SECONDS = 0.01;
static const double SLOW_SECONDS = 0.5; /* a run this long needs few samples */

static bool take_sample(const rig *bench, timing_mode mode, const timed *item, int batch,
                        double *seconds, outcome *result)
{
    const double start = clock_seconds();
    for (int run = 0; run < batch; run++)
        if (!item->work(item->user, result))
            return false;
    const double queued = clock_seconds();
    /* stencl_wait() need not wait for work that the library did not queue. */
    native *driver = bench->native;
    if (mode != TIME_CALL && ((driver && !driver->wait(driver, result)) ||
                              !outcome_accept(result, stencl_wait(bench->context))))
        return false;
    *seconds = ((mode == TIME_THROUGHPUT ? clock_seconds() : queued) - start) / batch;
    return true;
}

static int choose_batch(const rig *bench, timing_mode mode, double run_seconds)
{
    if (mode == TIME_CALL)
        return 1;
    if (bench->quick)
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

static double median(double *samples, int count)
{
    qsort(samples, (size_t)count, sizeof *samples, compare_doubles);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

bool time_in_turns(const rig *bench, timing_mode mode, timed *items, int count, outcome *result)
{
    int batches[MAX_TURNS];
    int least = MIN_SAMPLES;
    for (int turn = 0; turn < count; turn++) {
        /* The first run compiles and touches pages. The second tells how long a run is. */
        double run_seconds = 0;
        for (int run = 0; run < 2; run++)
            if (!take_sample(bench, mode, &items[turn], 1, &run_seconds, result))
                return false;
        batches[turn] = choose_batch(bench, mode, run_seconds);
        if (run_seconds > SLOW_SECONDS)
            least = SLOW_SAMPLES;
    }

    /* A CPU shares its memory and cores with other programs, so its times scatter more. */
    const double span = count * (bench->is_cpu ? 0.25 : 0.08);
    const double end = clock_seconds() + (bench->quick ? 0 : span);
    double samples[MAX_TURNS][MAX_SAMPLES];
    int taken = 0;
    for (; taken < least || (taken < MAX_SAMPLES && clock_seconds() < end); taken++)
        for (int turn = 0; turn < count; turn++)
            if (!take_sample(bench, mode, &items[turn], batches[turn], &samples[turn][taken],
                             result))
                return false;
    for (int turn = 0; turn < count; turn++)
        items[turn].seconds = median(samples[turn], taken);
    return true;
}

bool time_median(const rig *bench, timing_mode mode, timed_work work, void *user, double *seconds,
                 outcome *result)
{
    timed item = {work, user, 0};
    const bool done = time_in_turns(bench, mode, &item, 1, result);
    *seconds = item.seconds;
    return done;
}
