/* A context's programs, cached in memory and on disk. All of these need the context entered. */
#ifndef RUNTIME_PROGRAMS_H
#define RUNTIME_PROGRAMS_H

#include "base/hash.h"
#include "runtime/context.h"

/* Lives as long as its context. */
typedef struct cached_program cached_program;

/* The program added under `key`, or NULL. Cheap enough for every run. */
cached_program *programs_find(stencl_context *context, hash key);

bool programs_is_on_disk(const device *target, const char *text);

/* Loads the program from the disk cache, or compiles it. In a rehearsal it gives NULL. */
stencl_status programs_add(stencl_context *context, hash key, const program_source *source,
                           cached_program **added);

/* The largest work-group that one of its kernels can have. */
size_t programs_group_limit(const cached_program *cached, int kernel);

/* The largest power of two up to `wanted`, itself one, that the device allows such a group. */
size_t programs_group_size(const device *target, const cached_program *cached, int kernel,
                           size_t wanted);

/* Checks the launch against the limits, and queues it. */
stencl_status programs_launch(stencl_context *context, cached_program *cached, const launch *work);

/* For the context itself. Once all work is done, the first writes new programs that have run to the
 * disk cache. The second writes the rest, and discards them all. */
void programs_save(stencl_context *context);
void programs_close(stencl_context *context);

#endif
