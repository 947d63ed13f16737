/* A pool of threads that share out a loop. */
#ifndef BASE_WORKERS_H
#define BASE_WORKERS_H

#include <stencl/status.h>

typedef struct workers workers;

/* The most threads for a pool: one for each CPU, or fewer if STENCL_THREADS says so. */
stencl_status workers_limit(int *count);

/* A pool of `count` threads, the caller's own among them. The others start at the first loop that
 * has work for them; if some cannot start, the rest do their share. */
stencl_status workers_create(int count, workers **pool);
void workers_destroy(workers *pool);

/* Calls task(data, index) for each index below `count`, and returns when all have. One loop at a
 * time. */
void workers_run(workers *pool, size_t count, void (*task)(void *data, size_t index), void *data);

#endif
