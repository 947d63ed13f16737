/* The median time of a piece of work. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include "rig.h"

typedef enum timing_mode {
    /* The device's time for one run. Runs are queued in batches with one wait at the end, which
     * keeps the latency of launching and waiting out. */
    TIME_THROUGHPUT,
    TIME_CALL,    /* one run, which does its own waiting */
    TIME_ENQUEUE, /* the host's time to queue one run */
} timing_mode;

typedef bool (*timed_work)(void *user, outcome *result);

/* Warms up, then repeats `work` until the median is steady enough. */
bool time_median(const rig *bench, timing_mode mode, timed_work work, void *user, double *seconds,
                 outcome *result);

enum { MAX_TURNS = MAX_CPU_COPIES };

typedef struct timed {
    timed_work work;
    void *user;
    double seconds; /* the result */
} timed;

/* The same for several pieces of work. They take turns, so a change in the machine's speed falls on
 * all alike. */
bool time_in_turns(const rig *bench, timing_mode mode, timed *items, int count, outcome *result);

#endif
