/* The pieces of a thread's window, the box of input around its block, which stays in registers. */
#pragma once

#include "common/arithmetic.cl"
#include "gpu/packets.cl"
#include "gpu/threads.cl"

#define MAX_RADIUS LARGER(RADIUS_Z, LARGER(RADIUS_Y, RADIUS_X))

/* What point() can ask about one point. */
typedef struct neighbourhood {
    const kernel_job *job;
    corner at;
    bool has_windows;   /* or else each read goes to memory */
    const real *centre; /* in the first input's window */
    int window_size, plane_size, row_size;
} neighbourhood;

/* A point function in parts makes thousands of these calls, so they are to be small. */
#if IN_PARTS
#define READER NOINLINE
#else
#define READER INLINE
#endif
READER value read_at(const neighbourhood *n, int input, int z, int y, int x)
{
    if (!n->has_windows)
        return sample(n->job, n->at, input, z, y, x);
    return n->centre[input * n->window_size + z * n->plane_size + y * n->row_size + x];
}

INLINE value place_at(const neighbourhood *n, int axis)
{
    return place_on(n->job, axis, n->at.on[axis]);
}

INLINE int radius_on(int axis)
{
    return axis == AXIS_Z ? RADIUS_Z : axis == AXIS_Y ? RADIUS_Y : RADIUS_X;
}

/* A position in the window on one axis, and the element that stands for it. */
typedef struct neighbour {
    int position;
    bool outside;
} neighbour;

/* For the element `distance` from the start of a block of `extent` points. */
INLINE neighbour find_neighbour(const kernel_job *job, const corner *at, int axis, int distance,
                                int extent, bool known_inside)
{
    neighbour found = {at->on[axis] + distance, false};
    if (known_inside || (distance >= 0 && distance < extent))
        return found;
    const int before = (int)job->arguments->before[axis];
    const int length = (int)job->arguments->length[axis];
    const int index = before + found.position;
    /* Only one end can be passed, which halves the tests. */
    found.outside = distance < 0 ? index < 0 : index >= length;
    if (found.outside)
        found.position = (distance < 0 ? FOLD_LOW(FORM.border[axis], index, length)
                                       : FOLD_HIGH(FORM.border[axis], index, length)) -
                         before;
    return found;
}

/* Whether a block lies within the region on an axis, and its window within the array. */
INLINE bool lies_inside(const kernel_job *job, const corner *at, int axis, int extent)
{
    const int index = (int)job->arguments->before[axis] + at->on[axis];
    return radius_on(axis) == 0 ||
           (at->on[axis] + extent <= size_on(job, axis) && index >= radius_on(axis) &&
            index + extent + radius_on(axis) <= (int)job->arguments->length[axis]);
}

/* Offsets within a plane fit in 32 bits. Each address is that of a column of the block's first row,
 * plus an offset that all threads away from the edges have in common. */
INLINE GLOBAL char *address_in(const kernel_job *job, int port, int component, const corner *at,
                               int z, int y, int x)
{
    const int y_stride = (int)stride_of(job, port, AXIS_Y);
    const i64 z_stride = stride_of(job, port, AXIS_Z);
    GLOBAL char *column = origin_of(job, port, component, at) + at->on[AXIS_Z] * z_stride +
                          (at->on[AXIS_Y] * y_stride + x * x_stride_of(job, port));
    return column + ((z - at->on[AXIS_Z]) * z_stride + (y - at->on[AXIS_Y]) * y_stride);
}

/* Whether an input is read that far from the start of a block of `extent` points. */
INLINE bool reaches(int input, int axis, int distance, int extent)
{
    return distance >= -INPUT(input).radius[axis] && distance < extent + INPUT(input).radius[axis];
}

/* Extrapolates one line of a window, which was loaded with mirror images. `line` is the block's
 * first point on it. Going outward from the block, the last element inside is the edge. */
INLINE void extrapolate_line(const kernel_job *job, const corner *at, int axis, int extent,
                             real *line, int step)
{
    FOR_EACH (side, 0, 2) {
        const int last = side == 0 ? 0 : extent - 1;
        real edge = line[last * step];
        FOR_EACH (beyond, 1, MAX_RADIUS + 1) {
            const int distance = side == 0 ? -beyond : last + beyond;
            if (beyond > radius_on(axis))
                continue;
            const bool outside = find_neighbour(job, at, axis, distance, extent, false).outside;
            const real loaded = line[distance * step];
            line[distance * step] = outside ? turn_about(edge, loaded) : loaded;
            edge = outside ? edge : loaded;
        }
    }
}
