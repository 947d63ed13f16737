/* What the benchmark needs of the operating system. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include <stdbool.h>

int machine_core_count(void);

/* The process's peak resident bytes since the latest reset. False where the system cannot tell. */
bool machine_reset_peak_memory(void);
bool machine_peak_memory(double *bytes);

#endif
