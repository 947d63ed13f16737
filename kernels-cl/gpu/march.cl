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

/* Starts to load the plane that comes in next turn. */
INLINE void load_plane(const kernel_job *job, marcher *m, int input, int z, bool is_inside)
{
    const int port = INPUT(input).port;
    const int type = PORT(port).type;
    const bool folds = WINDOW(input).has_halo;
    if (!is_inside)
        z = folds ? (int)fold(job, AXIS_Z, z).position : clamped(z, 0, size_on(job, AXIS_Z) - 1);
    GLOBAL const char *plane =
        origin_of(job, port, INPUT(input).component, &m->at) + z * stride_of(job, port, AXIS_Z);
    FOR_EACH (y, 0, BLOCK_Y) {
        const int own_y = m->at.on[AXIS_Y] + y;
        const int row_y = is_inside ? own_y
                          : folds   ? m->folded_y[y]
                                    : clamped(own_y, 0, size_on(job, AXIS_Y) - 1);
        GLOBAL const char *row = plane + row_y * stride_of(job, port, AXIS_Y);
        if (is_inside && MAY_PACK && job->arguments->is_packed) {
            load_packet(type, m->coming[input][y],
                        row + m->at.on[AXIS_X] * long_x_stride_of(job, port), BLOCK_X);
            continue;
        }
        FOR_EACH (x, 0, BLOCK_X) {
            const int own_x = m->at.on[AXIS_X] + x;
            const int column = is_inside ? own_x
                               : folds   ? m->folded_x[x]
                                         : clamped(own_x, 0, size_on(job, AXIS_X) - 1);
            m->coming[input][y][x] = load_element(type, row + column * long_x_stride_of(job, port));
        }
    }
}

INLINE void store_plane(const kernel_job *job, marcher *m, int z, bool is_inside,
                        real results[BLOCK_Y][BLOCK_X][OUTPUT_COUNT])
{
    FOR_EACH (y, 0, BLOCK_Y) {
        if ((m->stored_rows >> y & 1) == 0)
            continue;
        corner at = m->at;
        at.on[AXIS_Z] = z;
        at.on[AXIS_Y] += y;
        const int count = is_inside ? BLOCK_X : size_on(job, AXIS_X) - at.on[AXIS_X];
        FOR_EACH (x, 0, BLOCK_X)
            if (x < count)
                add_to_totals(m->totals, results[y][x], 1);
        FOR_EACH (output, STAGE(LAST_STAGE).first_output, FIRST_REDUCTION) {
            const int port = OUTPUT(output).port;
            GLOBAL char *to = address_of(job, port, OUTPUT(output).component, &at);
            real row[BLOCK_X];
            FOR_EACH (x, 0, BLOCK_X)
                row[x] = results[y][x][output];
            if (is_inside && MAY_PACK && job->arguments->is_packed) {
                store_packet(PORT(port).type, to, row, BLOCK_X);
                continue;
            }
            FOR_EACH (x, 0, BLOCK_X)
                if (x < count)
                    store_element(PORT(port).type, to + x * long_x_stride_of(job, port), row[x]);
        }
    }
}

/* `is_inside` where all that the group touches in this turn lies within the region. */
INLINE void take_turn(const kernel_job *job, marcher *m, int z, bool is_inside)
{
    real results[BLOCK_Y][BLOCK_X][OUTPUT_COUNT];
    GROUP_BARRIER();
#define RUN_INPUT(input)                                                                           \
    move_window(m, input, results);                                                                \
    if (INPUT(input).port != NONE)                                                                 \
        load_plane(job, m, input, z + WINDOW(input).front + 1, is_inside);                         \
    exchange_halos(m, input);                                                                      \
    if (!is_inside)                                                                                \
        give_borders(job, m, input, z + MARCH.leads[INPUT(input).stage]);
#define RUN_STAGE(stage)                                                                           \
    FOR_EACH (y, 0, BLOCK_Y)                                                                       \
        FOR_EACH (x, 0, BLOCK_X) {                                                                 \
            const neighbourhood n = {job, m, z + MARCH.leads[stage], y, x};                        \
            stage_##stage(&n, results[y][x]);                                                      \
        }
    IN_ORDER(RUN_INPUT, RUN_STAGE)
    if (z >= m->at.on[AXIS_Z])
        store_plane(job, m, z, is_inside, results);
    m->side = EXCHANGE_SIDE - m->side;
}

/* Gives whether the tile, with its rim, lies within the region. */
INLINE bool place_thread(const kernel_job *job, marcher *m)
{
    enum { WIDTH = ITEMS_X * BLOCK_X - 2 * RIM_X, HEIGHT = ITEMS_Y * BLOCK_Y - 2 * RIM_Y };
    const corner tile = find_corner(job, GROUP_INDEX, job->arguments->tile_depth, HEIGHT, WIDTH);
    const int x = (int)(INDEX_IN_GROUP % ITEMS_X) * BLOCK_X - RIM_X;
    const int y = (int)(INDEX_IN_GROUP / ITEMS_X) * BLOCK_Y - RIM_Y;
    m->at = tile;
    m->at.on[AXIS_X] += x;
    m->at.on[AXIS_Y] += y;
    m->stored_rows = 0;
    FOR_EACH (row, 0, BLOCK_Y) {
        m->folded_y[row] = (int)fold(job, AXIS_Y, m->at.on[AXIS_Y] + row).position;
        if (x >= 0 && x < WIDTH && y + row >= 0 && y + row < HEIGHT &&
            m->at.on[AXIS_Y] + row < size_on(job, AXIS_Y))
            m->stored_rows |= 1 << row;
    }
    FOR_EACH (column, 0, BLOCK_X)
        m->folded_x[column] = (int)fold(job, AXIS_X, m->at.on[AXIS_X] + column).position;
    return tile.on[AXIS_X] >= RIM_X && tile.on[AXIS_X] + WIDTH + RIM_X <= size_on(job, AXIS_X) &&
           tile.on[AXIS_Y] >= RIM_Y && tile.on[AXIS_Y] + HEIGHT + RIM_Y <= size_on(job, AXIS_Y);
}

KERNEL_FOR_GROUPS_OF(ITEMS_X *ITEMS_Y) march(JOB_PARAMETERS)
{
    DECLARE_JOB;
    GROUP_ARRAY real exchange[2 * EXCHANGE_SIDE];
    marcher m = {{0}};
    m.exchange = exchange + EXCHANGE_PAD + INDEX_IN_GROUP;
    start_totals(m.totals);
    load_weights(job, &m);
    const bool lies_inside = place_thread(job, &m);
    const int end = smaller(m.at.on[AXIS_Z] + job->arguments->tile_depth, size_on(job, AXIS_Z));
    const int end_inside =
        lies_inside ? smaller(end, size_on(job, AXIS_Z) - FARTHEST_FRONT - 1) : 0;
    /* The first turn only starts the loads. */
    int z = m.at.on[AXIS_Z] - WARMING_TURNS - 1;
    DO_NOT_UNROLL
    while (z < end) {
        /* After a few turns, a window of three planes is back in the same registers. */
        DO_NOT_UNROLL
        for (; z >= FARTHEST_BACK && z + TURNS_AT_ONCE < end_inside; z += TURNS_AT_ONCE)
            FOR_EACH (turn, 0, TURNS_AT_ONCE)
                take_turn(job, &m, z + turn, true);
        take_turn(job, &m, z++, false);
    }
#if HAS_REDUCTIONS
    GROUP_ARRAY tally shared[ITEMS_X * ITEMS_Y];
    store_partials(job, shared, m.totals);
#endif
}
