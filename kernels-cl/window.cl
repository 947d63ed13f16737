/* The pieces of a thread's window, the box of input around its block, which stays in registers. */

#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define MAX_RADIUS LARGER(RADIUS_Z, LARGER(RADIUS_Y, RADIUS_X))
#define FOR_EACH(index, first, end)                                                                \
    UNROLL                                                                                         \
    for (int index = first; index < (end); index++)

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
    return FORM.radius[axis] == 0 ||
           (at->on[axis] + extent <= (int)job->arguments->size[axis] &&
            index >= FORM.radius[axis] &&
            index + extent + FORM.radius[axis] <= (int)job->arguments->length[axis]);
}

INLINE int x_stride_of(const kernel_job *job, int array)
{
    const int baked = FORM.arrays[array].step * FORM.channels * type_size(FORM.arrays[array].type);
    return baked > 0 ? baked : (int)stride_of(job, array, AXIS_X);
}

/* Offsets within a plane fit in 32 bits. Each address is that of a column of the block's first row,
 * plus an offset that all threads away from the edges have in common. */
INLINE GLOBAL char *address_in(const kernel_job *job, int array, const corner *at, int z, int y,
                               int x)
{
    const int y_stride = (int)stride_of(job, array, AXIS_Y);
    const i64 z_stride = stride_of(job, array, AXIS_Z);
    GLOBAL char *column = origin_of(job, array, at) + at->on[AXIS_Z] * z_stride +
                          (at->on[AXIS_Y] * y_stride + x * x_stride_of(job, array));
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
            if (beyond > FORM.radius[axis])
                continue;
            const bool outside = find_neighbour(job, at, axis, distance, extent, false).outside;
            const real loaded = line[distance * step];
            line[distance * step] = outside ? turn_about(edge, loaded) : loaded;
            edge = outside ? edge : loaded;
        }
    }
}
