/* The speed of the device's memory: the best of several plain copies. */
#ifndef BENCH_FLOOR_H
#define BENCH_FLOOR_H

#include "job.h"
#include "timing.h"

/* Rates are in bytes a second, read plus written. */
typedef struct copy_rates {
    int count;
    figure ways[MAX_CPU_COPIES];
    double best;
} copy_rates;

bool measure_copies(rig *bench, copy_rates *rates, outcome *result);

/* Times a job on a CPU in turns with the fastest copy, between its own arrays. A large cache then
 * holds as much of them for both, and a shared machine gives both the same bandwidth. */
bool time_beside_copy(job *task, outcome *result);

/* Times `work` in turns with the ways to read `size` bytes of the rig's input, and gives the time
 * of the fastest. The rig's output must be as large. */
bool time_beside_read(rig *bench, size_t size, timed *work, double *read_seconds, outcome *result);

#endif
