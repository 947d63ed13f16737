/* What the command's streams share. */
#ifndef CLI_SLABS_H
#define CLI_SLABS_H

#include "commands.h"

#include <stencl/array.h>

typedef struct element_range {
    int64_t first;
    int64_t count;
} element_range;

/* The elements of one component that a slab of `whole` covers. */
element_range slab_range(const stencl_array *whole, bool has_components, const int64_t *start,
                         const stencl_array *slab);

/* Of a stream that was given `spare` bytes. */
outcome stream_outcome(const task *job, stencl_status status, uint64_t spare);

#endif
