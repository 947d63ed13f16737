#include "slabs.h"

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

outcome stream_outcome(const task *job, stencl_status status, uint64_t spare)
{
    const arguments *args = job->args;
    if (status == STENCL_ERROR_MEMORY)
        note("%s: %s; --max-memory is %s, of which file buffers take %.1fM", job->input,
             stencl_error_message(), option_text(args, OPTION_MAX_MEMORY),
             (option_number(args, OPTION_MAX_MEMORY) - (double)spare) / 0x1p20);
    else if (status != STENCL_OK &&
             status != STENCL_ERROR_CANCELLED) /* a callback says why itself */
        note("%s: %s", job->input, stencl_error_message());
    return status == STENCL_OK ? DONE : FAILED;
}
