/* The ways in which a CPU can copy memory. */
#ifndef BENCH_CPU_COPY_H
#define BENCH_CPU_COPY_H

#include "outcome.h"

enum { MAX_CPU_COPIES = 5 };

typedef struct cpu_copy {
    const char *name;
    void (*copy)(unsigned char *to, const unsigned char *from, size_t size);
} cpu_copy;

/* Lists those that this CPU has, and returns their number. */
int cpu_copies(cpu_copy ways[MAX_CPU_COPIES]);

/* Ways that read all of `from`, and write next to nothing. */
enum { CPU_READ_COUNT = 2 };
extern const cpu_copy cpu_reads[CPU_READ_COUNT];

/* The memory is aligned to 64 bytes, and has room for sizes that are rounded up to that. */
typedef struct cpu_move {
    cpu_copy way;
    unsigned char *to;
    size_t to_size;
    const unsigned char *from;
    size_t from_size;
} cpu_move;

/* Reads all of one array and writes all of the other, on all cores. */
bool cpu_move_run(const cpu_move *move, outcome *result);

/* How often that copies the bytes: more with more cores, so that starting them takes no larger part
 * of the time. */
int cpu_copy_passes(void);

#endif
