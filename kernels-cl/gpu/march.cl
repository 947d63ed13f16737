/* The GPU kernel for a chain of small stages, such as time steps. A work-group marches through z
 * with a tile of x and y. In each turn, one plane of every input comes in and every stage computes
 * one plane, so what lies between the stages never leaves the registers. The tile's rim is computed
 * from less and less that is right, and only the rest is stored. */
#include "generated/sizes.h"

#include "gpu/march_form.h"

#include "generated/form.h"

#include "gpu/march_windows.cl"

#include "generated/point.cl"

#include "gpu/packets.cl"
#include "gpu/totals.cl"

/* Where to read `count` adjacent elements of an input. Borders are given in the windows, so beyond
 * the array any will do, unless it wraps. */
INLINE int readable(const kernel_job *job, int input, int axis, int position, int count)
{
    const bool has_halo = WINDOW(input).has_halo;
    const int low = has_halo ? -(int)job->arguments->before[axis] : 0;
    const int length = has_halo ? (int)job->arguments->length[axis] : size_on(job, axis);
    int index = position - low;
    if (has_halo && IS_BORDER(FORM.border[axis], WRAP))
        index = FOLD_ONCE(BORDER_WRAP, index, length);
    return low + smaller(LARGER(index, 0), length - count);
}

INLINE void find_sources(const kernel_job *job, marcher *m, int input)
{
    const int port = INPUT(input).port;
    const int first = readable(job, input, AXIS_X, m->at.on[AXIS_X], IS_PACKED ? BLOCK_X : 1);
    FOR_EACH (x, 0, BLOCK_X)
        m->columns[input][x] =
            x == 0 ? 0 : readable(job, input, AXIS_X, m->at.on[AXIS_X] + x, 1) - first;
    FOR_EACH (y, 0, BLOCK_Y)
        m->rows[input][y] =
            origin_of(job, port, INPUT(input).component, &m->at) +
            readable(job, input, AXIS_Y, m->at.on[AXIS_Y] + y, 1) * stride_of(job, port, AXIS_Y) +
            first * long_x_stride_of(job, port);
}

/* Starts to load the plane that comes in at turn `z`. */
INLINE void load_plane(const kernel_job *job, const marcher *m, int input, int z,
                       real plane[BLOCK_Y][BLOCK_X])
{
    const int port = INPUT(input).port;
    const int type = PORT(port).type;
    const i64 offset =
        readable(job, input, AXIS_Z, z + WINDOW(input).front, 1) * stride_of(job, port, AXIS_Z);
    if (IS_PACKED) {
        FOR_EACH (y, 0, BLOCK_Y)
            load_packet(type, plane[y], m->rows[input][y] + offset, BLOCK_X);
        return;
    }
    FOR_EACH (y, 0, BLOCK_Y)
        FOR_EACH (x, 0, BLOCK_X)
            plane[y][x] =
                load_element(type, m->rows[input][y] + offset +
                                       m->columns[input][x] * long_x_stride_of(job, port));
}

#define IS_STORED(m, y, x) (((m)->stored >> ((y)*BLOCK_X + (x)) & 1) != 0)

INLINE void store_plane(const kernel_job *job, marcher *m, int z,
                        real results[BLOCK_Y][BLOCK_X][OUTPUT_COUNT])
{
    FOR_EACH (y, 0, BLOCK_Y)
        FOR_EACH (x, 0, BLOCK_X)
            if (IS_STORED(m, y, x))
                add_to_totals(m->totals, results[y][x], 1);
    FOR_EACH (output, STAGE(LAST_STAGE).first_output, FIRST_REDUCTION)
        FOR_EACH (y, 0, BLOCK_Y) {
            const int port = OUTPUT(output).port;
            corner at = m->at;
            at.on[AXIS_Z] = z;
            at.on[AXIS_Y] += y;
            GLOBAL char *to = address_of(job, port, OUTPUT(output).component, &at);
            real row[BLOCK_X];
            FOR_EACH (x, 0, BLOCK_X)
                row[x] = results[y][x][output];
            if (IS_PACKED) {
                if (IS_STORED(m, y, 0))
                    store_packet(PORT(port).type, to, row, BLOCK_X);
                continue;
            }
            FOR_EACH (x, 0, BLOCK_X)
                if (IS_STORED(m, y, x))
                    store_element(PORT(port).type, to + x * long_x_stride_of(job, port), row[x]);
        }
}

/* `meets_ends` unless every window lies within the array on z. */
INLINE_BARRIERS void take_turn(const kernel_job *job, marcher *m, int z, bool meets_ends)
{
    real results[BLOCK_Y][BLOCK_X][OUTPUT_COUNT];
    GROUP_BARRIER();
#define RUN_INPUT(input)                                                                           \
    move_window(m, input, results);                                                                \
    if (INPUT(input).port != NONE)                                                                 \
        load_plane(job, m, input, z + LOADS_AHEAD, m->coming[input][LOADS_AHEAD - 1]);             \
    exchange_halos(m, input);                                                                      \
    give_borders(job, m, input, z + MARCH.leads[INPUT(input).stage], meets_ends);
#define RUN_STAGE(stage)                                                                           \
    FOR_EACH (y, 0, BLOCK_Y)                                                                       \
        FOR_EACH (x, 0, BLOCK_X) {                                                                 \
            const neighbourhood n = {job, m, z + MARCH.leads[stage], y, x};                        \
            stage_##stage(&n, results[y][x]);                                                      \
        }
    IN_ORDER(RUN_INPUT, RUN_STAGE)
    if (z >= m->at.on[AXIS_Z])
        store_plane(job, m, z, results);
    m->side = EXCHANGE_SIDE - m->side;
}

/* Where the first thread's block starts, for a tile that stores `extent` points from `start`. Near
 * an end of the array it moves a little, so that the end falls between two blocks. */
INLINE int first_block(const kernel_job *job, int axis, int start, int extent, int rim, int block)
{
    const int low = -(int)job->arguments->before[axis];
    const int end = low + (int)job->arguments->length[axis];
    const int first = start - rim;
    if (IS_BORDER(FORM.border[axis], WRAP))
        return first;
    if (start - low <= end - (start + extent))
        return first < low ? first + (low - first) % block : first;
    return start + extent + rim > end ? first - phase_in(block, first - end) : first;
}

INLINE void place_thread(const kernel_job *job, marcher *m)
{
    const int height = job->arguments->tile_height;
    const int width = job->arguments->tile_width;
    const corner tile = find_corner(job, GROUP_INDEX, job->arguments->tile_depth, height, width);
    m->at = tile;
    m->at.on[AXIS_Y] = first_block(job, AXIS_Y, tile.on[AXIS_Y], height, RIM_Y, BLOCK_Y) +
                       (int)(INDEX_IN_GROUP / ITEMS_X) * BLOCK_Y;
    m->at.on[AXIS_X] = first_block(job, AXIS_X, tile.on[AXIS_X], width, RIM_X, BLOCK_X) +
                       (int)(INDEX_IN_GROUP % ITEMS_X) * BLOCK_X;
    const u32 rows = (u32)smaller(height, size_on(job, AXIS_Y) - tile.on[AXIS_Y]);
    const u32 columns = (u32)smaller(width, size_on(job, AXIS_X) - tile.on[AXIS_X]);
    FOR_EACH (y, 0, BLOCK_Y)
        FOR_EACH (x, 0, BLOCK_X)
            if ((u32)(m->at.on[AXIS_Y] + y - tile.on[AXIS_Y]) < rows &&
                (u32)(m->at.on[AXIS_X] + x - tile.on[AXIS_X]) < columns)
                m->stored |= 1U << (y * BLOCK_X + x);
}

KERNEL_FOR_GROUPS_OF(GROUP_ITEMS, RESIDENT_ITEMS) march(JOB_PARAMETERS)
{
    DECLARE_JOB;
    GROUP_ARRAY real exchange[2 * EXCHANGE_SIDE];
    marcher m = {{0}};
    m.exchange = exchange + EXCHANGE_PAD + INDEX_IN_GROUP;
    start_totals(m.totals);
    load_weights(job, &m);
    place_thread(job, &m);
    int z = m.at.on[AXIS_Z] - WARMING_TURNS;
    FOR_EACH (input, 0, INPUT_COUNT) {
        if (INPUT(input).port == NONE)
            continue;
        find_sources(job, &m, input);
        FOR_EACH (turn, 0, LOADS_AHEAD)
            load_plane(job, &m, input, z + turn, m.coming[input][turn]);
    }
    const int end = smaller(m.at.on[AXIS_Z] + job->arguments->tile_depth, size_on(job, AXIS_Z));
    const int low = -(int)job->arguments->before[AXIS_Z];
    const int end_inside = smaller(end, low + (int)job->arguments->length[AXIS_Z] - FARTHEST_FRONT);
    DO_NOT_UNROLL
    for (;;) {
        /* After a few turns, a window of three planes is back in the same registers. */
        DO_NOT_UNROLL
        for (; z >= low + FARTHEST_BACK && z + TURNS_AT_ONCE <= end_inside; z += TURNS_AT_ONCE)
            FOR_EACH (turn, 0, TURNS_AT_ONCE)
                take_turn(job, &m, z + turn, false);
        if (z == end)
            break;
        take_turn(job, &m, z++, true);
    }
#if HAS_REDUCTIONS
    GROUP_ARRAY tally shared[GROUP_ITEMS];
    store_partials(job, shared, m.totals);
#endif
}
