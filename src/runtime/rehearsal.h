/* A rehearsal goes through some work without queueing any, to learn which programs it lacks. They
 * are then compiled side by side, and the work itself finds them ready. */
#ifndef RUNTIME_REHEARSAL_H
#define RUNTIME_REHEARSAL_H

#include "base/hash.h"
#include "runtime/context.h"

/* Does nothing on a device that compiles one program at a time. Failures are left for the work
 * itself to meet, unless the thread's watcher stops it. Needs the context entered. */
stencl_status rehearse(stencl_context *context, stencl_status (*work)(void *data), void *data);

static inline bool is_rehearsing(const stencl_context *context)
{
    return context->is_rehearsing;
}

/* For programs.c. The binary is malloc'd, or NULL if no rehearsal has made it. */
stencl_status rehearsal_note(stencl_context *context, hash key, const program_source *source);
void *rehearsal_take(stencl_context *context, hash key, size_t *size);
void rehearsal_clear(stencl_context *context);

#endif
