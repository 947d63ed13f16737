/* A context, for the layers above. Functions that work on its memory or queue need it entered. */
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "backend/backend.h"
#include "base/os.h"
#include "base/workers.h"

#include <stdatomic.h>

enum { SLAB_BLOCKS = 3 };

/* Device memory that a context keeps between runs. One queue orders its users. */
typedef enum scratch_slot {
    SCRATCH_ROWS,        /* the row kernel's tiles */
    SCRATCH_TICKET,      /* the counter that deals out its tasks */
    SCRATCH_PARTIALS,    /* each work-group's share of a sum */
    SCRATCH_TOTALS,      /* reductions on their way to host memory */
    SCRATCH_TEMPORARIES, /* results between the launches of a stencil */
    SCRATCH_STAGING,     /* pinned: slabs of host arrays on their way */
    /* A block for each such slab on the device. They are in different lanes at once, and OpenCL
     * lets no queue change a buffer that another is using. */
    SCRATCH_SLABS,
    SCRATCH_SLOT_COUNT = SCRATCH_SLABS + SLAB_BLOCKS,
} scratch_slot;

enum { PROGRAM_BUCKETS = 64 };

struct stencl_context {
    device device; /* a copy, so tests can give it another device's limits */
    void *session;
    atomic_int references;
    stencl_counters counters;
    memory scratch[SCRATCH_SLOT_COUNT];
    os_mutex mutex;
    os_mutex *turns;           /* that one, or the one of the context that this stands in for */
    struct stand_in *stand_in; /* NULL unless `auto` has given it one */
    unsigned epoch;            /* of the process that made it */
    uint64_t device_bytes;     /* of MEMORY_DEVICE now held */
    struct pinned_block *pinned;
    struct cached_program *programs[PROGRAM_BUCKETS];
    int unsaved_programs;
    bool is_rehearsing;
    struct wanted_program *wanted_programs; /* by the latest rehearsal */
    workers *pool;
    int thread_limit;
    /* A wait reports a failure once, to whoever waits. Code that leaves the context with work
     * queued notes this first, for context_check_since(). */
    atomic_uint failed_waits;
};

struct stencl_buffer {
    stencl_context *context;
    memory block;
};

/* Undone by stencl_context_release(). */
void context_retain(stencl_context *context);

/* Takes the context for this thread alone. Not recursive, and never held across a callback. */
stencl_status context_enter(stencl_context *context);
void context_leave(stencl_context *context);

/* The same without the driver, for the context's own fields. */
stencl_status context_lock(stencl_context *context);
void context_unlock(stencl_context *context);

/* Enters, frees the block and leaves, even if the device is lost. */
void context_enter_and_free(stencl_context *context, memory *block);

/* Makes a context that owns `session`, or closes the session. Needs nothing entered. */
stencl_status context_wrap(const device *chosen, void *session, stencl_context **context);

/* These count in `counters`, and refuse by name what is beyond the device's limits. */
stencl_status context_allocate(stencl_context *context, memory *block);
stencl_status context_wait(stencl_context *context);
stencl_status context_await(stencl_context *context, int fence); /* on the host */

/* Fails if any wait has, on any thread, since `failed_waits` was noted. Needs nothing entered. */
stencl_status context_check_since(const stencl_context *context, unsigned failed_waits);

/* Threads for moving host memory about, and for compiling. They last as long as the context. */
stencl_status context_workers(stencl_context *context, workers **pool);

/* Makes a buffer of the block that `wanted` asks for. It enters the context itself. */
stencl_status context_buffer(stencl_context *context, memory wanted, stencl_buffer **buffer);

/* Zeroes `block`. A zeroed block is ignored. */
void context_free(stencl_context *context, memory *block);

/* At least `size` bytes. Growing a slot loses its contents. */
stencl_status context_scratch(stencl_context *context, scratch_slot slot, size_t size,
                              const memory **block);

/* Whether the bytes lie in one block from stencl_pinned_create(). */
bool context_is_pinned(const stencl_context *context, const void *host, size_t size);

#endif
