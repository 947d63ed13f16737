/* `auto` does not wait for a compiler. A context that it opens on a CPU driver, or on a device with
 * no float64, has a second one on the host back end, which stands in for calls on host memory. */
#ifndef RUNTIME_STAND_IN_H
#define RUNTIME_STAND_IN_H

#include "base/hash.h"
#include "runtime/context.h"

/* Time is counted in steps, and never read from a clock, so that every run chooses alike. A step is
 * an operation or a byte at one point: about 10 ps of a CPU driver on four cores. */
typedef struct stand_in {
    stencl_context *host;
    double compile_steps; /* the driver's, for a program. Tests change these two. */
    double call_steps;    /* what any call costs it more than it costs the host back end */
    struct account *accounts;
} stand_in;

typedef struct call_estimate {
    double steps;
    int programs;
    bool is_interpreted; /* the host back end has no loop of its own for it */
    bool is_exact;       /* devices with `same_bits` agree on its result */
    bool float64;
    hash key; /* the same for calls that share their programs */
} call_estimate;

/* Gives the new context a stand-in, if its device needs one. */
stencl_status stand_in_open(stencl_context *context);

/* Needs the context not to be entered. */
void stand_in_close(stand_in *second);

/* Gives the context that should run a call on host memory: this one, or its stand-in's. */
stencl_status stand_in_choose(stencl_context *context, const call_estimate *call,
                              stencl_context **runner);

/* Before the stand-in runs a call: counts it, and waits for the driver's queue, whose work may
 * still be using that memory. */
stencl_status stand_in_begin(stencl_context *context);

#endif
