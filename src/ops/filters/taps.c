#include "ops/filters/taps.h"

/* Within these, writing out is as fast as memory, and compiles in a moment. */
enum { MAX_WRITTEN_TAPS = 32, MAX_WRITTEN_RADIUS = 4 };

node_id tap_sum(spec *s, int input, const tap *taps, int count)
{
    offsets radius = CENTRE;
    for (int index = 0; index < count; index++)
        widen(&radius, taps[index].offset);
    bool is_written = count <= MAX_WRITTEN_TAPS;
    for (int axis = 0; axis < STENCIL_AXES; axis++)
        is_written &= radius.on[axis] <= MAX_WRITTEN_RADIUS;
    if (!is_written)
        return spec_sum_taps(s, input, taps, count);
    node_id sum = spec_constant(s, 0);
    for (int index = 0; index < count; index++)
        sum = spec_weigh(s, input, taps[index], sum);
    return sum;
}
