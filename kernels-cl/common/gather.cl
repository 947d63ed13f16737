/* Reading a run of pixels from anywhere in or beyond an input, with its borders applied: x first,
 * then y, then z. The row kernel gathers rows with all their channels into global memory, and the
 * others single elements into private memory. RUN_CHANNELS and SCRATCH say which. */
#pragma once

#include "common/border.cl"

typedef struct pixel_run {
    int input;
    GLOBAL const char *origin; /* the region's first point in this batch and channel */
    i64 x;
    int pixels;
    SCRATCH real *spare; /* two runs of `spare_pitch` numbers */
    int spare_pitch;
} pixel_run;

/* Gathers the run from a row that is in the array. Each kind of kernel has its own. */
INLINE void gather_row(const kernel_job *job, const pixel_run *r, SCRATCH real *to,
                       GLOBAL const char *row);

INLINE void fill_run(SCRATCH real *to, int count, real number)
{
    KEEP_SMALL
    for (int i = 0; i < count; i++)
        to[i] = number;
}

INLINE void turn_run(SCRATCH real *to, SCRATCH const real *edge, int count)
{
    KEEP_SMALL
    for (int i = 0; i < count; i++)
        to[i] = turn_about(edge[i], to[i]);
}

INLINE real load_at(const kernel_job *job, int port, GLOBAL const char *row, i64 x, int channel)
{
    return load_element(PORT(port).type, row + x * stride_of(job, port, AXIS_X) +
                                             channel * stride_of(job, port, AXIS_CHANNEL));
}

/* One pixel of a row, inside or beyond it. */
INLINE void gather_pixel(const kernel_job *job, int input, SCRATCH real *to, GLOBAL const char *row,
                         i64 x)
{
    const int port = INPUT(input).port;
    const folded at = fold(job, AXIS_X, x);
    const int turns = turn_count(job, AXIS_X, at);
    for (int channel = 0; channel < RUN_CHANNELS; channel++) {
        real number = load_at(job, port, row, at.position, channel);
        for (int done = 1; done <= turns; done++)
            number = turn_about(
                load_at(job, port, row, turn_position(job, AXIS_X, at, turns, done), channel),
                number);
        to[channel] = is_constant(job, AXIS_X, at) ? border_value(job, input) : number;
    }
}

/* Gathers the run from a plane that is in the array. */
INLINE void gather_plane(const kernel_job *job, const pixel_run *r, SCRATCH real *to,
                         GLOBAL const char *plane, i64 y)
{
    const i64 stride = stride_of(job, INPUT(r->input).port, AXIS_Y);
    const folded at = fold(job, AXIS_Y, y);
    const int turns = turn_count(job, AXIS_Y, at);
    if (is_constant(job, AXIS_Y, at)) {
        fill_run(to, r->pixels * RUN_CHANNELS, border_value(job, r->input));
        return;
    }
    for (int done = 0; done <= turns; done++) {
        gather_row(job, r, done == 0 ? to : r->spare,
                   plane + turn_position(job, AXIS_Y, at, turns, done) * stride);
        if (done > 0)
            turn_run(to, r->spare, r->pixels * RUN_CHANNELS);
    }
}

INLINE void gather(const kernel_job *job, const pixel_run *r, SCRATCH real *to, i64 z, i64 y)
{
    const i64 stride = stride_of(job, INPUT(r->input).port, AXIS_Z);
    const folded at = fold(job, AXIS_Z, z);
    const int turns = turn_count(job, AXIS_Z, at);
    if (is_constant(job, AXIS_Z, at)) {
        fill_run(to, r->pixels * RUN_CHANNELS, border_value(job, r->input));
        return;
    }
    SCRATCH real *edge = r->spare + r->spare_pitch;
    for (int done = 0; done <= turns; done++) {
        gather_plane(job, r, done == 0 ? to : edge,
                     r->origin + turn_position(job, AXIS_Z, at, turns, done) * stride, y);
        if (done > 0)
            turn_run(to, edge, r->pixels * RUN_CHANNELS);
    }
}
