/* What the command's streams share. */
#ifndef CLI_SLABS_H
#define CLI_SLABS_H

#include "sink.h"

#include <stencl/array.h>

typedef struct element_range {
    int64_t first;
    int64_t count;
} element_range;

/* The elements of one component that a slab of `whole` covers. */
element_range slab_range(const stencl_array *whole, bool has_components, const int64_t *start,
                         const stencl_array *slab);

/* Of a stream that was given what sink_spare_memory() left. */
outcome stream_outcome(const task *job, stencl_status status, const sink *output);

#endif
