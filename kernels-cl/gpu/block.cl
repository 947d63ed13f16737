/* A template for IN_BLOCK(block), which runs a thread's block of BLOCK_Z by BLOCK_Y by BLOCK_X
 * points: it loads the window around them, computes, and stores. All loops unroll, so the window is
 * registers, loads that no point uses vanish, and neighbouring points share their partial sums.
 * Where BLOCK_IS_INSIDE, the window is known to meet no border in y or z. Where IN_PACKETS, each
 * row of the block is one aligned access. */

#define BLOCK_X SHAPE(X)
#define WINDOW_Z (BLOCK_Z + 2 * RADIUS_Z)
#define WINDOW_Y (BLOCK_Y + 2 * RADIUS_Y)
#define WINDOW_X (BLOCK_X + 2 * RADIUS_X)
#define WINDOW_SIZE (WINDOW_Z * WINDOW_Y * WINDOW_X)
#define WINDOW_INDEX(z, y, x)                                                                      \
    ((((z) + RADIUS_Z) * WINDOW_Y + (y) + RADIUS_Y) * WINDOW_X + (x) + RADIUS_X)

/* Loads one row of the window. `row` points at the block's first column. */
INLINE void IN_BLOCK(load_row)(const kernel_job *job, const corner *at, int input, int z, int y,
                               real *row)
{
    const int port = INPUT(input).port;
    const int component = INPUT(input).component;
    const int type = PORT(port).type;
    const neighbour on_z = find_neighbour(job, at, AXIS_Z, z, BLOCK_Z, BLOCK_IS_INSIDE);
    const neighbour on_y = find_neighbour(job, at, AXIS_Y, y, BLOCK_Y, BLOCK_IS_INSIDE);
    GLOBAL const char *centre =
        address_in(job, port, component, at, on_z.position, on_y.position, at->on[AXIS_X]);
    if (IN_PACKETS) {
        load_packet(type, row, centre, BLOCK_X);
    } else {
        FOR_EACH (x, 0, BLOCK_X)
            row[x] = load_element(type, centre + x * x_stride_of(job, port));
    }

    const bool constant_row = (IS_BORDER(FORM.border[AXIS_Z], CONSTANT) && on_z.outside) ||
                              (IS_BORDER(FORM.border[AXIS_Y], CONSTANT) && on_y.outside);
    FOR_EACH (x, -RADIUS_X, BLOCK_X + RADIUS_X) {
        if (!reaches(input, AXIS_X, x, BLOCK_X))
            continue;
        bool is_constant = constant_row;
        if (x < 0 || x >= BLOCK_X) {
            const neighbour on_x = find_neighbour(job, at, AXIS_X, x, BLOCK_X, false);
            row[x] = load_element(type, address_in(job, port, component, at, on_z.position,
                                                   on_y.position, on_x.position));
            is_constant |= IS_BORDER(FORM.border[AXIS_X], CONSTANT) && on_x.outside;
        }
        row[x] = is_constant ? border_value(job, input) : row[x];
    }
}

INLINE void IN_BLOCK(load_window)(const kernel_job *job, const corner *at, int input, real *window)
{
    FOR_EACH (i, 0, WINDOW_SIZE)
        window[i] = 0;
    FOR_EACH (z, -RADIUS_Z, BLOCK_Z + RADIUS_Z)
        FOR_EACH (y, -RADIUS_Y, BLOCK_Y + RADIUS_Y)
            if (reaches(input, AXIS_Z, z, BLOCK_Z) && reaches(input, AXIS_Y, y, BLOCK_Y))
                IN_BLOCK(load_row)(job, at, input, z, y, window + WINDOW_INDEX(z, y, 0));

    if (IS_BORDER(FORM.border[AXIS_X], EXTRAPOLATE)) {
        FOR_EACH (z, -RADIUS_Z, BLOCK_Z + RADIUS_Z)
            FOR_EACH (y, -RADIUS_Y, BLOCK_Y + RADIUS_Y)
                extrapolate_line(job, at, AXIS_X, BLOCK_X, window + WINDOW_INDEX(z, y, 0), 1);
    }
    if (IS_BORDER(FORM.border[AXIS_Y], EXTRAPOLATE) && !BLOCK_IS_INSIDE) {
        FOR_EACH (z, -RADIUS_Z, BLOCK_Z + RADIUS_Z)
            FOR_EACH (x, -RADIUS_X, BLOCK_X + RADIUS_X)
                extrapolate_line(job, at, AXIS_Y, BLOCK_Y, window + WINDOW_INDEX(z, 0, x),
                                 WINDOW_X);
    }
    if (IS_BORDER(FORM.border[AXIS_Z], EXTRAPOLATE) && !BLOCK_IS_INSIDE) {
        FOR_EACH (y, -RADIUS_Y, BLOCK_Y + RADIUS_Y)
            FOR_EACH (x, -RADIUS_X, BLOCK_X + RADIUS_X)
                extrapolate_line(job, at, AXIS_Z, BLOCK_Z, window + WINDOW_INDEX(0, y, x),
                                 WINDOW_Y * WINDOW_X);
    }
}

/* Stores one row of the block. `results` has each point's outputs in turn. */
INLINE void IN_BLOCK(store_row)(const kernel_job *job, const corner *at, int z, int y,
                                real results[BLOCK_X][OUTPUT_COUNT])
{
    FOR_EACH (output, 0, FIRST_REDUCTION) {
        const int port = OUTPUT(output).port;
        const int component = OUTPUT(output).component;
        const int components = PORT(port).components;
        const int type = PORT(port).type;
        /* Interleaved components make one long row, of which each stores a packet. */
        const bool mixed = IN_PACKETS && PORT(port).interleaved;
        real packet[BLOCK_X];
        FOR_EACH (x, 0, BLOCK_X) {
            const int element = component * BLOCK_X + x;
            packet[x] =
                mixed ? results[element / components][output - component + element % components]
                      : results[x][output];
        }
        GLOBAL char *to = address_in(job, port, component, at, at->on[AXIS_Z] + z,
                                     at->on[AXIS_Y] + y, at->on[AXIS_X]);
        if (IN_PACKETS) {
            store_packet(type, to + (mixed ? component * (BLOCK_X - 1) * type_size(type) : 0),
                         packet, BLOCK_X);
        } else {
            FOR_EACH (x, 0, BLOCK_X)
                store_element(type, to + x * x_stride_of(job, port), packet[x]);
        }
    }
}

INLINE void IN_BLOCK(block)(const kernel_job *job, const corner *at, running_total *totals)
{
    real windows[LARGER(INPUT_COUNT, 1) * WINDOW_SIZE]; /* a fill has no input */
    FOR_EACH (input, 0, INPUT_COUNT)
        IN_BLOCK(load_window)(job, at, input, windows + input * WINDOW_SIZE);

    real results[BLOCK_Z][BLOCK_Y][BLOCK_X][OUTPUT_COUNT];
    FOR_EACH (z, 0, BLOCK_Z)
        FOR_EACH (y, 0, BLOCK_Y)
            FOR_EACH (x, 0, BLOCK_X) {
                neighbourhood n = {job,         *at,
                                   true,        windows + WINDOW_INDEX(z, y, x),
                                   WINDOW_SIZE, WINDOW_Y * WINDOW_X,
                                   WINDOW_X};
                n.at.on[AXIS_Z] += z;
                n.at.on[AXIS_Y] += y;
                n.at.on[AXIS_X] += x;
                point(0, &n, results[z][y][x]);
            }

    FOR_EACH (z, 0, BLOCK_Z)
        FOR_EACH (y, 0, BLOCK_Y) {
            add_to_totals(totals, results[z][y][0], BLOCK_X);
            IN_BLOCK(store_row)(job, at, z, y, results[z][y]);
        }
}

#undef IN_BLOCK
#undef BLOCK_Z
#undef BLOCK_Y
#undef BLOCK_IS_INSIDE
