/* Runs a GPU thread's block of BLOCK_Z by BLOCK_Y by BLOCK_X points: loads the window around them,
 * computes, and stores. All loops unroll, so the window is registers, loads that no point uses
 * vanish, and neighbouring points share their partial sums. Where BLOCK_IS_INSIDE, the window is
 * known to meet no border in y or z. Where IN_PACKETS, each row of the block is one aligned access.
 *
 * A program has this file once for each shape of block. NAMED() keeps them apart. */

#define WINDOW_Z (BLOCK_Z + 2 * RADIUS_Z)
#define WINDOW_Y (BLOCK_Y + 2 * RADIUS_Y)
#define WINDOW_X (BLOCK_X + 2 * RADIUS_X)
#define WINDOW_SIZE (WINDOW_Z * WINDOW_Y * WINDOW_X)
#define WINDOW_INDEX(z, y, x)                                                                      \
    ((((z) + RADIUS_Z) * WINDOW_Y + (y) + RADIUS_Y) * WINDOW_X + (x) + RADIUS_X)

/* Loads one row of the window. `row` points at the block's first column. */
INLINE void NAMED(load_row)(const kernel_job *job, const corner *at, int input, int z, int y,
                            real *row)
{
    const int type = INPUT(input).type;
    const neighbour on_z = find_neighbour(job, at, AXIS_Z, z, BLOCK_Z, BLOCK_IS_INSIDE);
    const neighbour on_y = find_neighbour(job, at, AXIS_Y, y, BLOCK_Y, BLOCK_IS_INSIDE);
    GLOBAL const char *centre =
        address_in(job, input, at, on_z.position, on_y.position, at->on[AXIS_X]);
    if (IN_PACKETS) {
        load_packet(type, row, centre, BLOCK_X);
    } else {
        FOR_EACH (x, 0, BLOCK_X)
            row[x] = load_element(type, centre + x * x_stride_of(job, input));
    }

    const bool constant_row = (FORM.border[AXIS_Z] == BORDER_CONSTANT && on_z.outside) ||
                              (FORM.border[AXIS_Y] == BORDER_CONSTANT && on_y.outside);
    FOR_EACH (x, -RADIUS_X, BLOCK_X + RADIUS_X) {
        if (!reaches(input, AXIS_X, x, BLOCK_X))
            continue;
        bool is_constant = constant_row;
        if (x < 0 || x >= BLOCK_X) {
            const neighbour on_x = find_neighbour(job, at, AXIS_X, x, BLOCK_X, false);
            row[x] = load_element(
                type, address_in(job, input, at, on_z.position, on_y.position, on_x.position));
            is_constant |= FORM.border[AXIS_X] == BORDER_CONSTANT && on_x.outside;
        }
        row[x] = is_constant ? SCALAR(INPUT(input).border_scalar) : row[x];
    }
}

INLINE void NAMED(load_window)(const kernel_job *job, const corner *at, int input, real *window)
{
    FOR_EACH (i, 0, WINDOW_SIZE)
        window[i] = 0;
    FOR_EACH (z, -RADIUS_Z, BLOCK_Z + RADIUS_Z)
        FOR_EACH (y, -RADIUS_Y, BLOCK_Y + RADIUS_Y)
            if (reaches(input, AXIS_Z, z, BLOCK_Z) && reaches(input, AXIS_Y, y, BLOCK_Y))
                NAMED(load_row)(job, at, input, z, y, window + WINDOW_INDEX(z, y, 0));

    if (FORM.border[AXIS_X] == BORDER_EXTRAPOLATE) {
        FOR_EACH (z, -RADIUS_Z, BLOCK_Z + RADIUS_Z)
            FOR_EACH (y, -RADIUS_Y, BLOCK_Y + RADIUS_Y)
                extrapolate_line(job, at, AXIS_X, BLOCK_X, window + WINDOW_INDEX(z, y, 0), 1);
    }
    if (FORM.border[AXIS_Y] == BORDER_EXTRAPOLATE && !BLOCK_IS_INSIDE) {
        FOR_EACH (z, -RADIUS_Z, BLOCK_Z + RADIUS_Z)
            FOR_EACH (x, -RADIUS_X, BLOCK_X + RADIUS_X)
                extrapolate_line(job, at, AXIS_Y, BLOCK_Y, window + WINDOW_INDEX(z, 0, x),
                                 WINDOW_X);
    }
    if (FORM.border[AXIS_Z] == BORDER_EXTRAPOLATE && !BLOCK_IS_INSIDE) {
        FOR_EACH (y, -RADIUS_Y, BLOCK_Y + RADIUS_Y)
            FOR_EACH (x, -RADIUS_X, BLOCK_X + RADIUS_X)
                extrapolate_line(job, at, AXIS_Z, BLOCK_Z, window + WINDOW_INDEX(0, y, x),
                                 WINDOW_Y * WINDOW_X);
    }
}

/* Stores one row of the block. `results` has each point's outputs in turn. */
INLINE void NAMED(store_row)(const kernel_job *job, const corner *at, int z, int y,
                             real results[BLOCK_X][ARRAY_COUNT], real *totals)
{
    FOR_EACH (output, 0, FORM.output_count) {
        const int array = FORM.input_count + output;
        const int type = OUTPUT(output).type;
        /* Interleaved outputs make one long row, of which each stores a packet. */
        const bool mixed = IN_PACKETS && output < FORM.interleaved;
        real packet[BLOCK_X];
        FOR_EACH (x, 0, BLOCK_X) {
            const int element = output * BLOCK_X + x;
            packet[x] = mixed ? results[element / FORM.interleaved][element % FORM.interleaved]
                              : results[x][output];
            if (OUTPUT(output).summed)
                totals[output] += packet[x];
        }
        if (OUTPUT(output).summed)
            continue;
        GLOBAL char *to =
            address_in(job, array, at, at->on[AXIS_Z] + z, at->on[AXIS_Y] + y, at->on[AXIS_X]);
        if (IN_PACKETS) {
            store_packet(type, to + (mixed ? output * (BLOCK_X - 1) * type_size(type) : 0), packet,
                         BLOCK_X);
        } else {
            FOR_EACH (x, 0, BLOCK_X)
                store_element(type, to + x * x_stride_of(job, array), packet[x]);
        }
    }
}

#define READ(input, dz, dy, dx) windows[input][WINDOW_INDEX(z + (dz), y + (dy), x + (dx))]
#define PLACE(axis)                                                                                \
    place_on(job, axis, at->on[axis] + ((axis) == AXIS_Z ? z : (axis) == AXIS_Y ? y : x))

INLINE void NAMED(run_block)(const kernel_job *job, const corner *at, real *totals)
{
    real windows[LARGER(INPUT_COUNT, 1)][WINDOW_SIZE]; /* a fill has no input */
    FOR_EACH (input, 0, INPUT_COUNT)
        NAMED(load_window)(job, at, input, windows[input]);

    real results[BLOCK_Z][BLOCK_Y][BLOCK_X][ARRAY_COUNT];
    FOR_EACH (z, 0, BLOCK_Z)
        FOR_EACH (y, 0, BLOCK_Y)
            FOR_EACH (x, 0, BLOCK_X)
                POINT_FUNCTION(results[z][y][x])

    FOR_EACH (z, 0, BLOCK_Z)
        FOR_EACH (y, 0, BLOCK_Y)
            NAMED(store_row)(job, at, z, y, results[z][y], totals);
}

#undef READ
#undef PLACE
