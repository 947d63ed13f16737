/* Gives the results of one stage the borders that later ones read them with. A stage computes
 * beyond the array like anywhere else, and this writes over what lies there. The planner sees to it
 * that one fold is enough. */
#pragma once

#include "cpu/inputs.cl"

#define FOLDS(border) ((border) != 0 && !IS_BORDER(border, CONSTANT))

/* The array's first and last points on an axis, as the tile counts. Far ones are brought near. */
typedef struct edges {
    int low, high;
} edges;

INLINE edges edges_on(const kernel_job *job, const tile *t, int axis)
{
    enum { FAR = 1 << 30 };
    const i64 low = -job->arguments->before[axis] - (axis == AXIS_Z   ? t->z
                                                     : axis == AXIS_Y ? t->y
                                                                      : t->x);
    const edges found = {clamped(low, -FAR, FAR),
                         clamped(low + job->arguments->length[axis] - 1, -FAR, FAR)};
    return found;
}

INLINE void give_row_ends(const kernel_job *job, const tile *t, int output, SCRATCH real *row)
{
    const int input = OUTPUT(output).feeds;
    const int border = OUTPUT(output).border[AXIS_X];
    const int first = -RING(t, input)->margin[AXIS_X];
    const int last = t->width - 1 - first;
    const edges ends = edges_on(job, t, AXIS_X);
    if (ends.low <= first && ends.high >= last)
        return;
    DO_NOT_UNROLL
    for (int way = -1; way <= 1; way += 2) {
        const int edge = way < 0 ? ends.low : ends.high;
        const int beyond =
            smaller(RING(t, input)->reach[AXIS_X], way < 0 ? edge - first : last - edge);
        KEEP_SMALL
        for (int distance = 1; distance <= beyond; distance++) {
            const i64 image = clamped(edge - way * image_depth(border, distance), first, last);
            for (int channel = 0; channel < FORM.channels; channel++)
                row[(i64)(edge + way * distance) * FORM.channels + channel] =
                    IS_BORDER(border, CONSTANT)
                        ? border_value(job, input)
                        : from_image(border, row[(i64)edge * FORM.channels + channel],
                                     row[image * FORM.channels + channel]);
        }
    }
}

NOINLINE void mirror_run(int border, SCRATCH real *RESTRICT to, SCRATCH const real *edge,
                         SCRATCH const real *image, int count)
{
    VECTORISE
    for (int i = 0; i < count; i++)
        to[i] = from_image(border, edge[i], image[i]);
}

/* Fills the row that lies `distance` beyond an edge on z or y, either way. `z` and `y` are the
 * edge's. */
INLINE void mirror_row(const kernel_job *job, const tile *t, int output, int axis, int z, int y,
                       int way, int distance)
{
    const int input = OUTPUT(output).feeds;
    const int border = OUTPUT(output).border[axis];
    const int lead = RING(t, input)->margin[AXIS_X] * FORM.channels;
    const int depth = image_depth(border, distance);
    const int way_z = axis == AXIS_Z ? way : 0;
    const int way_y = way - way_z;
    mirror_run(border, input_row(t, input, z + way_z * distance, y + way_y * distance) - lead,
               input_row(t, input, z, y) - lead,
               input_row(t, input, z - way_z * depth, y - way_y * depth) - lead,
               t->width * FORM.channels + 2 * lead);
}

/* A row beyond the high edge takes its image, which the ring still has. */
INLINE void take_image(const kernel_job *job, const tile *t, int output, int axis, int z, int y)
{
    const int input = OUTPUT(output).feeds;
    const int border = OUTPUT(output).border[axis];
    const int high = edges_on(job, t, axis).high;
    const int distance = (axis == AXIS_Z ? z : y) - high;
    if (distance > 0 && distance <= RING(t, input)->reach[axis] &&
        high - image_depth(border, distance) >= -RING(t, input)->margin[axis])
        mirror_row(job, t, output, axis, axis == AXIS_Z ? high : z, axis == AXIS_Z ? y : high, 1,
                   distance);
}

/* The rows beyond the low edge came before their images, so they wait for those. This gives how far
 * beyond lie the first and the last whose image is at `position`. */
INLINE edges rows_that_wait(const kernel_job *job, const tile *t, int output, int axis,
                            int position)
{
    const int input = OUTPUT(output).feeds;
    const int border = OUTPUT(output).border[axis];
    const int low = edges_on(job, t, axis).low;
    const int most = smaller(RING(t, input)->reach[axis], low + RING(t, input)->margin[axis]);
    const int distance = position - low + IS_BORDER(border, SYMMETRIC);
    edges waiting = {1, 0};
    if (IS_BORDER(border, CLAMP) && position == low)
        waiting.high = most;
    else if (border_repeats(border) && distance >= 1 && distance <= most)
        waiting.low = waiting.high = distance;
    return waiting;
}

INLINE void hand_to_planes(const kernel_job *job, const tile *t, int output, int z, int y)
{
    const edges waiting = rows_that_wait(job, t, output, AXIS_Z, z);
    DO_NOT_UNROLL
    for (int distance = waiting.low; distance <= waiting.high; distance++)
        mirror_row(job, t, output, AXIS_Z, edges_on(job, t, AXIS_Z).low, y, -1, distance);
}

/* For a row that is just computed. */
SHARED_BY_INPUTS void give_borders(const kernel_job *job, const tile *t, int output, int z, int y)
{
    const int input = OUTPUT(output).feeds;
    const int border_z = OUTPUT(output).border[AXIS_Z];
    const int border_y = OUTPUT(output).border[AXIS_Y];
    if (OUTPUT(output).border[AXIS_X] != 0)
        give_row_ends(job, t, output, input_row(t, input, z, y));
    if ((IS_BORDER(border_z, CONSTANT) && !is_inside(job, AXIS_Z, t->z + z)) ||
        (IS_BORDER(border_y, CONSTANT) && !is_inside(job, AXIS_Y, t->y + y))) {
        const int lead = RING(t, input)->margin[AXIS_X] * FORM.channels;
        fill_run(input_row(t, input, z, y) - lead, t->width * FORM.channels + 2 * lead,
                 border_value(job, input));
    }
    if (FOLDS(border_z))
        take_image(job, t, output, AXIS_Z, z, y);
    if (FOLDS(border_y))
        take_image(job, t, output, AXIS_Y, z, y);
    if (FOLDS(border_z))
        hand_to_planes(job, t, output, z, y);
    if (!FOLDS(border_y))
        return;
    const int low = edges_on(job, t, AXIS_Y).low;
    const edges waiting = rows_that_wait(job, t, output, AXIS_Y, y);
    DO_NOT_UNROLL
    for (int distance = waiting.low; distance <= waiting.high; distance++) {
        mirror_row(job, t, output, AXIS_Y, z, low, -1, distance);
        hand_to_planes(job, t, output, z, low - distance);
    }
}
