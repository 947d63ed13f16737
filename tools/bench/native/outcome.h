/* What came of one measurement. */
#ifndef BENCH_OUTCOME_H
#define BENCH_OUTCOME_H

#include <stencl/status.h>

#include <stdbool.h>

enum { MAX_FIGURES = 6 };

typedef enum verdict {
    VERDICT_OK,
    VERDICT_SKIPPED, /* the device cannot hold or run it */
    VERDICT_FAILED,
} verdict;

/* A further number to report. Its name ends in its unit, if it has one. */
typedef struct figure {
    const char *name;
    double value;
} figure;

typedef struct outcome {
    verdict verdict;
    char reason[512]; /* for any verdict but OK */
    double seconds;
    double bytes;     /* that must move through the device's memory; 0 where no floor applies */
    double copy_rate; /* of a copy timed in turns with the work, in bytes a second; or 0 */
    double of_core;   /* its rate over that of its core workload, timed in turns with it; or 0 */
    int figure_count;
    figure figures[MAX_FIGURES];
} outcome;

/* Gives the verdict, unless one has been given already. Returns false. */
bool outcome_stop(outcome *result, verdict given, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* True for STENCL_OK. Any other status stops the measurement, with the library's message. */
bool outcome_accept(outcome *result, stencl_status status);

void outcome_add(outcome *result, const char *name, double value);

#endif
