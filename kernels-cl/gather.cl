/* Reading a run of pixels from anywhere in or beyond an input, with its borders applied: x first,
 * then y, then z. The row kernel gathers rows with all their channels, and the point kernel single
 * elements; RUN_CHANNELS and SCRATCH say which. */

typedef struct run {
    int input;
    GLOBAL const char *origin; /* the region's first point in this batch and channel */
    i64 x;
    int pixels;
    SCRATCH real *spare; /* SPARE_RUNS runs of `spare_pitch` numbers */
    int spare_pitch;
} run;

INLINE void fill_run(SCRATCH real *to, int count, real number)
{
    for (int i = 0; i < count; i++)
        to[i] = number;
}

INLINE void turn_run(SCRATCH real *to, SCRATCH const real *edge, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = turn_about(edge[i], to[i]);
}

INLINE real load_at(const kernel_job *job, int input, GLOBAL const char *row, i64 x, int channel)
{
    return load_element(INPUT(input).type, row + x * stride_of(job, input, AXIS_X) +
                                               channel * stride_of(job, input, AXIS_CHANNEL));
}

/* One pixel of a row, inside or beyond it. */
INLINE void gather_pixel(const kernel_job *job, int input, SCRATCH real *to, GLOBAL const char *row,
                         i64 x)
{
    const folded at = fold(job, AXIS_X, x);
    for (int channel = 0; channel < RUN_CHANNELS; channel++) {
        real number = load_at(job, input, row, at.position, channel);
        for (int turn = turn_count(job, AXIS_X, at); turn > 0; turn--)
            number = turn_about(load_at(job, input, row, turn_edge(job, AXIS_X, at, turn), channel),
                                number);
        to[channel] = is_constant(job, AXIS_X, at) ? SCALAR(INPUT(input).border_scalar) : number;
    }
}

INLINE void gather_x(const kernel_job *job, const run *r, SCRATCH real *to, i64 z, i64 y)
{
    const int input = r->input;
    GLOBAL const char *row =
        r->origin + z * stride_of(job, input, AXIS_Z) + y * stride_of(job, input, AXIS_Y);
#ifdef LANES
    const i64 index = job->arguments->before[AXIS_X] + r->x;
    const int first = clamped(-index, 0, r->pixels);
    const int end = clamped(job->arguments->length[AXIS_X] - index, first, r->pixels);
    if (INPUT(input).step == 0) {
        for (i64 pixel = first; pixel < end; pixel++)
            for (int channel = 0; channel < RUN_CHANNELS; channel++)
                to[pixel * RUN_CHANNELS + channel] =
                    load_at(job, input, row, r->x + pixel, channel);
    } else if (first < end) {
        WITH_TYPE(INPUT(input).type, load_run(type, to + (i64)first * RUN_CHANNELS,
                                              row + (r->x + first) * stride_of(job, input, AXIS_X),
                                              INPUT(input).step, (end - first) * RUN_CHANNELS))
    }
    for (i64 pixel = 0; pixel < first; pixel++)
        gather_pixel(job, input, to + pixel * RUN_CHANNELS, row, r->x + pixel);
    for (i64 pixel = end; pixel < r->pixels; pixel++)
        gather_pixel(job, input, to + pixel * RUN_CHANNELS, row, r->x + pixel);
#else
    gather_pixel(job, input, to, row, r->x);
#endif
}

/* Applies the border of y or z around `gather_inside`, which reads the run at `position` on that
 * axis into `target`. Kernels cannot recurse, so this is a macro. */
#define GATHER_ACROSS(axis, wanted, spare_run, gather_inside)                                      \
    const folded at = fold(job, axis, wanted);                                                     \
    if (is_constant(job, axis, at)) {                                                              \
        fill_run(to, r->pixels *RUN_CHANNELS, SCALAR(INPUT(r->input).border_scalar));              \
        return;                                                                                    \
    }                                                                                              \
    const int turns = turn_count(job, axis, at);                                                   \
    for (int done = 0; done <= turns; done++) {                                                    \
        SCRATCH real *target = done == 0 ? to : r->spare + (i64)(spare_run)*r->spare_pitch;        \
        const i64 position = done == 0 ? at.position : turn_edge(job, axis, at, turns + 1 - done); \
        gather_inside;                                                                             \
        if (done > 0)                                                                              \
            turn_run(to, target, r->pixels *RUN_CHANNELS);                                         \
    }

INLINE void gather_y(const kernel_job *job, const run *r, SCRATCH real *to, i64 z,
                     i64 y){GATHER_ACROSS(AXIS_Y, y, 0, gather_x(job, r, target, z, position))}

INLINE void gather_z(const kernel_job *job, const run *r, SCRATCH real *to, i64 z,
                     i64 y){GATHER_ACROSS(AXIS_Z, z, 1, gather_y(job, r, target, position, y))}

INLINE i64 tap_offset(const kernel_job *job, i64 tap, int axis)
{
    const int operator_axis = FORM.operator_axis[axis];
    return operator_axis < 0 ? 0 : (i64)TABLE(tap + operator_axis);
}

/* The weighted sum of an input's taps, for stencils too large to write out. */
INLINE void gather_taps(const kernel_job *job, const run *r, SCRATCH real *to, i64 z, i64 y)
{
    const int count = r->pixels * RUN_CHANNELS;
    SCRATCH real *base = r->spare + (i64)2 * r->spare_pitch;
    SCRATCH real *term = r->spare + (i64)3 * r->spare_pitch;
    fill_run(to, count, 0);
    fill_run(base, count, 0);
    for (i64 index = 0; index < INPUT(r->input).tap_count; index++) {
        const i64 tap = INPUT(r->input).first_tap + index * TAP_SIZE;
        const bool is_base = index == 0 && INPUT(r->input).has_base;
        run moved = *r;
        moved.x += tap_offset(job, tap, AXIS_X);
        gather_z(job, &moved, is_base ? base : term, z + tap_offset(job, tap, AXIS_Z),
                 y + tap_offset(job, tap, AXIS_Y));
        const real weight = TABLE(tap + TAP_WEIGHT);
        for (int i = 0; i < count && !is_base; i++)
            to[i] = FUSED_MULTIPLY_ADD(weight, term[i] - base[i], to[i]);
    }
}

INLINE void gather(const kernel_job *job, const run *r, SCRATCH real *to, i64 z, i64 y)
{
    if (INPUT(r->input).tap_count > 0)
        gather_taps(job, r, to, z, y);
    else
        gather_z(job, r, to, z, y);
}
