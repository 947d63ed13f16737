/* The speed of the device's memory: the best of several plain copies. */
#ifndef BENCH_FLOOR_H
#define BENCH_FLOOR_H

#include "cpu_copy.h"
#include "rig.h"

/* Rates are in bytes a second, read plus written. */
typedef struct copy_rates {
    int count;
    figure ways[MAX_CPU_COPIES];
    double best;
} copy_rates;

bool measure_copies(rig *bench, copy_rates *rates, outcome *result);

#endif
