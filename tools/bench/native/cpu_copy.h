/* The ways in which a CPU can copy memory. */
#ifndef BENCH_CPU_COPY_H
#define BENCH_CPU_COPY_H

#include "outcome.h"

enum { MAX_CPU_COPIES = 5, CPU_COPY_UNIT = 1 << 14 };

typedef struct cpu_copy {
    const char *name;
    void (*copy)(unsigned char *to, const unsigned char *from, size_t size);
} cpu_copy;

/* Lists those that this CPU has, and returns their number. */
int cpu_copies(cpu_copy ways[MAX_CPU_COPIES]);

/* Ways that read all of `from`, and write next to nothing. */
enum { CPU_READ_COUNT = 2 };
extern const cpu_copy cpu_reads[CPU_READ_COUNT];

/* Copies on all cores. `size` is a multiple of CPU_COPY_UNIT; the memory is aligned to 64 bytes. */
bool cpu_copy_run(const cpu_copy *way, unsigned char *to, const unsigned char *from, size_t size,
                  outcome *result);

/* How often that copies the bytes: more with more cores, so that starting them takes no larger part
 * of the time. */
int cpu_copy_passes(void);

#endif
