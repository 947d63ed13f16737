/* What a marching thread holds of each input: a few planes of its own block, and around some of
 * them a halo from the threads beside it. All loops unroll, so that is registers, and what no point
 * reads vanishes. */
#pragma once

#include "common/arithmetic.cl"
#include "common/loops.cl"
#include "common/reductions.cl"
#include "gpu/threads.cl"

#define WINDOW(input) MARCH.windows[input]
#define MAX_RADIUS LARGER(RADIUS_Z, LARGER(RADIUS_Y, RADIUS_X))

enum {
    ROW_SIZE = BLOCK_X + 2 * RADIUS_X,
    PLANE_SIZE = (BLOCK_Y + 2 * RADIUS_Y) * ROW_SIZE,
    /* The exchange has two sides, which turns write by turns, so one barrier is enough. On each, a
     * cell has one point of every thread's block, so no two threads meet in a bank. */
    EXCHANGE_PAD = ITEMS_X + 1,
    EXCHANGE_SIDE = CELL_COUNT * ITEMS_X * ITEMS_Y + 2 * EXCHANGE_PAD
};

typedef struct marcher {
    corner at;  /* of its block, in the first plane that the group stores */
    u32 stored; /* a bit for each point of the block */
    GLOBAL const char *rows[INPUT_COUNT][BLOCK_Y]; /* that it reads, in the region's first plane */
    int columns[INPUT_COUNT][BLOCK_X];             /* from those */
    GROUP_POINTER real *exchange;
    int side;
    running_total totals[OUTPUT_COUNT];
    real weights[INPUT_COUNT][SUM_KINDS][MAX_RADIUS + 1]; /* of its rows */
    real coming[INPUT_COUNT][LOADS_AHEAD][BLOCK_Y][BLOCK_X];
    real windows[INPUT_COUNT][DEEPEST_WINDOW * PLANE_SIZE];
} marcher;

#define IN_WINDOW(plane, y, x) ((plane)*PLANE_SIZE + ((y) + RADIUS_Y) * ROW_SIZE + (x) + RADIUS_X)

/* What point() can ask about one point of the block. */
typedef struct neighbourhood {
    const kernel_job *job;
    const marcher *m;
    int z;    /* in the region */
    int y, x; /* in the block */
} neighbourhood;

INLINE value read_at(const neighbourhood *n, int input, int z, int y, int x)
{
    return n->m->windows[input][IN_WINDOW(WINDOW(input).centre + z, n->y + y, n->x + x)];
}

DEFINE_PAIR_TERM(real, op_FMA, -2)

INLINE void load_weights(const kernel_job *job, marcher *m)
{
    FOR_EACH (input, 0, INPUT_COUNT)
        FOR_EACH (kind, 0, SUM_KINDS)
            FOR_EACH (distance, 0, MAX_RADIUS + 1)
                if (HAS_SUM(input, kind) &&
                    distance <= WINDOW(input).radius[INPUT(input).loop_axis])
                    m->weights[input][kind][distance] = loop_weights(job, input, kind)[distance];
}

/* Only short rows in a plane of z and x come here, and their radius is baked. */
INLINE value sum_at(const neighbourhood *n, int input, int kind)
{
    const int way_z = INPUT(input).loop_axis == AXIS_Z;
    const int way_x = INPUT(input).loop_axis == AXIS_X;
    const real *weights = n->m->weights[input][kind];
    const value centre = read_at(n, input, 0, 0, 0);
    value sum = 0;
    FOR_EACH (done, 0, MAX_RADIUS) {
        const int distance = WINDOW(input).radius[INPUT(input).loop_axis] - done;
        if (distance < 1)
            continue;
        const value ahead = read_at(n, input, way_z * distance, 0, way_x * distance);
        const value behind = read_at(n, input, -way_z * distance, 0, -way_x * distance);
        sum = op_FMA(weights[distance], pair_term(kind, ahead, behind, centre), sum);
    }
    return kind == SUM_EVEN ? op_FMA(weights[0], centre, sum) : sum;
}

INLINE value place_at(const neighbourhood *n, int axis)
{
    return place_on(n->job, axis,
                    axis == AXIS_Z ? n->z : n->m->at.on[axis] + (axis == AXIS_Y ? n->y : n->x));
}

INLINE void move_window(marcher *m, int input, real results[BLOCK_Y][BLOCK_X][OUTPUT_COUNT])
{
    real *window = m->windows[input];
    FOR_EACH (plane, 1, DEEPEST_WINDOW)
        if (plane < WINDOW(input).depth)
            FOR_EACH (i, 0, PLANE_SIZE)
                window[(plane - 1) * PLANE_SIZE + i] = window[plane * PLANE_SIZE + i];
    FOR_EACH (y, 0, BLOCK_Y)
        FOR_EACH (x, 0, BLOCK_X) {
            window[IN_WINDOW(WINDOW(input).depth - 1, y, x)] =
                INPUT(input).port != NONE ? m->coming[input][0][y][x]
                                          : results[y][x][LARGER(INPUT(input).feeder, 0)];
            FOR_EACH (turn, 1, LOADS_AHEAD)
                m->coming[input][turn - 1][y][x] = m->coming[input][turn][y][x];
        }
}

/* For a point of the block or its halo, as the thread that owns it has it. */
INLINE GROUP_POINTER real *cell_of(const marcher *m, int input, int side, int y, int x)
{
    const int threads_y = y < 0 ? -1 : y >= BLOCK_Y;
    const int threads_x = x < 0 ? -1 : x >= BLOCK_X;
    const int cell =
        WINDOW(input).first_cell + (y - threads_y * BLOCK_Y) * BLOCK_X + x - threads_x * BLOCK_X;
    return m->exchange + side + (cell * ITEMS_Y + threads_y) * ITEMS_X + threads_x;
}

INLINE void exchange_halos(marcher *m, int input)
{
    const int plane = WINDOW(input).haloed;
    const int radius_y = WINDOW(input).radius[AXIS_Y];
    const int radius_x = WINDOW(input).radius[AXIS_X];
    if (plane == NONE)
        return;
    FOR_EACH (y, -RADIUS_Y, BLOCK_Y + RADIUS_Y)
        FOR_EACH (x, -RADIUS_X, BLOCK_X + RADIUS_X) {
            /* How far inside the block's nearest edge; negative in the halo. */
            const int depth_y = smaller(y, BLOCK_Y - 1 - y);
            const int depth_x = smaller(x, BLOCK_X - 1 - x);
            if (depth_y < -radius_y || depth_x < -radius_x)
                continue;
            if (depth_y < 0 || depth_x < 0)
                m->windows[input][IN_WINDOW(plane, y, x)] =
                    *cell_of(m, input, EXCHANGE_SIDE - m->side, y, x);
            else if (depth_y < radius_y || depth_x < radius_x)
                *cell_of(m, input, m->side, y, x) = m->windows[input][IN_WINDOW(plane + 1, y, x)];
        }
}

/* A line of a window, from the first of `extent` points whose neighbours it has. */
typedef struct window_line {
    real *first;
    int step;
    int extent;
    int radius;
    bool ends_anywhere; /* and not only beside those points */
} window_line;

/* `low` and `high` are where the array ends, as the line counts. */
INLINE void give_line_border(int border, real fill, window_line line, int low, int high)
{
    FOR_EACH (side, 0, 2)
        FOR_EACH (outset, 0, MAX_RADIUS)
            FOR_EACH (distance, 1, MAX_RADIUS + 1) {
                if ((outset > 0 && !line.ends_anywhere) || outset + distance > line.radius)
                    continue;
                const int way = side == 0 ? -1 : 1;
                const int edge = side == 0 ? -outset : line.extent - 1 + outset;
                const real image =
                    line.first[(edge - way * image_depth(border, distance)) * line.step];
                const real beyond = IS_BORDER(border, CONSTANT)
                                        ? fill
                                        : from_image(border, line.first[edge * line.step], image);
                real *to = &line.first[(edge + way * distance) * line.step];
                *to = (side == 0 ? low : high) == edge ? beyond : *to;
            }
}

/* For one axis of the planes that need it. `position` is that of the lines' first points. */
INLINE void give_axis_border(const kernel_job *job, marcher *m, int input, int axis, int position)
{
    const int border = STAGE(INPUT(input).stage).border[axis];
    if (WINDOW(input).radius[axis] == 0 || IS_BORDER(border, WRAP))
        return;
    const int low = -(int)job->arguments->before[axis] - position;
    const int high = low + (int)job->arguments->length[axis] - 1;
    const int plane = axis == AXIS_Z ? WINDOW(input).centre : WINDOW(input).haloed;
    const int steps[] = {PLANE_SIZE, ROW_SIZE, 1};
    const int extents[] = {1, BLOCK_Y, BLOCK_X};
    FOR_EACH (y, -RADIUS_Y, BLOCK_Y + RADIUS_Y)
        FOR_EACH (x, -RADIUS_X, BLOCK_X + RADIUS_X) {
            const window_line line = {&m->windows[input][IN_WINDOW(plane, y, x)], steps[axis],
                                      extents[axis], WINDOW(input).radius[axis], axis == AXIS_Z};
            if (axis == AXIS_Z || (axis == AXIS_Y ? y : x) == 0)
                give_line_border(border, border_value(job, input), line, low, high);
        }
}

INLINE void give_borders(const kernel_job *job, marcher *m, int input, int z, bool meets_ends)
{
    give_axis_border(job, m, input, AXIS_X, m->at.on[AXIS_X]);
    give_axis_border(job, m, input, AXIS_Y, m->at.on[AXIS_Y]);
    if (meets_ends)
        give_axis_border(job, m, input, AXIS_Z, z);
}
