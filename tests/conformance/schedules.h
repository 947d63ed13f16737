/* The library picks its kernels and their tiling from a device's limits. Giving a context another
 * device's limits runs that device's schedule here. */
#ifndef CONFORMANCE_SCHEDULES_H
#define CONFORMANCE_SCHEDULES_H

#include "suite.h"

typedef enum {
    ROWS,
    ROWS_16_BYTES, /* of vector */
    ROWS_32_BYTES,
    ROWS_64_BYTES,
    ROWS_IN_SLABS,
    GPU,
    GPU_SMALL_GROUPS,
    GPU_IN_SLABS,
    SCHEDULE_COUNT,
} schedule;

extern const char *const schedule_names[SCHEDULE_COUNT];

bool schedule_is_gpu(schedule s);
bool schedule_uses_slabs(schedule s);

/* Whether the device under test can run it. */
bool schedule_is_possible(schedule s);

/* Contexts are opened on first use, and kept until schedules_close(). Ask again before each run:
 * that also sets the host back end's instruction set, which is global. */
stencl_context *schedule_context(schedule s);
stencl_context *native_context(void);
stencl_context *host_context(void);
void schedules_close(void);

void context_limit_buffers(stencl_context *context, uint64_t largest_buffer);

/* Adds a test once for each of ROWS and GPU that is possible, with the schedule as its state. */
void add_for_both_kernels(CMUnitTestFunction test, const char *name);
#define ADD_FOR_BOTH_KERNELS(test) add_for_both_kernels(test, #test)

/* The context for such a test, or the native one for a test with no state. */
stencl_context *context_of(void **state);

/* Ends the test as skipped where the device has no float64. */
void need_float64(void);

#endif
