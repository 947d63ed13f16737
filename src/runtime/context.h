/* A context, for the layers above. Functions here but the first four need it entered. */
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "backend/backend.h"
#include "base/os.h"

#include <stdatomic.h>

/* Device memory that a context keeps between runs. One queue orders its users. */
typedef enum scratch_slot {
    SCRATCH_ROWS,     /* the row kernel's tiles */
    SCRATCH_PARTIALS, /* each work-group's share of a sum */
    SCRATCH_PASSES,   /* results between the passes of a separable stencil */
    SCRATCH_SLABS,    /* slabs of host arrays */
    SCRATCH_STAGING,  /* pinned: those slabs on their way */
    SCRATCH_SLOT_COUNT,
} scratch_slot;

struct stencl_context {
    device device; /* a copy, so tests can give it another device's limits */
    void *session;
    atomic_int references;
    stencl_counters counters;
    memory scratch[SCRATCH_SLOT_COUNT];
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

/* These count in `counters`, and refuse by name what is beyond the device's limits. */
stencl_status context_allocate(stencl_context *context, memory *block);
stencl_status context_wait(stencl_context *context);

/* Zeroes `block`. A zeroed block is ignored. */
void context_free(stencl_context *context, memory *block);

/* At least `size` bytes. Growing a slot loses its contents. */
stencl_status context_scratch(stencl_context *context, scratch_slot slot, size_t size,
                              const memory **block);

/* Whether the bytes lie in one block from stencl_pinned_create(). */
bool context_is_pinned(const stencl_context *context, const void *host, size_t size);

#endif
