/* `stencl bench`: times the filters and the solver against the speed of memory. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <stdbool.h>

typedef struct bench_options {
    const char *device; /* a selector, or NULL for the default */
    /* Workloads and groups, with commas between, or "all". NULL means the group "core". */
    const char *only;
    bool json;
    bool quick; /* tiny sizes: shows that everything runs, not how fast */
} bench_options;

/* Prints results on standard output and trouble on standard error. Returns the exit status: 0 done,
 * 1 a workload failed or gave a wrong result, 2 `only` has an unknown name. */
int bench_run(const bench_options *options);

#endif
