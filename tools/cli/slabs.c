#include "slabs.h"

#include <stdlib.h>

element_range slab_range(const stencl_array *whole, bool has_components, const int64_t *start,
                         const stencl_array *slab)
{
    element_range range = {0, 1};
    for (int axis = has_components ? 1 : 0; axis < whole->ndim; axis++) {
        range.first = range.first * whole->shape[axis] + start[axis];
        range.count *= slab->shape[axis];
    }
    return range;
}

/* What the library's refusal says that the thinnest slab needs, or 0 if it is another error. */
static uint64_t thinnest_slab(void)
{
    const char *words = strstr(stencl_error_message(), "the thinnest slab needs");
    const char *bytes = words ? strchr(words, '(') : NULL;
    return bytes ? strtoull(bytes + 1, NULL, 10) : 0;
}

outcome stream_outcome(const task *job, stencl_status status, const sink *output)
{
    if (status == STENCL_ERROR_MEMORY && thinnest_slab() > 0)
        return sink_refuse_memory(output, thinnest_slab());
    if (status != STENCL_OK && status != STENCL_ERROR_CANCELLED) /* a callback says why itself */
        note("%s: %s", job->input, stencl_error_message());
    return status == STENCL_OK ? DONE : FAILED;
}
