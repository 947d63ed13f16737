#include "stream/reach.h"

#include "base/integers.h"

reach reach_of(const stencil *st, const job *work)
{
    reach reads = {0};
    for (int k = 0; k < st->axis_count; k++) {
        reads.radius[st->axes[k]] = st->radius.on[k];
        reads.wraps[st->axes[k]] = st->borders[k] == STENCL_BORDER_WRAP;
    }
    for (int input = 0; input < work->input_count; input++)
        reads.has_halo[input] = stencil_reads_neighbours(st, input);
    return reads;
}

void reach_trim(const reach *reads, grid *points)
{
    for (int axis = 0; axis < points->ndim; axis++) {
        const int64_t radius = reads->radius[axis];
        if (reads->wraps[axis] && min64(points->before[axis], points->after[axis]) < radius)
            continue; /* the border reads the far end */
        points->before[axis] = min64(points->before[axis], radius);
        points->after[axis] = min64(points->after[axis], radius);
    }
}

void reach_unroll(const reach *reads, grid *points)
{
    for (int axis = 0; axis < points->ndim; axis++)
        if (reads->wraps[axis] && grid_extent(points, axis) > points->shape[axis])
            points->before[axis] = points->after[axis] = reads->radius[axis];
    reach_trim(reads, points);
}

grid reach_grid(const reach *reads, const grid *points, int array)
{
    grid own = *points;
    if (!reads->has_halo[array]) {
        memset(own.before, 0, sizeof own.before);
        memset(own.after, 0, sizeof own.after);
    }
    return own;
}

int64_t reach_extent(const reach *reads, const grid *points, int axis, int64_t count)
{
    const int64_t length = grid_extent(points, axis);
    const int64_t halo = 2 * reads->radius[axis];
    return count + (reads->wraps[axis] && count < length ? halo : min64(halo, length - count));
}
