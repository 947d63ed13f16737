/* A tiny program for any back end with a compiler, to test the runtime with no stencil. */
#ifndef TESTS_PROBE_H
#define TESTS_PROBE_H

#include "runtime/programs.h"

enum { PROBE_COUNT = 32, PROBE_GROUP = 4, PROBE_BYTES = PROBE_COUNT * sizeof(int32_t) };

/* Finds or adds the program, with `extra` at the end of its source. Needs the context entered. */
stencl_status probe_program(stencl_context *context, const char *extra, cached_program **found);

/* The same, for a context that is not entered. */
stencl_status probe_build(stencl_context *context, const char *extra);

/* A launch that adds `*amount` to each of the PROBE_COUNT integers in the block. */
launch probe_launch(const memory *block, const int32_t *amount);

/* Queues that launch on the buffer. */
stencl_status probe_add(stencl_buffer *buffer, int32_t amount);

/* Whether the program gives the right result on the context. */
bool probe_works(stencl_context *context);

/* These assert that it works, on the context or on a new one, and give that context's counters. */
stencl_counters probe_and_release(stencl_context *context);
stencl_counters probe_device(const char *selector);

/* A new context that uses the disk cache, even on a driver that has a cache of its own. */
stencl_context *caching_context(void);

#endif
